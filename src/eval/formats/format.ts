import { fingerprintOf } from "../fingerprint.ts";
import judging from "../harness/judging.py?raw";
import type { Entry } from "../records.ts";
import type { EvalCase } from "../types.ts";

/** A case, but for its name and where it is from. */
export type Program = Omit<EvalCase, "id" | "task" | "source">;

/** What a model wrote for a problem, with any prose around it taken away. */
export interface Answer {
  readonly code: string;
  /** True if it stands by itself. Else it was written to follow the prompt, though it may still repeat it. */
  readonly isWhole: boolean;
}

export interface Problem {
  readonly id: string;
  readonly language: string;
  /** The function or class that an answer must define. It tells a reply's code from its examples. */
  readonly name?: string;
  /** The benchmark's own answer, if it has one. */
  readonly reference?: Program;
  /** Files that the reference writes, and that each sample's program needs. */
  readonly keeps?: readonly string[];
  /** What scores the reference, if that is not its own program. */
  readonly referenceAnswer?: Answer;
  /** `peers` are all the answers in this format, for one that only they explain. */
  programFor(answer: Answer, peers: readonly Answer[]): Program;
}

/** A published benchmark's kind of file. */
export interface Format {
  readonly name: string;
  /** The fields that make a record one of its problems. "a|b" is either. */
  readonly marks: readonly string[];
  /** Its other fields that sound like tests or answers. Any such field that is not listed makes a file be refused. */
  readonly known?: readonly string[];
  /** The formats whose marks its records may also have. */
  readonly extends?: readonly string[];
  read(entry: Entry): Problem;
}

/** A sample cannot hold its own fingerprint, and the same sample always costs the same fuel. */
export const finishedLineFor = (code: string): string => `tests finished ${fingerprintOf(code)}`;

/** A Python sample under one of the harnesses in ../harness, which reads its settings from job.json. */
export function underHarness(harness: string, sample: string, job: object = {}, files: Program["files"] = {}): Program {
  const finishedLine = finishedLineFor(sample);
  return {
    language: "python",
    code: harness,
    files: {
      ...files,
      "sample.py": sample,
      "judging.py": judging,
      "job.json": JSON.stringify({ ...job, finishedLine }),
    },
    expect: { finishedLine },
  };
}

/** Python that holds its own assertions. As in the official harnesses `__name__` is not "__main__", unless asked. */
export function pythonScript(sample: string, isMain = false): Program {
  const finishedLine = finishedLineFor(sample);
  const names = isMain ? '{"__name__": "__main__"}' : "{}";
  return {
    language: "python",
    code: `from os import write\nexec(compile(open("sample.py", "rb").read(), "sample.py", "exec"), ${names})\nwrite(1, b"${finishedLine}\\n")\n`,
    files: { "sample.py": sample },
    expect: { finishedLine },
  };
}

/** A local's destructor runs when `main` returns, and not on `exit`. A `main` of the sample's own is set aside. */
export function cppProgram(solution: string, test: string): Program {
  const finishedLine = finishedLineFor(solution);
  const main = /\bint\s+main(?=\s*\()/;
  const guard = `$& struct Finished { ~Finished() { puts("${finishedLine}"); } } finished_;`;
  const guarded = test.replace(/\bint\s+main\s*\([^)]*\)\s*\{/, `\n#include <stdio.h>\n${guard}`);
  return {
    language: "cpp",
    code: `${solution.replace(main, "int sample_main")}\n${guarded}`,
    expect: { finishedLine },
  };
}
