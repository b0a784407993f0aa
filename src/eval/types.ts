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
}

/** "unsupported" is a program that uses something the sandbox lacks. */
export type Verdict = "passed" | "wrong_answer" | "error" | "unsupported" | LimitReason;

/** All JSON. Long output keeps its start and its end. */
export interface CaseResult
  extends Pick<RunResult, "exitCode" | "stoppedBy" | "stdout" | "stderr" | "durationMs" | "fuelUsed"> {
  id: string;
  task?: string;
  passed: boolean;
  verdict: Verdict;
  /** One line. Empty for a pass. */
  reason: string;
  /** A unified diff from what was expected to what came. Empty if no text differs. */
  diff: string;
  /** Of the case and the options that it ran with. */
  fingerprint: string;
}

export interface Summary {
  total: number;
  passed: number;
  failed: number;
  /** Only those that occur. */
  verdicts: Partial<Record<Verdict, number>>;
  /** With cases that have a task: how many tasks, and pass@k for each k that every task has samples enough for. */
  tasks?: number;
  passAtK?: Record<number, number>;
}

export interface Report extends Summary {
  /** In the cases' order. */
  results: CaseResult[];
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
