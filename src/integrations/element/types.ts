import type { RunResult } from "sandglass";

export interface TestResult {
  name: string;
  passed: boolean;
  /** Why it did not pass. */
  message: string;
}

/** `<sandglass-snippet>`. */
export interface SnippetElement extends HTMLElement {
  /** What is in the editor now. */
  code: string;
  /** Runs the program, then its tests. Null if it did not start, and the element then shows why. */
  run(): Promise<RunResult | null>;
  stop(): void;
  /** Puts the original code back, and forgets saved edits. */
  reset(): void;
}

/** Each event's `detail`. All of them bubble, also out of shadow roots. */
export interface SnippetEvents {
  "sandglass-change": { code: string };
  "sandglass-reset": { code: string };
  "sandglass-run": { code: string };
  "sandglass-output": { stream: "stdout" | "stderr"; text: string };
  "sandglass-result": RunResult;
  "sandglass-tests": { passed: boolean; tests: TestResult[] };
  "sandglass-error": { message: string };
}
