import type { SandboxError } from "../../errors.ts";
import { ErrnoError } from "../../fs/errno.ts";
import type { Stopped } from "../../limits/budget.ts";
import { MemoryAccount } from "../../limits/memory-account.ts";
import { TANK_UNITS } from "../../limits/meter-exports.ts";
import type { StopReason } from "../../protocol/limits.ts";
import type { LoadableName } from "../../protocol/messages.ts";
import { shortenArgv } from "../../protocol/shorten-argv.ts";
import type { Pipe } from "../files/pipe.ts";
import { ProcessFiles, type ProcessFilesOptions } from "../files/process-files.ts";
import type { Loader } from "../loading/loader.ts";
import { Fiber, type Outcome } from "../scheduling/fiber.ts";
import type { Scheduler } from "../scheduling/scheduler.ts";
import { never, type Task, type Wait } from "../scheduling/task.ts";
import { endingOf } from "./ending.ts";
import type { Job } from "./job.ts";
import type {
  CellSource,
  Ending,
  Environment,
  Errand,
  ErrandSettings,
  Process,
  Program,
  Programs,
  SpawnOptions,
  Usage,
} from "./process.ts";
import { Killed, Signal, Signals } from "./signals.ts";

/** What all the processes of a worker share, but for `programs`, which depend on a run's optional runtimes. */
export interface System {
  readonly scheduler: Scheduler;
  readonly loader: Loader;
  readonly programs: Programs;
  startErrand(system: System, program: Program, settings: ErrandSettings): Errand;
}

/** Far longer than the largest script asset takes to start on a slow phone. */
export const LOADING_QUIET_MS = 60_000;
const MAX_HELD_COMMANDS = 16;
const UNITS_PER_SPAWN = 20_000;
/** Linux's usual ARG_MAX, which here counts UTF-16 units. */
const MAX_ARGUMENT_UNITS = 2 * 2 ** 20;

const encoder = new TextEncoder();

function sizeOfArguments(argv: readonly string[], env: Environment): number {
  let size = 0;
  for (const word of [argv, Object.keys(env), Object.values(env)].flat()) size += word.length + 8;
  return size;
}

/** The kernel's side of a process. `Process` describes the members that programs see. */
export class KernelProcess implements Process {
  argv: readonly string[];
  env: Environment;
  readonly pid: number;
  group: number;
  borrowsSlot: boolean;
  parent: KernelProcess | undefined;
  readonly files: ProcessFiles;
  readonly memory: MemoryAccount;
  readonly signals: Signals;
  readonly runKey: Process["runKey"];
  readonly firstTree: Process["firstTree"];
  readonly tty: Process["tty"];
  readonly clock: Process["clock"];
  readonly fillRandom: Process["fillRandom"];
  readonly network: Process["network"];
  readonly page: Process["page"];
  readonly secretNames: Process["secretNames"];
  readonly inbox: Process["inbox"];
  readonly sharedMemory: Process["sharedMemory"];
  readonly processes: Job["processes"];
  readonly programs: Process["programs"];
  readonly loader: Process["loader"];
  readonly fuel: Process["fuel"];
  readonly usage: Usage;
  readonly cells: CellSource | undefined;
  readonly job: Job;
  readonly system: System;
  readonly fiber: Fiber;
  ending: Ending | undefined;
  isWatched = false;
  childDeadline: number | undefined;
  settleFuel: () => void = never;
  readonly cleanUps: (() => void)[] = [];
  /** The programs that it has been, less the run's own command. */
  readonly #commands: (readonly string[])[] = [];
  #killed: Killed | undefined;
  #chargedSinceCheck = 0;
  #spentSinceYield = 0;

  constructor(
    job: Job,
    parent: KernelProcess | undefined,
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
    this.runKey = job;
    this.firstTree = job.firstTree;
    this.tty = job.tty;
    this.clock = job.clock;
    this.fillRandom = job.fillRandom;
    this.network = job.network;
    this.page = job.page;
    this.secretNames = job.secretNames;
    this.inbox = job.inbox;
    this.sharedMemory = job.sharedMemory;
    this.processes = job.processes;
    this.programs = job.system.programs;
    this.loader = job.system.loader;
    this.fuel = job.budget;
    this.usage = job.budget;
    this.cells = parent ? undefined : job.cells;
    this.memory = new MemoryAccount(job.budget);
    this.signals = new Signals(options.resetsSignals ? undefined : parent?.signals);
    this.files = new ProcessFiles({
      fs: job.replica.fs,
      parent: parent?.files,
      cwd: options.cwd ?? ".",
      descriptors: options.descriptors ?? parent?.files.descriptors() ?? new Map(),
      privateFile,
      tty: job.tty,
      programs: this.programs.builtIn,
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

  get isWaiting(): boolean {
    return this.fiber.wait !== undefined;
  }

  get isReady(): boolean {
    const { wait } = this.fiber;
    if (!wait || wait.ready() || this.mustEnd) return true;
    return wait.until !== undefined && this.job.clock.monotonicMs() >= wait.until;
  }

  get limits(): Process["limits"] {
    return this.job.budget.limits;
  }

  get slotsUsed(): number {
    return this.job.slotsUsed;
  }

  newMemory(): MemoryAccount {
    return new MemoryAccount(this.job.budget);
  }

  newPipe(): Pipe {
    return this.job.newPipe();
  }

  mail(runtime: string, message: unknown): void {
    this.job.mail(runtime, message);
  }

  addTime(ms: number): void {
    this.job.budget.addTime(ms);
  }

  refuse(reason: StopReason): void {
    this.job.budget.refusedBy = reason;
  }

  stop(reason: StopReason): Stopped {
    return this.job.budget.stop(reason);
  }

  renewLimits(): SandboxError | undefined {
    return this.job.renew(this);
  }

  kill(pid: number, signal: number): void {
    this.job.kill(pid, signal);
  }

  checkpoint(): boolean {
    return this.system.scheduler.checkpoint(this);
  }

  stackRoom(depth: number, wantedBytes: number): number {
    return this.loader.hasDeepStack ? wantedBytes : this.system.scheduler.engines.roomFor(this, depth, wantedBytes);
  }

  pause(wait: Wait | undefined): Promise<void> {
    return this.fiber.pause(wait);
  }

  check(): void {
    if (this.#killed) throw this.#killed;
    this.job.budget.check();
  }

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

  spend(units: number): boolean {
    this.charge(units);
    if (this.#spentSinceYield < TANK_UNITS) return false;
    this.#spentSinceYield = 0;
    return true;
  }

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

  *offload<Result>(units: number, bytes: number, script: LoadableName, args: readonly unknown[]): Task<Result> {
    this.charge(units);
    const release = this.memory.hold(bytes);
    try {
      return (yield* this.job.offloads.call(script, args)) as Result;
    } finally {
      release();
    }
  }

  outOfMemory(): Stopped | Killed {
    this.job.budget.refusedBy = "memory";
    return this.parent ? new Killed(Signal.KILL) : this.job.budget.stop("memory");
  }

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

  spawn(options: SpawnOptions): KernelProcess {
    this.check();
    this.charge(UNITS_PER_SPAWN);
    return new KernelProcess(this.job, this, options);
  }

  *join(child: Process): Task<Ending> {
    while (!child.ending) yield { ready: (): boolean => child.ending !== undefined };
    return child.ending;
  }

  exec(argv: readonly string[], env: Environment): Task<number> {
    const size = sizeOfArguments(argv, env);
    const isEmbedders = !this.parent && argv === this.argv;
    if (size > MAX_ARGUMENT_UNITS && !isEmbedders) throw new ErrnoError("E2BIG");
    if (this.parent) this.charge(size);
    const [program, finalArgv] = this.system.programs.resolve(this.files, argv, env);
    // A program may use all the memory that a process can, which a fork and its parent share.
    if (this.borrowsSlot) this.job.demandSlot();
    this.borrowsSlot = false;
    if (!isEmbedders && this.#commands.push(shortenArgv(argv)) > MAX_HELD_COMMANDS) this.#noteCommands(null);
    this.argv = finalArgv;
    this.env = env;
    this.signals.forgetHandlers();
    return this.#run(program);
  }

  signal(signal: number): void {
    if (this.signals.receive(signal)) this.#killed ??= new Killed(signal);
  }

  enter<Result>(call: () => Result | Promise<Result>): Task<Result> {
    return this.system.scheduler.blocking.enter(this, call);
  }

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

  *loadBilled<Result>(task: Task<Result>): Task<Result> {
    for (;;) {
      const step = this.work(0, 0, () => task.next());
      if (step.done) return step.value;
      yield step.value && { ...step.value, isBilled: true };
    }
  }

  startErrand(program: Program, settings: ErrandSettings): Errand {
    return this.system.startErrand(this.system, program, settings);
  }

  *script<Exports>(name: LoadableName): Task<Exports> {
    const { assets } = this.loader;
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
