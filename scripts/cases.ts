import type { Language, RunResult } from "sandglass";

/** A program with what the real tool made of it, in the format of the shared corpus. */
export interface Case {
  readonly id: string;
  readonly language: string;
  readonly code: string;
  /** Runs this argv in place of the snippet. */
  readonly argv?: string[];
  readonly stdin?: string;
  readonly files?: Record<string, string>;
  /** What it needs that may be out of reach. */
  readonly stretch?: string;
  readonly expect: {
    readonly exitCode: number;
    readonly stdout: string;
    readonly stderrEmpty?: boolean;
    readonly stderrIncludes?: string;
    readonly files?: Record<string, string>;
  };
}

export function runCase(
  run: typeof import("sandglass").run,
  { language, code, argv, stdin, files }: Case,
): Promise<RunResult> {
  return run(argv ?? { language: language as Language, code }, { stdin, files });
}

function firstDifference(actual: string, expected: string): string {
  const [got, wanted] = [actual.split("\n"), expected.split("\n")];
  const lines = Array.from({ length: Math.max(got.length, wanted.length) }, (_, line) => line);
  const describe = (line: number): string =>
    `\n    line ${line + 1}: got ${JSON.stringify(got[line])}\n    ${" ".repeat(String(line + 1).length)}  expected ${JSON.stringify(wanted[line])}`;
  return lines
    .filter((line) => got[line] !== wanted[line])
    .slice(0, 5)
    .map(describe)
    .join("");
}

/** Each way in which a result is wrong. */
export function faultsOf({ expect, files }: Case, result: RunResult): string[] {
  const faults: string[] = [];
  if (result.exitCode !== expect.exitCode)
    faults.push(`exit code ${result.exitCode ?? result.stoppedBy}, not ${expect.exitCode}`);
  if (result.stdout !== expect.stdout) faults.push(`stdout differs:${firstDifference(result.stdout, expect.stdout)}`);
  if (expect.stderrEmpty && result.stderr !== "") faults.push("stderr is not empty");
  if (expect.stderrIncludes && !result.stderr.includes(expect.stderrIncludes))
    faults.push(`stderr lacks ${JSON.stringify(expect.stderrIncludes)}`);
  for (const [path, text] of Object.entries(expect.files ?? {})) {
    const written = result.artifacts[path];
    if ((written ? new TextDecoder().decode(written) : files?.[path]) !== text) faults.push(`${path} differs`);
  }
  return faults.length > 0 && result.stderr ? [...faults, `stderr: ${result.stderr.slice(0, 1000)}`] : faults;
}
