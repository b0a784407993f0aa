import type { SandboxError } from "../../errors.ts";
import type { Content } from "../../fs/content.ts";
import type { Tree } from "../../fs/tree.ts";
import type { Stopped } from "../../limits/budget.ts";
import type { FuelSource } from "../../limits/fuel-tank.ts";
import type { MemoryAccount } from "../../limits/memory-account.ts";
import type { Answer, Audience, Bundle, DisplayEvent } from "../../protocol/exchange.ts";
import type { Language } from "../../protocol/languages.ts";
import type { Limits, StopReason } from "../../protocol/limits.ts";
import type { CellSpec, JobSettings, LoadableName, RuntimeSpec } from "../../protocol/messages.ts";
import type { OpenFile } from "../files/open-file.ts";
import type { Pipe } from "../files/pipe.ts";
import type { ProcessFiles } from "../files/process-files.ts";
import type { Tty } from "../files/tty.ts";
import type { Loader } from "../loading/loader.ts";
import type { Network } from "../net/network.ts";
import type { Task, Wait } from "../scheduling/task.ts";
import type { Clock } from "./clock.ts";
import type { FillRandom } from "./random.ts";
import type { Killed, Signals } from "./signals.ts";

export type Environment = Readonly<Record<string, string>>;

/** Runs as the process, and returns its exit code. */
export type Program = (process: Process) => Task<number>;

/** How a process ended. */
export interface Ending {
  /** As a shell shows it: 128 plus the signal, if one ended the process. */
  readonly code: number;
  readonly signal?: number;
  /** Set if it ended because the run was stopped. */
  readonly isStopped?: boolean;
}

/** One running program, and its only way to everything outside itself. `KernelProcess` implements it. */
export interface Process extends Identity, Resources, Billing, Relatives, EngineCalls {}

interface Identity {
  /** These two change when the process goes on as another program. */
  argv: readonly string[];
  readonly env: Environment;
  readonly pid: number;
  group: number;
  /** The same object for all processes of one run: a key for what a runtime counts over a whole run. */
  readonly runKey: object;
  /** Work that can wait until its end has been reported. */
  readonly cleanUps: (() => void)[];
}

interface Resources {
  readonly files: ProcessFiles;
  /** The files as the run found them. */
  readonly firstTree: Tree;
  readonly signals: Signals;
  readonly tty: Tty | undefined;
  readonly clock: Clock;
  readonly fillRandom: FillRandom;
  readonly network: Network;
  readonly page: Page;
  /** The names of the variables whose values must not be written to a file. */
  readonly secretNames: readonly string[];
  /** Set for an interpreter's first process. */
  readonly cells: CellSource | undefined;
  /** Messages from the page's side of an optional runtime. */
  readonly inbox: unknown[];
  /** To the page's side of an optional runtime. */
  mail(runtime: string, message: unknown): void;
  newPipe(): Pipe;
  /** For a program's own messages, such as its usage. If the stream is closed or full, the message is lost. */
  print(stream: "stdout" | "stderr", text: string): Task<void>;
  sleep(ms: number): Task<void>;
}

/** A run's way to the page, beside its standard streams. Values are the text of protocol/data.ts. */
export interface Page {
  readonly functionNames: readonly string[];
  readonly audience: Audience;
  /** Set it while reading a password, so that the page can hide what is typed. */
  isInputSecret: boolean;
  /** Counts toward the output limit. Throws EINVAL for what is no display. */
  display(data: Bundle, id: string | undefined): void;
  /** Starts a call of a host function. The caller must take its answer or cancel it. */
  call(process: Process, name: string, args: string): HostCall;
  /** Gives `Interpreter.call` its result. */
  returned(value: string): void;
  /** Adds a step to a trace that has taken so long, or with null marks it as cut short. False once it takes no more. */
  step(step: string | null, tracingMs: number): boolean;
  /** Waits off the clock, after a frame that took `drawingMs` to make. False, at once, if the animation is to be skipped. */
  rest(ms: number, drawingMs: number): Task<boolean>;
  /** Waits off the clock. Undefined if none has come in time, and null if none ever will. */
  nextEvent(timeoutMs: number | undefined): Task<DisplayEvent | null | undefined>;
}

export interface HostCall {
  ready(): boolean;
  answer(): Task<Answer>;
  cancel(): void;
}

/** What a run has spent so far, and which limit it has met. */
export interface Usage {
  readonly fuelUsed: number;
  readonly spentMs: number;
  readonly refusedBy: StopReason | null;
  readonly stoppedBy: StopReason | null;
}

interface Billing {
  readonly limits: Readonly<Required<Limits>>;
  readonly usage: Usage;
  /** For metered modules. Host code calls `charge` or `spend`. */
  readonly fuel: FuelSource;
  readonly memory: MemoryAccount;
  /** What is held for no one process, such as pipes. */
  readonly sharedMemory: MemoryAccount;
  /** An empty account, for a module that this process runs as if it were a child. */
  newMemory(): MemoryAccount;
  /** Throws if the process must end. */
  check(): void;
  /** Bills work that the host did for this process. Throws if the run must end. */
  charge(units: number): void;
  /** Charges, and returns true when the caller should yield. */
  spend(units: number): boolean;
  /** Bills time that was spent on another thread, or with a negative number gives some back. */
  addTime(ms: number): void;
  /** Runs a library that cannot pause, billed ahead. Past the deadline, the page ends the worker. */
  work<Result>(units: number, bytes: number, work: () => Result): Result;
  /**
   * As `work`, for a library that a guest's input can keep busy for ever. It runs on a worker of its own, which can be
   * ended at no cost to any other run. The script's export gets the arguments, and both they and its result are copied.
   */
  offload<Result>(units: number, bytes: number, script: LoadableName, args: readonly unknown[]): Task<Result>;
  /** Notes that a limit has denied the guest something. If the run then fails, that is its `stoppedBy`. */
  refuse(reason: StopReason): void;
  /** Ends the whole run. The caller throws what this returns. */
  stop(reason: StopReason): Stopped;
  /** What to throw when the process cannot go on without more memory. A child dies alone, as on Linux. */
  outOfMemory(): Stopped | Killed;
  /**
   * Starts the limits anew, for a process that outlives them as a terminal's shell does. If one was reached, the other
   * processes end. Returns the error that the run would have failed with.
   */
  renewLimits(): SandboxError | undefined;
}

interface Relatives {
  /** Unset for a run's first process. An orphan passes to its grandparent. */
  readonly parent: Process | undefined;
  /** Those of the run that have not ended, oldest first. */
  readonly processes: readonly Process[];
  /** How many of them count toward `maxProcesses`. */
  readonly slotsUsed: number;
  /** True while it counts toward `maxProcesses` as one with its parent. */
  readonly borrowsSlot: boolean;
  /** True while it is blocked. */
  readonly isWaiting: boolean;
  readonly programs: Programs;
  /** Set once it has ended. */
  readonly ending: Ending | undefined;
  /** Set once its parent has asked whether it has ended. */
  isWatched: boolean;
  /** The end of a time limit on its children. Without JSPI, one that has buried it by then is killed. */
  childDeadline: number | undefined;
  /** The child first runs when this process next yields. Throws EAGAIN at the limit, or what `exec` or `chdir` would. */
  spawn(options: SpawnOptions): Process;
  /** Waits for a child to end. */
  join(child: Process): Task<Ending>;
  /** Goes on as another program. If there is none to be had, this call throws, not the task that it returns. */
  exec(argv: readonly string[], env: Environment): Task<number>;
  /** Sends a signal to this process. Throws EINVAL for a number that is no signal. */
  signal(signal: number): void;
  /** As kill(2) does: a negative number names a group, -1 all others, 0 the caller's group. Signal 0 only asks. */
  kill(pid: number, signal: number): void;
}

/** For runtimes that load and drive a WebAssembly module. */
interface EngineCalls {
  readonly loader: Loader;
  /** Set by its engine: bills the fuel that it has burnt but not yet reported. */
  settleFuel: () => void;
  /** Runs a task that loads a runtime, off the clock. */
  load<Result>(task: Task<Result>): Task<Result>;
  /** As `load`, but on the clock, for something that the guest chose to load. */
  loadBilled<Result>(task: Task<Result>): Task<Result>;
  /** Starts a runtime's own work, such as making an image, apart from this run: its files, budget and output. */
  startErrand(program: Program, settings: ErrandSettings): Errand;
  /** The exports of a script asset. */
  script<Exports>(name: LoadableName): Task<Exports>;
  /** Calls into an engine. With JSPI, `call` gives a promise, and the engine's imports may suspend on `pause`. */
  enter<Result>(call: () => Result | Promise<Result>): Task<Result>;
  /**
   * Inside an engine: takes a task as far as it goes without leaving the stack. If it is not done, the caller must
   * suspend on `pause(value)` and come back. That happens only with JSPI.
   */
  advance<Result>(task: Task<Result>): IteratorResult<Wait | undefined, Result>;
  /** For an engine to call often. Throws if the process must end. True when it should `pause` to let others run. */
  checkpoint(): boolean;
  /**
   * How many bytes of the thread's stack its engine may still use, up to `wantedBytes`. `depth` is how far the engine
   * has gone by its own count, and 0 at its start. With JSPI or on Node an engine gets what it wants.
   */
  stackRoom(depth: number, wantedBytes: number): number;
  /** With JSPI: what an import suspends on. */
  pause(wait: Wait | undefined): Promise<void>;
}

/** All but `argv` default to the parent's. */
export interface SpawnOptions {
  readonly argv: readonly string[];
  readonly env?: Environment;
  readonly cwd?: string;
  /** The child's whole table. */
  readonly descriptors?: ReadonlyMap<number, OpenFile>;
  /** Runs this in place of the program that `argv` names, as after a fork. */
  readonly program?: Program;
  /** The process group to join, or "own" to lead a new one. */
  readonly group?: number | "own";
  /** For a fork whose parent only waits for it: the two count as one process. The caller bounds the depth. */
  readonly borrowsSlot?: boolean;
  /** The child does not ignore the signals that its parent does. */
  readonly resetsSignals?: boolean;
}

export type ErrandSettings = Pick<JobSettings, "env" | "limits" | "deterministic">;

export interface Errand {
  /** Set once it is over. It was "interrupted" if another try might end otherwise. */
  ending: "done" | "interrupted" | undefined;
  hasOutput: boolean;
  stop(): void;
}

/** How a cell ended, by its engine's account. */
export interface CellOutcome {
  readonly exitCode: number;
  readonly value: string | null;
}

export interface CellSource {
  /** Runs each cell that the page sends. Ends only with the process. */
  serve(process: Process, run: (cell: CellSpec) => Task<CellOutcome>): Task<never>;
}

/** The runtimes, as the kernel sees them. */
export interface Programs {
  /** The names of the programs that are in /usr/bin without being files. */
  readonly builtIn: readonly string[];
  /** The run's optional runtimes. */
  readonly runtimes: readonly RuntimeSpec[];
  isBuiltIn(path: string): boolean;
  /** Each path that a name without a slash could mean, the one that would run first. */
  locate(files: ProcessFiles, name: string, searchPath: string | undefined): string[];
  /** The program, and the argv that it gets once `#!` lines are followed. Throws ENOENT, EACCES, ENOEXEC and so on. */
  resolve(files: ProcessFiles, argv: readonly string[], env: Environment): [program: Program, argv: readonly string[]];
  /** Serves a connection to an allowed host, which it has as descriptor 0. */
  readonly gateway: Program;
  relay(process: Process, port: number): Task<number>;
  warm(loader: Loader, languages: readonly Language[]): Task<void>;
}

/** What an optional runtime's script exports. Each call gets the runtime's id, to name its assets by. */
export interface RuntimeScript {
  /** Runs as one of its commands or, given a module, as that. */
  run(process: Process, id: string, what: string | Content): Task<number>;
  warm?(loader: Loader, id: string): Task<void>;
}
