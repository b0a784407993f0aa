import { initialTree } from "../fs/initial-tree.ts";
import type { FileOperation } from "../fs/operations.ts";
import { Stage } from "../fs/staged-patch.ts";
import type { ToGuest } from "../protocol/exchange.ts";
import type { Language } from "../protocol/languages.ts";
import type {
  CellSpec,
  KernelCalls,
  LoadableName,
  OffloadAnswer,
  Post,
  ResponsePart,
  RuntimeSpec,
  StartRequest,
  TerminalSize,
  WireError,
} from "../protocol/messages.ts";
import { isBackground } from "../protocol/messages.ts";
import type { Tunnel } from "../protocol/tunnel.ts";
import { toWire } from "../protocol/wire-error.ts";
import { Replica } from "./files/replica.ts";
import { Assets } from "./loading/assets.ts";
import { Loader } from "./loading/loader.ts";
import { startErrand } from "./process/errand.ts";
import { startFirstProcess } from "./process/first-process.ts";
import { Job } from "./process/job.ts";
import { LOADING_QUIET_MS, type System } from "./process/kernel-process.ts";
import type { Programs } from "./process/process.ts";
import { Scheduler } from "./scheduling/scheduler.ts";
import type { Task } from "./scheduling/task.ts";
import type serveControl from "./serve-control.ts";
import type { WorkerHost } from "./worker-host.ts";

type ProgramsWith = (runtimes: readonly RuntimeSpec[]) => Programs;

/** A process that moves the same load on tells nobody. */
const LOAD_POLL_MS = 20;

/** Answers the page's calls. No call runs guest code before it returns: a blocked guest may be the one delivering it. */
export class Kernel implements KernelCalls {
  readonly #host: WorkerHost;
  readonly #system: System;
  readonly #programsWith: ProgramsWith;
  readonly #post: Post;
  readonly #jobs = new Map<number, Job>();
  readonly #stage = new Stage();
  readonly #replicas = new Map<number, Replica>();
  #control: Tunnel | undefined;

  constructor(host: WorkerHost, programsWith: ProgramsWith, post: Post) {
    const scheduler = new Scheduler(host, post);
    const loader = new Loader(host, scheduler, new Assets(host, post));
    this.#host = host;
    this.#system = { scheduler, loader, programs: programsWith([]), startErrand };
    this.#programsWith = programsWith;
    this.#post = post;
  }

  stage(group: readonly Uint8Array[]): void {
    this.#stage.add(group);
  }

  start({ run, spec, replica: id, update, forget }: StartRequest): void {
    if (update) {
      const patch = this.#stage.isEmpty ? update.patch : this.#stage.complete(update.patch);
      const relative = update.relative === undefined ? undefined : this.#replica(update.relative);
      if (!this.#replicas.has(id)) this.#replicas.set(id, new Replica(relative?.seed ?? initialTree(), update.rules));
      this.#replica(id).update(patch);
    }
    const system = { ...this.#system, programs: this.#programsWith(spec.runtimes) };
    const job = new Job(run, spec, this.#replica(id), system, this.#post);
    this.forget(forget);
    try {
      startFirstProcess(job, spec);
    } catch (error) {
      job.report({ error: toWire(error) });
      return;
    }
    if (isBackground(spec)) this.#post({ type: "started", run });
    this.#jobs.set(run, job);
    job.onEnd = (): void => void this.#jobs.delete(run);
    this.#system.scheduler.add(job);
  }

  stop(run: number): void {
    this.#jobs.get(run)?.budget.stop("abort");
    this.#system.scheduler.notify();
  }

  cell(run: number, cell: CellSpec): void {
    this.#jobs.get(run)?.cells?.offer(cell);
    this.#system.scheduler.notify();
  }

  feed(run: number, bytes: Uint8Array | null): void {
    this.#jobs.get(run)?.input.feed(bytes);
    this.#system.scheduler.notify();
  }

  respond(run: number, id: number, part: ResponsePart): void {
    this.#jobs.get(run)?.network.answer(id, part);
    this.#system.scheduler.notify();
  }

  offloaded(run: number, id: number, answer: OffloadAnswer): void {
    this.#jobs.get(run)?.offloads.answer(id, answer);
    this.#system.scheduler.notify();
  }

  tell(run: number, message: ToGuest): void {
    this.#jobs.get(run)?.page.hear(message);
    this.#system.scheduler.notify();
  }

  type(run: number, keys: Uint8Array): void {
    this.#jobs.get(run)?.tty?.type(keys);
    this.#system.scheduler.notify();
  }

  resize(run: number, size: TerminalSize): void {
    this.#jobs.get(run)?.tty?.resize(size);
    this.#system.scheduler.notify();
  }

  caughtUp(run: number): void {
    const job = this.#jobs.get(run);
    if (job) job.markers--;
    this.#system.scheduler.notify();
  }

  operate(replicaId: number, id: number, operation: FileOperation, now: number): void {
    const replica = this.#replica(replicaId);
    // The page must have the tree that the operation is applied to.
    this.#system.scheduler.report();
    try {
      replica.operate(operation, now);
      this.#post({ type: "done", id });
      // A process may be watching the files.
      this.#system.scheduler.notify();
    } catch (error) {
      this.#post({ type: "done", id, error: toWire(error) });
    }
  }

  forget(replicas: readonly number[]): void {
    for (const id of replicas) this.#replicas.delete(id);
  }

  provide(asset: LoadableName, content: Uint8Array | WireError): void {
    this.#system.loader.assets.provide(asset, content);
    this.#system.scheduler.notify();
  }

  mail(run: number, message: unknown): void {
    this.#jobs.get(run)?.inbox.push(message);
    this.#system.scheduler.notify();
  }

  serveControl(script: Uint8Array<ArrayBuffer>): void {
    const serve = this.#system.loader.assets.evaluate<typeof serveControl>(script);
    const reply = (message: unknown): void => this.#post({ type: "control", message });
    this.#control = serve({ warm: (languages, runtimes) => this.#warm(languages, runtimes) }, reply);
  }

  control(message: unknown): void {
    this.#control?.receive(message);
  }

  ping(): void {
    this.#post({ type: "alive", quietMs: 0 });
  }

  #warm(languages: readonly Language[], runtimes: readonly RuntimeSpec[]): Promise<WireError | undefined> {
    this.#post({ type: "alive", quietMs: LOADING_QUIET_MS });
    return this.#load(this.#programsWith(runtimes).warm(this.#system.loader, languages)).then(() => undefined, toWire);
  }

  /** Runs a task that belongs to no process. */
  async #load(task: Task<void>): Promise<void> {
    const { scheduler } = this.#system;
    await this.#host.nextTask();
    for (let step = task.next(); !step.done; step = task.next()) {
      while (step.value && !step.value.ready()) await scheduler.news(LOAD_POLL_MS);
    }
    // A process may be waiting for the same thing.
    scheduler.notify();
  }

  #replica(id: number): Replica {
    const replica = this.#replicas.get(id);
    if (!replica) throw new Error(`The worker has no replica ${id}.`);
    return replica;
  }
}
