import { demandHeadroom } from "./headroom.ts";
import type { Job } from "./job.ts";
import type { Post } from "./protocol.ts";
import type { Wait } from "./task.ts";
import type { WorkerHost } from "./worker-host.ts";

const SLICE_MS = 5;
const HEARTBEAT_MS = 250;
/** A wait at least this long is worth telling the pool about. */
const REST_MS = 100;
/** `setTimeout` takes 32 bits. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Thrown where a guest must wait in the middle of a call, on a host that cannot. */
export class CannotBlock extends Error {
  readonly code: string = "ERR_NOT_PROVIDED";

  constructor(wait: Wait) {
    const need = {
      input: "a synchronous read of live input",
      asset: "loading this part of the runtime",
      sleep: "this call",
    };
    super(`This browser has no WebAssembly JSPI, which ${need[wait.on ?? "sleep"]} needs`);
  }
}

const catchingUp = (job: Job): Wait => ({ ready: (): boolean => !job.isAhead });

/** Decides which job has the thread. Only the job that has it, or is asleep by its own choice, is on the clock. */
export class Scheduler {
  readonly #host: WorkerHost;
  readonly #post: Post;
  readonly #sleepers = new Set<() => void>();
  #waiting = 0;
  #turns = 0;
  #sliceEndsAt = 0;
  #heartbeatAt = 0;

  constructor(host: WorkerHost, post: Post) {
    this.#host = host;
    this.#post = post;
  }

  /** Lets each sleeping job see whether its wait is over. */
  notify(): void {
    for (const wake of [...this.#sleepers]) wake();
  }

  /** Gives the job the thread. Throws if it must end. */
  resume(job: Job): void {
    this.#turns++;
    job.replica.now = job.clock.nowMs;
    job.budget.startTimer();
    this.#sliceEndsAt = performance.now() + SLICE_MS;
    job.budget.check();
  }

  /** For a running job to call often. Throws if it must end. True when it should `wait` to let others run. */
  checkpoint(job: Job): boolean {
    job.budget.check();
    const now = performance.now();
    if (now < this.#sliceEndsAt) return false;
    if (now >= this.#heartbeatAt) {
      this.#heartbeatAt = now + HEARTBEAT_MS;
      this.#post({ type: "alive", quietMs: 0 });
    }
    if (this.#host.blocking === "suspend") return true;
    demandHeadroom();
    job.report();
    this.#host.receive(0);
    if (job.isAhead && this.#host.blocking === "atomics") this.block(job, catchingUp(job));
    this.resume(job);
    return false;
  }

  /** Gives up the thread until the wait is over, or for one turn if there is none. */
  async wait(job: Job, wait?: Wait): Promise<void> {
    this.#waiting++;
    for (const ms of this.#naps(job, wait)) await this.#nap(ms);
    if (job.isAhead) for (const ms of this.#naps(job, catchingUp(job))) await this.#nap(ms);
    const [readyAt, turns, wasAlone] = [performance.now(), this.#turns, this.#waiting === 1];
    // Also keeps browsers from stretching each nested timer to 4 ms.
    await this.#host.nextTask();
    this.#waiting--;
    // With no other job to blame, the gap is this one's, or a lone run would outlast its deadline by all its gaps.
    if (wasAlone && turns === this.#turns && !wait?.on) job.budget.addSleep(performance.now() - readyAt);
    this.resume(job);
  }

  /** The same, without JSPI: no other job on this worker runs meanwhile. */
  block(job: Job, wait: Wait): void {
    const isSkipped = job.clock.skipTo && wait.until !== undefined;
    if (this.#host.blocking === "none" && !isSkipped && !wait.ready()) throw new CannotBlock(wait);
    for (const ms of this.#naps(job, wait)) this.#host.receive(ms);
    this.resume(job);
  }

  /** Trusted work that cannot pause: warns the page, so that the silence is not taken for a hang. */
  goQuiet<Result>(job: Job, quietMs: number, work: () => Result): Result {
    job.report();
    this.#post({ type: "alive", quietMs });
    try {
      return work();
    } finally {
      this.#post({ type: "alive", quietMs: 0 });
    }
  }

  /** How long to sleep, again and again, until the wait or the run is over. News may cut each sleep short. */
  *#naps(job: Job, wait: Wait | undefined): Generator<number, void, void> {
    const { budget, clock } = job;
    job.report();
    budget.pauseTimer();
    if (!wait) return;
    if (clock.skipTo && wait.until !== undefined) {
      if (!wait.ready()) clock.skipTo(wait.until);
      return;
    }
    const longestMs = wait.until === undefined ? Number.POSITIVE_INFINITY : wait.until - clock.monotonicMs();
    const rests = this.#host.blocking !== "suspend" && wait.on !== "asset" && longestMs >= REST_MS && !job.isAhead;
    const endsAt = performance.now() + Math.min(longestMs, wait.on ? Number.POSITIVE_INFINITY : budget.remainingMs);
    const startedAt = performance.now();
    job.blocked = true;
    if (rests) this.#post({ type: "resting", run: job.id, resting: true });
    while (!budget.stoppedBy && !wait.ready() && performance.now() < endsAt) {
      yield Math.min(endsAt - performance.now(), LONGEST_TIMER_MS);
    }
    if (rests) this.#post({ type: "resting", run: job.id, resting: false });
    job.blocked = false;
    if (wait.on) return;
    const sleptMs = Math.max(0, Math.min(performance.now() - startedAt, longestMs));
    budget.addSleep(performance.now() >= endsAt && longestMs >= budget.remainingMs ? budget.remainingMs : sleptMs);
  }

  #nap(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#sleepers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, Math.ceil(ms));
      this.#sleepers.add(wake);
    });
  }
}
