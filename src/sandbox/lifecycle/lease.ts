import type { JobHost } from "../run/job-host.ts";
import type { Started } from "../run/public-run.ts";
import type { RemoteJob } from "../run/remote-job.ts";
import type { RunContext } from "../run/run-record.ts";
import { Activity } from "./activity.ts";
import type { Turn } from "./call-order.ts";
import { type Core, closedError } from "./core.ts";

/** One handle's hold on a sandbox. Closing it ends the runs, terminals and listeners that the handle started. */
export class Lease implements JobHost {
  readonly #core: Core;
  readonly #activity = new Activity();
  readonly #subscriptions = new Set<() => void>();
  #closing: Promise<void> | undefined;

  constructor(core: Core) {
    this.#core = core;
    core.leases.add(this);
  }

  get context(): RunContext {
    return this.#core.context;
  }

  get isClosed(): boolean {
    return this.#closing !== undefined;
  }

  demandOpen(): void {
    if (this.#closing || this.#core.ending) throw closedError();
  }

  use(): void {
    this.demandOpen();
    this.#core.use();
  }

  /** A call that may need the sandbox's processes, and so waits for them after a pause. */
  call<Result>(turn: Turn, work: () => Result | Promise<Result>): Promise<Result> {
    this.use();
    this.#core.awaitResume();
    return this.masked(this.#core.call(turn, work));
  }

  callOnFiles<Result>(turn: Turn, work: () => Result | Promise<Result>): Promise<Result> {
    this.use();
    return this.masked(this.#core.call(turn, work));
  }

  masked<Result>(work: Promise<Result>): Promise<Result> {
    const { masker } = this.#core;
    return masker ? work.catch((error: unknown) => Promise.reject(masker.error(error))) : work;
  }

  launch<Job extends RemoteJob>(create: (context: RunContext) => Job): Job {
    const job = this.#core.launch(create);
    this.#activity.track(job.ended, { stop: () => job.stop() });
    return job;
  }

  /** Makes a run or a cell count as a call until it has its result, which comes after its job has ended. */
  own(run: Started): Started {
    const work = { stop: (): void => run.stop() };
    this.#core.activity.track(run.result, work);
    this.#activity.track(run.result, work);
    return run;
  }

  /** Takes the function that ends a subscription, and calls it when the handle closes, unless the caller has. */
  whileOpen(unsubscribe: () => void): () => void {
    this.#subscriptions.add(unsubscribe);
    return (): void => {
      if (this.#subscriptions.delete(unsubscribe)) unsubscribe();
    };
  }

  /** Subscribes in its turn, so that a listener does not hear what earlier calls do. */
  listen(subscribe: () => () => void): () => void {
    let isWanted = true;
    let unsubscribe: (() => void) | undefined;
    void this.callOnFiles("instant", () => {
      if (isWanted) unsubscribe = this.whileOpen(subscribe());
    });
    return (): void => {
      isWanted = false;
      unsubscribe?.();
    };
  }

  close(): Promise<void> {
    if (this.#closing) return this.#closing;
    const core = this.#core;
    const isLast = [...core.leases].every((lease) => lease === this || lease.isClosed);
    this.#closing = (isLast ? core.end("close") : this.#leave()).catch((error: unknown) => {
      if (!core.ending) this.#closing = undefined;
      throw error;
    });
    return this.#closing;
  }

  /** Ends its subscriptions. */
  release(): void {
    this.#core.leases.delete(this);
    for (const unsubscribe of this.#subscriptions) unsubscribe();
    this.#subscriptions.clear();
  }

  async #leave(): Promise<void> {
    const core = this.#core;
    this.#activity.stopAll();
    await core.order.enter("instant", () => this.#activity.drain());
    if (!core.ending) core.audit.record("lifecycle", { action: "close" });
    this.release();
  }
}
