import { SandboxError } from "../errors.ts";
import { initialTree } from "../fs/initial-tree.ts";
import { applyOperation, type FileOperation } from "../fs/operations.ts";
import { Stopped } from "../limits/budget.ts";
import { Assets } from "./assets.ts";
import { Job } from "./job.ts";
import { Exited, LOADING_QUIET_MS, Process, type Programs, type System } from "./process.ts";
import type {
  AssetName,
  Exit,
  KernelCalls,
  Post,
  RunSpec,
  RuntimeLanguage,
  StartRequest,
  WireError,
} from "./protocol.ts";
import { Replica } from "./replica.ts";
import { Scheduler } from "./scheduler.ts";
import { toWire } from "./wire-error.ts";
import type { WorkerHost } from "./worker-host.ts";

/** V8 and JavaScriptCore throw a RangeError, SpiderMonkey an InternalError. */
function isHostStackOverflow(error: unknown): boolean {
  return error instanceof Error && /call stack size|too much recursion/i.test(error.message);
}

/** Answers the page's calls. No call runs guest code before it returns: a blocked guest may be the one delivering it. */
export class Kernel implements KernelCalls {
  readonly #system: System;
  readonly #programs: Programs;
  readonly #post: Post;
  readonly #jobs = new Map<number, Job>();
  readonly #replicas = new Map<number, Replica>();

  constructor(host: WorkerHost, programs: Programs, post: Post) {
    this.#system = { host, scheduler: new Scheduler(host, post), assets: new Assets(host, post) };
    this.#programs = programs;
    this.#post = post;
  }

  start({ run, spec, replica: id, update, forget }: StartRequest): void {
    if (update) {
      const relative = update.relative === undefined ? undefined : this.#replica(update.relative);
      if (!this.#replicas.has(id)) this.#replicas.set(id, new Replica(relative?.seed ?? initialTree(), update.limits));
      this.#replica(id).update(update.patch);
    }
    const job = new Job(run, spec, this.#replica(id), this.#post);
    this.forget(forget);
    this.#jobs.set(run, job);
    // A blocked guest may be delivering several calls in one task, and jobs must not share one.
    const { host } = this.#system;
    (host.blocking === "atomics" ? host.nextTask() : Promise.resolve())
      .then(() => this.#execute(job, spec))
      .then(
        (exit) => job.report({ exit }),
        (error: unknown) => job.report({ error: toWire(error) }),
      )
      .finally(() => {
        this.#jobs.delete(run);
        // Through its clock, the replica would keep the job and its engine's memory alive.
        if (job.replica.now === job.clock.nowMs) job.replica.now = Date.now;
        for (const cleanUp of job.cleanUps) cleanUp();
      });
  }

  stop(run: number): void {
    this.#jobs.get(run)?.budget.stop("abort");
    this.#system.scheduler.notify();
  }

  feed(run: number, bytes: Uint8Array | null): void {
    this.#jobs.get(run)?.input.feed(bytes);
    this.#system.scheduler.notify();
  }

  caughtUp(run: number): void {
    const job = this.#jobs.get(run);
    if (job) job.markers--;
    this.#system.scheduler.notify();
  }

  operate(replicaId: number, id: number, operation: FileOperation): void {
    const replica = this.#replica(replicaId);
    replica.now = Date.now;
    try {
      applyOperation(replica.fs, operation);
      this.#post({ type: "done", id, patch: replica.takePatch() });
    } catch (error) {
      this.#post({ type: "done", id, error: toWire(error) });
    }
  }

  forget(replicas: readonly number[]): void {
    for (const id of replicas) this.#replicas.delete(id);
  }

  provide(asset: AssetName, content: Uint8Array | WireError): void {
    this.#system.assets.provide(asset, content);
    this.#system.scheduler.notify();
  }

  warm(id: number, languages: readonly RuntimeLanguage[]): void {
    this.#post({ type: "alive", quietMs: LOADING_QUIET_MS });
    Promise.resolve()
      .then(() => this.#programs.warm(this.#system, languages))
      .then(
        () => this.#post({ type: "done", id }),
        (error: unknown) => this.#post({ type: "done", id, error: toWire(error) }),
      );
  }

  ping(): void {
    this.#post({ type: "alive", quietMs: 0 });
  }

  #replica(id: number): Replica {
    const replica = this.#replicas.get(id);
    if (!replica) throw new Error(`The worker has no replica ${id}.`);
    return replica;
  }

  async #execute(job: Job, spec: RunSpec): Promise<Exit> {
    const { budget } = job;
    const process = new Process(spec, job, this.#system);
    let exitCode: number | null = null;
    try {
      this.#system.scheduler.resume(job);
      exitCode = await this.#programs.find(process)(process);
    } catch (error) {
      if (error instanceof SandboxError) throw error;
      if (error instanceof Exited) exitCode = error.code;
      else if (isHostStackOverflow(error)) budget.stop("stack");
      else if (!(error instanceof Stopped)) this.#crash(process, error);
    } finally {
      budget.pauseTimer();
      process.files.closeAll();
    }
    if (exitCode === null) return { exitCode, stoppedBy: budget.stoppedBy };
    return { exitCode, stoppedBy: exitCode === 0 ? null : budget.refusedBy };
  }

  #crash(process: Process, error: unknown): void {
    const { budget } = process.job;
    // An engine that was refused memory may fail in any way.
    budget.stop(budget.refusedBy === "memory" ? "memory" : "crash");
    try {
      process.print("stderr", `${process.argv[0]}: crashed: ${error instanceof Error ? error.message : error}\n`);
    } catch {
      // The output limit is reached, and the run has its reason already.
    }
  }
}
