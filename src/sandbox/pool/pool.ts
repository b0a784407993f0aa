import { host } from "#host";
import { SandboxError } from "../../errors.ts";
import { retryStalledDownloads } from "../../host/fetch-bytes.ts";
import type { Language } from "../../protocol/languages.ts";
import type { RuntimeSpec } from "../../protocol/messages.ts";
import type { Disk, Family } from "../files/disk.ts";
import { hasJspi, settings } from "../options/settings.ts";
import { ABORTED, type JobHolder, type RemoteJob } from "../run/remote-job.ts";
import { warmSideWorker } from "../side-workers/load.ts";
import { download } from "./asset-loader.ts";
import { firstAssetsOf, startsWithTypeScript } from "./first-assets.ts";
import { PooledWorker } from "./pooled-worker.ts";

/** A browser process holds only about 125 WebAssembly memories, and each run needs one. */
const MAX_RUNS = 64;
const MAX_RUNS_PER_WORKER = 16;
const MAX_DEFAULT_WORKERS = 16;
/** Without JSPI a waiting run ties up its worker, so by default the pool may grow this far. */
const MAX_RESTING_WORKERS = 16;
/** Without JSPI each sandbox with a background process keeps a worker to itself, beside those of `workers`. */
const MAX_HELD_WORKERS = 64;

function tooManyHeldWorkers(): SandboxError {
  const message = `${MAX_HELD_WORKERS} sandboxes have background processes, and on this host each needs a worker of its own.`;
  return new SandboxError("unavailable", message, {
    hint: "Pause or close some of them, or give them an idleTimeoutMs.",
  });
}

/** Queues jobs and shares them out among workers, which start when first needed. */
class Pool {
  #workers: PooledWorker[] = [];
  readonly #queue = new Set<RemoteJob>();
  #isDispatching = false;
  readonly #asHolder: JobHolder = {
    stop: (job): void => {
      this.#queue.delete(job);
      job.end(ABORTED);
    },
    // Nobody can reach a terminal or an interpreter's process until it has started.
    call(): void {},
    wake(): void {},
  };

  get isBusy(): boolean {
    return this.#workers.some((worker) => !worker.isIdle);
  }

  submit(job: RemoteJob): void {
    if (job.isStopping) {
      job.end(ABORTED);
      return;
    }
    retryStalledDownloads();
    job.moveTo(this.#asHolder);
    this.#queue.add(job);
    this.#dispatch();
    firstAssetsOf(job.spec).forEach(download);
    // Should it fail, the job's own call will say so.
    if (startsWithTypeScript(job.spec)) warmSideWorker("sucrase").catch(() => {});
  }

  async warm(languages: readonly Language[], runtimes: readonly RuntimeSpec[]): Promise<void> {
    this.#dispatch();
    if (this.#workers.length === 0) this.#spawn();
    // A busy worker may be unable to answer until its run ends, and that run has loaded what it needs.
    await Promise.all(
      this.#workers.filter(({ jobCount }) => jobCount === 0).map((worker) => worker.warm(languages, runtimes)),
    );
  }

  /** Has the workers drop their copies of those files. */
  forget(what: Family | Disk): void {
    for (const worker of this.#workers) worker.forget(what);
  }

  /** Ends every worker, so that the next run starts one under new settings. */
  reset(): void {
    for (const worker of this.#workers) worker.kill("The workers were configured anew");
  }

  #size(): number {
    return settings.workers ?? Math.max(2, Math.min(host.cores(), MAX_DEFAULT_WORKERS));
  }

  #spawn(): PooledWorker {
    const worker = new PooledWorker(() => this.#dispatch());
    this.#workers.push(worker);
    return worker;
  }

  #dispatch(): void {
    // Killing a worker calls back here.
    if (this.#isDispatching) return;
    this.#isDispatching = true;
    try {
      for (const worker of this.#workers) worker.killIfGone();
      this.#workers = this.#workers.filter((worker) => !worker.isDead);
      this.#startQueued();
      const surplus = this.#workers.filter((worker) => worker.isIdle).slice(this.#size());
      for (const worker of surplus) worker.kill("The worker was not needed");
    } finally {
      this.#isDispatching = false;
    }
  }

  #startQueued(): void {
    let running = this.#workers.reduce((sum, worker) => sum + worker.runCount(), 0);
    let isFull = false;
    for (const job of this.#queue) {
      const home = job.disk.sequencer && this.#workers.find((worker) => worker === job.disk.sequencer);
      let worker: PooledWorker | SandboxError | undefined;
      // A relay starts no engine, and the runs ahead of it may be waiting for the very request that it carries.
      if (home && job.spec.kind === "relay") worker = home;
      else if (running >= MAX_RUNS) continue;
      else if (home) worker = this.#hasRoom(home, job.disk) ? home : undefined;
      else if (!isFull) worker = this.#placeFor(job.disk);
      // With no room for another sandbox, a later job may still join its own sandbox's worker.
      isFull ||= !worker && !home;
      if (!worker) continue;
      this.#queue.delete(job);
      if (worker instanceof SandboxError) job.end(worker);
      else worker.start(job);
      running++;
    }
  }

  /** A sandbox stays on one worker while it has live processes, so other sandboxes' runs there must not keep it out. */
  #hasRoom(home: PooledWorker, disk: Disk): boolean {
    return home.runCount(disk) < MAX_RUNS_PER_WORKER;
  }

  #placeFor(disk: Disk): PooledWorker | SandboxError | undefined {
    const canShare = hasJspi();
    // Without JSPI a guest that blocks freezes all below it on the stack, so sandboxes never share a worker. Background
    // processes may never end, so nothing waits for their workers either.
    const workers = this.#workers.filter((worker) => canShare || worker.jobCount === 0 || worker.runCount() > 0);
    const working = workers.filter((worker) => worker.jobCount > 0 && !worker.isResting).length;
    if (working < this.#size()) {
      const free = workers.filter((worker) => worker.jobCount === 0);
      const best = free.find((worker) => worker.replicas.knows(disk.family)) ?? free[0];
      if (best) return best;
      if (this.#workers.length - workers.length >= MAX_HELD_WORKERS) return tooManyHeldWorkers();
      if (workers.length < (settings.workers ?? MAX_RESTING_WORKERS)) return this.#spawn();
    }
    if (!canShare) return undefined;
    const leastBusy = workers.reduce((best, worker) => (worker.jobCount < best.jobCount ? worker : best));
    return leastBusy.runCount() < MAX_RUNS_PER_WORKER ? leastBusy : undefined;
  }
}

export const pool: Pool = /* @__PURE__ */ new Pool();
