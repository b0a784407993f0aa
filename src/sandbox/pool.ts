import { host } from "#host";
import type { RuntimeLanguage, RuntimeSpec } from "../worker/protocol.ts";
import type { ActiveRun } from "./active-run.ts";
import type { Disk, Family } from "./disk.ts";
import { PooledWorker } from "./pooled-worker.ts";
import { blocking, settings } from "./settings.ts";

/** A browser process holds only about 125 WebAssembly memories, and each run needs one. */
const MOST_RUNS = 64;
const MOST_RUNS_PER_WORKER = 16;
const MOST_DEFAULT_WORKERS = 16;
/** Without JSPI a waiting run ties up its worker, so by default the pool may grow this far. */
const MOST_RESTING_WORKERS = 16;

const ABORTED = { exitCode: null, stoppedBy: "abort" } as const;

/** Queues runs and shares them out among workers, which start when first needed. */
class Pool {
  #workers: PooledWorker[] = [];
  readonly #queue = new Set<ActiveRun>();
  #isDispatching = false;

  get isBusy(): boolean {
    return this.#workers.some((worker) => !worker.isIdle);
  }

  submit(run: ActiveRun): void {
    if (run.isStopping) {
      run.end(ABORTED);
      return;
    }
    run.onStop = (): void => {
      this.#queue.delete(run);
      run.end(ABORTED);
    };
    this.#queue.add(run);
    this.#dispatch();
  }

  async warm(languages: readonly RuntimeLanguage[], runtimes: readonly RuntimeSpec[]): Promise<void> {
    this.#dispatch();
    if (this.#workers.length === 0) this.#spawn();
    // A busy worker may be unable to answer until its run ends, and that run has loaded what it needs.
    await Promise.all(
      this.#workers.filter(({ runCount }) => runCount === 0).map((worker) => worker.warm(languages, runtimes)),
    );
  }

  /** Has the workers drop their copies of those files. */
  forget(what: Family | Disk): void {
    for (const worker of this.#workers) worker.forget(what);
  }

  /** Ends every worker, so that the next run starts one under new settings. */
  reset(): void {
    for (const worker of this.#workers) worker.kill();
  }

  #size(): number {
    return settings.workers ?? Math.max(2, Math.min(host.cores(), MOST_DEFAULT_WORKERS));
  }

  #spawn(): PooledWorker {
    const worker = new PooledWorker(blocking(), () => this.#dispatch());
    this.#workers.push(worker);
    return worker;
  }

  #dispatch(): void {
    // Killing a worker calls back here.
    if (this.#isDispatching) return;
    this.#isDispatching = true;
    try {
      for (const worker of this.#workers) if (worker.isGone) worker.kill();
      this.#workers = this.#workers.filter((worker) => !worker.isDead);
      this.#startQueued();
      for (const surplus of this.#workers.filter((worker) => worker.isIdle).slice(this.#size())) surplus.kill();
    } finally {
      this.#isDispatching = false;
    }
  }

  #startQueued(): void {
    let running = this.#workers.reduce((sum, worker) => sum + worker.foregroundCount, 0);
    let isFull = false;
    for (const run of this.#queue) {
      if (running >= MOST_RUNS) return;
      const { sequencer } = run.disk;
      // With no room for another sandbox, a later run may still join its own sandbox's worker.
      if (isFull && !sequencer) continue;
      const worker: PooledWorker | undefined = sequencer ? this.#homeOf(run.disk) : this.#placeFor(run.disk);
      isFull ||= !worker && !sequencer;
      if (!worker) continue;
      this.#queue.delete(run);
      worker.start(run);
      running++;
    }
  }

  /** A sandbox stays on one worker while it has live processes. */
  #homeOf(disk: Disk): PooledWorker | undefined {
    // In a browser without JSPI, stopping one run can end its worker, so runs do not share one.
    const room = blocking() === "none" ? 1 : MOST_RUNS_PER_WORKER;
    return this.#workers.find((worker) => worker === disk.sequencer && worker.foregroundCount < room);
  }

  #placeFor(disk: Disk): PooledWorker | undefined {
    const workers = this.#workers;
    const working = workers.filter((worker) => worker.runCount > 0 && !worker.isResting).length;
    if (working < this.#size()) {
      const free = workers.filter((worker) => worker.runCount === 0);
      const best = free.find((worker) => worker.replicas.knows(disk.family)) ?? free[0];
      if (best) return best;
      if (workers.length < (settings.workers ?? MOST_RESTING_WORKERS)) return this.#spawn();
    }
    // Background processes may never end, so a run does not wait for them.
    if (blocking() !== "suspend")
      return workers.some(({ foregroundCount }) => foregroundCount > 0) ? undefined : workers[0];
    const leastBusy = workers.reduce((best, worker) => (worker.runCount < best.runCount ? worker : best));
    return leastBusy.foregroundCount < MOST_RUNS_PER_WORKER ? leastBusy : undefined;
  }
}

export const pool: Pool = /* @__PURE__ */ new Pool();
