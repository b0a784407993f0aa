import type { Display, RunResult } from "sandglass";

export interface TestResult {
  name: string;
  passed: boolean;
  /** Why it did not pass. */
  message: string;
}

/** `<sandglass-snippet>`. */
export interface SnippetElement extends HTMLElement {
  /** What is in the editor now. In an element with no code of its own, setting it also sets what Reset puts back. */
  code: string;
  /** Runs the program, then its tests. Null if it did not start, and the element then shows why. */
  run(): Promise<RunResult | null>;
  stop(): void;
  /** Puts the original code back, and forgets saved edits. */
  reset(): void;
}

/** What the tag takes, for JSX. */
export interface SnippetAttributes {
  language: "python" | "javascript" | "typescript" | "bash" | (string & {});
  code?: string;
  stdin?: string;
  /** A name for the saved edits, or "" to go by the page and the element. */
  persist?: string;
  readonly?: boolean | "";
  step?: boolean | "";
  session?: string;
  /** The address of a Pyodide distribution's folder, or true for Pyodide's own. */
  packages?: boolean | string;
  "timeout-ms"?: number | string;
  fuel?: number | string;
  "memory-bytes"?: number | string;
  "max-output-bytes"?: number | string;
  "max-processes"?: number | string;
  "disk-bytes"?: number | string;
  "max-files"?: number | string;
}

/** Each event's `detail`. All of them bubble, also out of shadow roots. */
export interface SnippetEvents {
  "sandglass-change": { code: string };
  "sandglass-reset": { code: string };
  "sandglass-run": { code: string };
  "sandglass-output": { stream: "stdout" | "stderr"; text: string };
  "sandglass-display": Display;
  "sandglass-result": RunResult;
  "sandglass-tests": { passed: boolean; tests: TestResult[] };
  "sandglass-error": { message: string };
}
