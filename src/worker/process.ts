import { SandboxError, type SandboxErrorCode } from "../errors.ts";
import { ERRNOS, ErrnoError } from "../fs/errno.ts";
import { resolvePath } from "../fs/paths.ts";
import { MemoryAccount } from "../limits/memory-account.ts";
import { TANK_UNITS } from "../limits/meter-exports.ts";
import type { Assets } from "./assets.ts";
import type { Job } from "./job.ts";
import { ProcessFiles, type ProcessFilesOptions } from "./process-files.ts";
import type { AssetName, RunSpec, RuntimeLanguage } from "./protocol.ts";
import type { Scheduler } from "./scheduler.ts";
import type { Task, Wait } from "./task.ts";
import type { WorkerHost } from "./worker-host.ts";

/** What all the processes of a worker share. */
export interface System {
  readonly host: WorkerHost;
  readonly scheduler: Scheduler;
  readonly assets: Assets;
}

/** Runs as the process, and resolves to its exit code. */
export type Program = (process: Process) => Promise<number>;

/** The runtimes, as the kernel sees them. */
export interface Programs {
  find(process: Process): Program;
  warm(system: System, languages: readonly RuntimeLanguage[]): Promise<void>;
}

/** Unwinds a process that has asked to exit. */
export class Exited {
  readonly code: number;

  constructor(code: number) {
    this.code = code & 0xff;
  }
}

/** Far longer than the largest script asset takes to start on a slow phone. */
export const LOADING_QUIET_MS = 60_000;

const encoder = new TextEncoder();

function openFiles(options: ProcessFilesOptions): ProcessFiles {
  try {
    return new ProcessFiles(options);
  } catch (error) {
    if (!(error instanceof ErrnoError)) throw error;
    const codes: Record<string, SandboxErrorCode> = { ENOTDIR: "not_directory", EACCES: "permission_denied" };
    throw new SandboxError(
      codes[error.code] ?? "file_not_found",
      `Cannot start in ${options.cwd}: ${ERRNOS[error.code][1]}.`,
      {
        hint: "Pass a folder that exists as cwd, or make it first with files.mkdir().",
      },
    );
  }
}

/** One running program, and its way to everything outside itself. */
export class Process {
  /** These two change when the process goes on as another program. */
  argv: readonly string[];
  env: Readonly<Record<string, string>>;
  readonly files: ProcessFiles;
  readonly memory: MemoryAccount;
  readonly job: Job;
  readonly system: System;
  #chargedSinceCheck = 0;

  constructor(spec: RunSpec, job: Job, system: System) {
    const { snippet } = spec;
    this.argv = spec.argv;
    this.env = spec.env;
    this.job = job;
    this.system = system;
    this.memory = new MemoryAccount(job.budget);
    this.files = openFiles({
      fs: job.replica.fs,
      cwd: spec.cwd,
      stdio: [job.input, job.output.open("stdout"), job.output.open("stderr")],
      privateFile: snippet && { path: resolvePath(spec.cwd, snippet.name), bytes: encoder.encode(snippet.code) },
      fillRandom: job.fillRandom,
      onDiskFull(): void {
        job.budget.refusedBy = "disk";
      },
    });
  }

  /** Bills work that the host did for this process. Throws if the run must end. */
  charge(units: number): void {
    // A guest may have chosen the numbers behind `units`: none may pay it back.
    if (!(units > 0)) return;
    this.job.budget.burn(Math.ceil(units));
    this.#chargedSinceCheck += units;
    if (this.#chargedSinceCheck < TANK_UNITS) return;
    this.#chargedSinceCheck = 0;
    this.job.budget.check();
  }

  /** Runs a library that cannot pause, billed ahead. Past the deadline, the page ends the worker. */
  work<Result>(units: number, bytes: number, work: () => Result): Result {
    this.charge(units);
    const release = this.memory.hold(bytes);
    try {
      return this.system.scheduler.goQuiet(this.job, this.job.budget.remainingMs, work);
    } finally {
      release();
    }
  }

  /** For a program's own messages, such as its usage. */
  print(stream: "stdout" | "stderr", text: string): void {
    this.job.output.write(stream, encoder.encode(text));
  }

  wait(wait?: Wait): Promise<void> {
    return this.system.scheduler.wait(this.job, wait);
  }

  /**
   * Takes a task as far as it goes without giving up the thread. If it is not done, the caller must suspend on
   * `wait(value)` and come back. That happens only with JSPI.
   */
  advance<Result>(task: Task<Result>): IteratorResult<Wait | undefined, Result> {
    const { scheduler, host } = this.system;
    for (let step = task.next(); ; ) {
      if (step.done || (step.value ? host.blocking === "suspend" : scheduler.checkpoint(this.job))) return step;
      try {
        if (step.value) scheduler.block(this.job, step.value);
      } catch (error) {
        step = task.throw(error);
        continue;
      }
      step = task.next();
    }
  }

  /** Runs a task from outside any guest, where every host can wait. */
  async perform<Result>(task: Task<Result>): Promise<Result> {
    for (let step = task.next(); ; step = task.next()) {
      if (step.done) return step.value;
      if (step.value || this.system.scheduler.checkpoint(this.job)) await this.wait(step.value);
    }
  }

  /** Waits for a runtime to load, off the clock. A stop does not wait for it. */
  async load<Result>(loading: Result | Promise<Result>): Promise<Result> {
    if (!(loading instanceof Promise)) return loading;
    let isSettled = false;
    const settle = (): void => {
      isSettled = true;
      this.system.scheduler.notify();
    };
    loading.then(settle, settle);
    await this.wait({ ready: (): boolean => isSettled, on: "asset" });
    return loading;
  }

  /** The exports of a script asset, which loads off the clock. */
  *script<Exports>(name: AssetName): Task<Exports> {
    const { assets, scheduler } = this.system;
    const loaded = assets.exportsOf<Exports>(name);
    if (loaded) return loaded;
    const delivery = assets.request(name);
    if (!delivery.content) yield { ready: (): boolean => delivery.content !== undefined, on: "asset" };
    this.job.budget.pauseTimer();
    try {
      return scheduler.goQuiet(this.job, LOADING_QUIET_MS, () => assets.evaluate<Exports>(name, assets.open(delivery)));
    } finally {
      this.job.budget.startTimer();
    }
  }
}
