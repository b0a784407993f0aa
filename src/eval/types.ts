import type { Limits, RunOptions, RunResult, Workspace } from "sandglass";
import type { LimitReason } from "../protocol/limits.ts";

export interface CaseLimits extends Limits {
  diskBytes?: number;
  maxFiles?: number;
}

/** What a run must give. Only `exitCode` (0) is checked when left out. */
export interface Expectation {
  exitCode?: number;
  stdout?: string;
  stderrEmpty?: boolean;
  stderrIncludes?: string;
  /** Text that each of these files must hold after the run. */
  files?: Record<string, string>;
  /** A line that the program prints once its tests are over. It is taken out of stdout. */
  finishedLine?: string;
  /** The same, once the base tests are over and only further ones are left. It sets the result's `basePassed`. */
  baseLine?: string;
}

/** One of a contest problem's inputs, with the right output. */
export interface ContestTest {
  stdin: string;
  stdout: string;
  files?: Record<string, string>;
}

/** "tokens" ignores white space, and "float" also small errors in numbers. "lines" is LiveCodeBench's. */
export type Comparison = "exact" | "tokens" | "float" | "lines";

/** A program that is known to be right. It is the case itself, but for these fields. */
export interface Reference extends Partial<Pick<EvalCase, "language" | "code" | "files" | "expect" | "limits">> {
  /** Files that it writes, and that the case's own program then starts with. */
  keeps?: readonly string[];
}

/** Where a case of a published benchmark is from. */
export interface Source {
  format: string;
  /** It is the benchmark's own solution, since no samples were given. */
  isReference?: boolean;
  /** Its code was taken out of a chat reply. */
  isFromReply?: boolean;
  /** Of all the problems that were read with it. */
  tasksWithoutSamples?: number;
}

export interface EvalCase {
  id: string;
  /** Cases with the same task are samples for one problem, and count together in pass@k. */
  task?: string;
  language: string;
  code: string;
  stdin?: string;
  files?: Record<string, string>;
  /** Those given to `evaluate` come first. */
  limits?: CaseLimits;
  expect?: Expectation;
  /** In place of `expect`: the allowed values of `stoppedBy`, with "ok" and "error" for an ordinary exit. */
  endsBy?: readonly string[];
  /** In place of `expect`: inputs to run the one program on. The limits are for each. */
  tests?: readonly ContestTest[];
  /** More tests, as LiveCodeBench's `private_test_cases` has them. */
  packedTests?: string;
  /** "tokens". */
  compare?: Comparison;
  /** 1e-6. For "float": the error allowed, absolute or relative. */
  tolerance?: number;
  /** Sets the case's fuel. */
  reference?: Reference;
  source?: Source;
}

/** "unsupported" is a program that uses something the sandbox lacks. */
export type Verdict = "passed" | "wrong_answer" | "error" | "unsupported" | LimitReason;

/** All JSON. Long output keeps its start and its end. */
export interface CaseResult
  extends Pick<RunResult, "exitCode" | "stoppedBy" | "stdout" | "stderr" | "durationMs" | "fuelUsed"> {
  id: string;
  task?: string;
  passed: boolean;
  /** For HumanEval+ and MBPP+: whether it passed the original benchmark's tests. */
  basePassed?: boolean;
  verdict: Verdict;
  /** One line. Empty for a pass. */
  reason: string;
  /** A unified diff from what was expected to what came. Empty if no text differs. */
  diff: string;
  /** A contest problem's first failing input, counted from 0. */
  failedTest?: { index: number; stdin: string };
  /** With "unsupported": the module or command that it lacked, if that is why. */
  missingModule?: string;
  source?: Source;
  /** Of the case and the options that it ran with. */
  fingerprint: string;
}

export interface Score {
  total: number;
  passed: number;
  /** With cases that have a task: how many tasks, and pass@k for each k that every task has samples enough for. */
  tasks?: number;
  passAtK?: Record<number, number>;
}

export interface Summary extends Score {
  /** All that did not pass, the unsupported too. */
  failed: number;
  /** Only those that occur. */
  verdicts: Partial<Record<Verdict, number>>;
  /** For HumanEval+ and MBPP+: the score on the original benchmark's tests alone. */
  base?: Score;
  /** If any case is unsupported: the score on the tasks that have none, and how many cases lacked each module. */
  supported?: Score;
  missingModules?: Record<string, number>;
  /** These four are for a published benchmark. */
  format?: string;
  scoredReferences?: boolean;
  tasksWithoutSamples?: number;
  takenFromReplies?: number;
}

export interface Report extends Summary {
  /** In the cases' order. */
  results: CaseResult[];
  /** For a published benchmark: the version of each language's engine. */
  engines?: Record<string, string>;
  /** True if the signal came before every case had a result. */
  cancelled: boolean;
}

export interface Progress {
  done: number;
  total: number;
  passed: number;
  failed: number;
}

export interface EvalOptions
  extends Limits,
    Omit<Workspace, "files">,
    Pick<RunOptions, "env" | "deterministic" | "signal"> {
  /** Cases at once: one for each core, up to 16. */
  concurrency?: number;
  /** [1, 10, 100]. */
  k?: readonly number[];
  /** Results of an earlier call. Those whose case and options are unchanged are not run again. */
  resume?: readonly CaseResult[];
  /** Called as each case ends. */
  onResult?: (result: CaseResult, progress: Progress) => void;
}

/** A file's content, with a name for errors if there are several. */
export type CaseFile = string | Uint8Array | { name: string; data: string | Uint8Array };
