import type { Content } from "../../fs/content.ts";
import { ErrnoError } from "../../fs/errno.ts";
import type { Stopped } from "../../limits/budget.ts";
import { MemoryAccount } from "../../limits/memory-account.ts";
import { TANK_UNITS } from "../../limits/meter-exports.ts";
import type { Language } from "../../protocol/languages.ts";
import type { AssetName, LoadableName } from "../../protocol/messages.ts";
import { shortenArgv } from "../../protocol/shorten-argv.ts";
import type { OpenFile } from "../files/open-file.ts";
import { ProcessFiles, type ProcessFilesOptions } from "../files/process-files.ts";
import type { Assets } from "../loading/assets.ts";
import { Fiber, type Outcome } from "../scheduling/fiber.ts";
import type { Scheduler } from "../scheduling/scheduler.ts";
import { never, type Task, type Wait } from "../scheduling/task.ts";
import type { WorkerHost } from "../worker-host.ts";
import { type Ending, endingOf } from "./ending.ts";
import type { Job } from "./job.ts";
import { Killed, Signal, Signals } from "./signals.ts";

export type Environment = Readonly<Record<string, string>>;

/** What all the processes of a worker share, but for `programs`, which depend on a run's optional runtimes. */
export interface System {
  readonly host: WorkerHost;
  readonly scheduler: Scheduler;
  readonly assets: Assets;
  readonly programs: Programs;
}

/** Runs as the process, and returns its exit code. */
export type Program = (process: Process) => Task<number>;

/** The runtimes, as the kernel sees them. */
export interface Programs {
  /** The names of the programs that are in /usr/bin without being files. */
  readonly builtIn: readonly string[];
  isBuiltIn(path: string): boolean;
  /** Each path that a name without a slash could mean, the one that would run first. */
  locate(files: ProcessFiles, name: string, searchPath: string | undefined): string[];
  /** The program, and the argv that it gets once `#!` lines are followed. Throws ENOENT, EACCES, ENOEXEC and so on. */
  resolve(files: ProcessFiles, argv: readonly string[], env: Environment): [program: Program, argv: readonly string[]];
  /** Serves a connection to an allowed host, which it has as descriptor 0. */
  readonly gateway: Program;
  relay(process: Process, port: number): Task<number>;
  warm(system: System, languages: readonly Language[]): Task<void>;
}

/** What an optional runtime's script exports. Each call gets the runtime's id, to name its assets by. */
export interface RuntimeScript {
  /** Runs as one of its commands or, given a module, as that. */
  run(process: Process, id: string, what: string | Content): Task<number>;
  warm?(system: System, id: string): Task<void>;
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

/** Far longer than the largest script asset takes to start on a slow phone. */
export const LOADING_QUIET_MS = 60_000;
const MOST_HELD_COMMANDS = 16;
const UNITS_PER_SPAWN = 20_000;
/** Linux's usual ARG_MAX, which here counts UTF-16 units. */
const MOST_ARGUMENT_UNITS = 2 * 2 ** 20;

const encoder = new TextEncoder();

function sizeOfArguments(argv: readonly string[], env: Environment): number {
  let size = 0;
  for (const word of [argv, Object.keys(env), Object.values(env)].flat()) size += word.length + 8;
  return size;
}

/** One running program, and its way to everything outside itself. */
export class Process {
  /** These two change when the process goes on as another program. */
  argv: readonly string[];
  env: Environment;
  readonly pid: number;
  group: number;
  /** True while it counts toward `maxProcesses` as one with its parent. */
  borrowsSlot: boolean;
  /** Unset for a run's first process. An orphan passes to its grandparent. */
  parent: Process | undefined;
  readonly files: ProcessFiles;
  readonly memory: MemoryAccount;
  readonly signals: Signals;
  readonly job: Job;
  readonly system: System;
  readonly fiber: Fiber;
  /** Set once it has ended. */
  ending: Ending | undefined;
  /** Set once its parent has asked whether it has ended. */
  isWatched = false;
  /** The end of a time limit on its children. Without JSPI, one that has buried it by then is killed. */
  childDeadline: number | undefined;
  /** Set by its engine: bills the fuel that it has burnt but not yet reported. */
  settleFuel: () => void = never;
  /** Work that can wait until its end has been reported. */
  readonly cleanUps: (() => void)[] = [];
  /** The programs that it has been, less the run's own command. */
  readonly #commands: (readonly string[])[] = [];
  #killed: Killed | undefined;
  #chargedSinceCheck = 0;
  #spentSinceYield = 0;

  constructor(
    job: Job,
    parent: Process | undefined,
    options: SpawnOptions,
    privateFile?: ProcessFilesOptions["privateFile"],
  ) {
    const { group = parent?.group ?? "own", program } = options;
    this.borrowsSlot = options.borrowsSlot ?? false;
    if (!this.borrowsSlot) job.demandSlot();
    this.pid = job.newPid();
    this.group = group === "own" ? this.pid : group;
    this.argv = options.argv;
    this.env = options.env ?? parent?.env ?? {};
    this.parent = parent;
    this.job = job;
    this.system = job.system;
    this.memory = new MemoryAccount(job.budget);
    this.signals = new Signals(options.resetsSignals ? undefined : parent?.signals);
    this.files = new ProcessFiles({
      fs: job.replica.fs,
      parent: parent?.files,
      cwd: options.cwd ?? ".",
      descriptors: options.descriptors ?? parent?.files.descriptors() ?? new Map(),
      privateFile,
      tty: job.tty,
      fillRandom: job.fillRandom,
      newPipe: () => job.newPipe(),
      onRemove(ino: number, path: () => string): void {
        if (!job.replica.isKnown(ino)) job.notes.add({ kind: "fleeting", path: path() });
      },
      onDiskFull(): void {
        job.budget.refusedBy = "disk";
      },
    });
    try {
      const task = program ? this.#run(program) : this.exec(this.argv, this.env);
      this.fiber = new Fiber(task, { check: () => this.check(), finish: (outcome) => this.#finish(outcome) });
    } catch (error) {
      this.files.closeAll();
      throw error;
    }
    job.processes.push(this);
  }

  get mustEnd(): boolean {
    return this.#killed !== undefined || this.job.budget.isOver;
  }

  get isReady(): boolean {
    const { wait } = this.fiber;
    if (!wait || wait.ready() || this.mustEnd) return true;
    return wait.until !== undefined && this.job.clock.monotonicMs() >= wait.until;
  }

  /** Throws if the process must end. */
  check(): void {
    if (this.#killed) throw this.#killed;
    this.job.budget.check();
  }

  /** Bills work that the host did for this process. Throws if the run must end. */
  charge(units: number): void {
    // A guest may have chosen the numbers behind `units`: none may pay it back.
    if (!(units > 0)) return;
    this.job.budget.burn(Math.ceil(units));
    this.#spentSinceYield += units;
    this.#chargedSinceCheck += units;
    if (this.#chargedSinceCheck < TANK_UNITS) return;
    this.#chargedSinceCheck = 0;
    this.job.budget.check();
  }

  /** Charges, and returns true when the caller should yield. */
  spend(units: number): boolean {
    this.charge(units);
    if (this.#spentSinceYield < TANK_UNITS) return false;
    this.#spentSinceYield = 0;
    return true;
  }

  /** Runs a library that cannot pause, billed ahead. Past the deadline, the page ends the worker. */
  work<Result>(units: number, bytes: number, work: () => Result): Result {
    this.charge(units);
    const release = this.memory.hold(bytes);
    try {
      const { budget } = this.job;
      return budget.timeWhole(() => this.system.scheduler.goQuiet(budget.remainingMs, work));
    } finally {
      release();
    }
  }

  /**
   * As `work`, for a library that a guest's input can keep busy for ever. It runs on a worker of its own, which can be
   * ended at no cost to any other run. The script's export gets the arguments, and both they and its result are copied.
   */
  *offload<Result>(units: number, bytes: number, script: AssetName, args: readonly unknown[]): Task<Result> {
    this.charge(units);
    const release = this.memory.hold(bytes);
    try {
      return (yield* this.job.offloads.call(script, args)) as Result;
    } finally {
      release();
    }
  }

  /** What to throw when the process cannot go on without more memory. A child dies alone, as on Linux. */
  outOfMemory(): Stopped | Killed {
    this.job.budget.refusedBy = "memory";
    return this.parent ? new Killed(Signal.KILL) : this.job.budget.stop("memory");
  }

  /** For a program's own messages, such as its usage. If the stream is closed or full, the message is lost. */
  *print(stream: "stdout" | "stderr", text: string): Task<void> {
    try {
      yield* this.files.get(stream === "stdout" ? 1 : 2).write(encoder.encode(text), null);
    } catch (error) {
      if (!(error instanceof ErrnoError)) throw error;
    }
  }

  *sleep(ms: number): Task<void> {
    const { clock } = this.job;
    const until = clock.monotonicMs() + ms;
    while (clock.monotonicMs() < until)
      yield { ready: never, until: Number.isFinite(until) ? until : undefined, on: "clock" };
  }

  /** The child first runs when this process next yields. Throws EAGAIN at the limit, or what `exec` or `chdir` would. */
  spawn(options: SpawnOptions): Process {
    this.check();
    this.charge(UNITS_PER_SPAWN);
    return new Process(this.job, this, options);
  }

  /** Waits for a child to end. */
  *join(child: Process): Task<Ending> {
    while (!child.ending) yield { ready: (): boolean => child.ending !== undefined };
    return child.ending;
  }

  /** Goes on as another program. If there is none to be had, this call throws, not the task that it returns. */
  exec(argv: readonly string[], env: Environment): Task<number> {
    const size = sizeOfArguments(argv, env);
    const isEmbedders = !this.parent && argv === this.argv;
    if (size > MOST_ARGUMENT_UNITS && !isEmbedders) throw new ErrnoError("E2BIG");
    if (this.parent) this.charge(size);
    const [program, finalArgv] = this.system.programs.resolve(this.files, argv, env);
    // A program may use all the memory that a process can, which a fork and its parent share.
    if (this.borrowsSlot) this.job.demandSlot();
    this.borrowsSlot = false;
    if (!isEmbedders && this.#commands.push(shortenArgv(argv)) > MOST_HELD_COMMANDS) this.#noteCommands(null);
    this.argv = finalArgv;
    this.env = env;
    this.signals.forgetHandlers();
    return this.#run(program);
  }

  /** Throws EINVAL for a number that is no signal. */
  signal(signal: number): void {
    if (this.signals.receive(signal)) this.#killed ??= new Killed(signal);
  }

  /** Calls into an engine. With JSPI, `call` gives a promise, and the engine's imports may suspend on `fiber.pause`. */
  enter<Result>(call: () => Result | Promise<Result>): Task<Result> {
    return this.system.scheduler.blocking.enter(this, call);
  }

  /**
   * Inside an engine: takes a task as far as it goes without leaving the stack. If it is not done, the caller must
   * suspend on `fiber.pause(value)` and come back. That happens only with JSPI.
   */
  advance<Result>(task: Task<Result>): IteratorResult<Wait | undefined, Result> {
    const { scheduler } = this.system;
    for (let step = task.next(); ; ) {
      if (step.done || (!step.value && scheduler.checkpoint(this))) return step;
      try {
        if (step.value && scheduler.wait(this, step.value)) return step;
      } catch (error) {
        step = task.throw(error);
        continue;
      }
      step = task.next();
    }
  }

  /** Runs a task that loads a runtime, off the clock. */
  *load<Result>(task: Task<Result>): Task<Result> {
    const { budget } = this.job;
    for (;;) {
      budget.pauseTimer();
      let step: IteratorResult<Wait | undefined, Result>;
      try {
        step = this.system.scheduler.goQuiet(LOADING_QUIET_MS, () => task.next());
      } finally {
        budget.startTimer();
      }
      if (step.done) return step.value;
      yield step.value;
    }
  }

  /** As `load`, but on the clock, for something that the guest chose to load. */
  *loadBilled<Result>(task: Task<Result>): Task<Result> {
    for (;;) {
      const step = this.work(0, 0, () => task.next());
      if (step.done) return step.value;
      yield step.value && { ...step.value, isBilled: true };
    }
  }

  /** The exports of a script asset. */
  *script<Exports>(name: LoadableName): Task<Exports> {
    const { assets } = this.system;
    return assets.exportsOf<Exports>(name) ?? (yield* this.load(assets.script<Exports>(name)));
  }

  /** Ends a process that must end, but cannot unwind yet. */
  abandon(): void {
    this.#end(endingOf(this, { error: this.#killed ?? this.job.budget.stop("timeout") }));
    this.#killed ??= new Killed(Signal.KILL);
  }

  *#run(program: Program): Task<number> {
    return yield* program(this);
  }

  #finish(outcome: Outcome): void {
    if (!this.ending) this.#end(endingOf(this, outcome));
    // Its parent may keep it for long, but must not keep its engine.
    this.settleFuel = never;
    for (const cleanUp of this.cleanUps.splice(0)) cleanUp();
  }

  #noteCommands(exitCode: number | null): void {
    for (const argv of this.#commands.splice(0)) this.job.notes.add({ kind: "child", pid: this.pid, argv, exitCode });
  }

  #end(ending: Ending): void {
    const { job } = this;
    this.ending = ending;
    this.#noteCommands(ending.isStopped ? null : ending.code);
    this.files.closeAll();
    for (const child of this.parent ? job.processes.filter(({ parent }) => parent === this) : []) {
      child.parent = this.parent;
      child.borrowsSlot &&= this.borrowsSlot;
    }
    this.parent?.signal(Signal.CHLD);
    job.remove(this);
  }
}
