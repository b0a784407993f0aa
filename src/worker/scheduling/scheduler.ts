import type { Post } from "../../protocol/messages.ts";
import type { Job } from "../process/job.ts";
import type { KernelProcess } from "../process/kernel-process.ts";
import type { WorkerHost } from "../worker-host.ts";
import { type Blocking, blockingFor } from "./blocking.ts";
import type { EngineStack } from "./engine-stack.ts";
import { demandHeadroom } from "./headroom.ts";
import type { Wait } from "./task.ts";

const SLICE_MS = 5;
const HEARTBEAT_MS = 250;
/** No timer fires on a blocked thread, so it looks around this often. */
const BLOCKED_NAP_MS = 25;
/** `setTimeout` takes 32 bits. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Thrown where a guest's wait could never end, because the one that it waits for is below it on the stack. */
export class CannotBlock extends Error {
  readonly code: string = "ERR_NOT_PROVIDED";

  constructor() {
    super("This host has no WebAssembly JSPI, which an exchange between two programs that both block needs");
  }
}

/** Decides which process has the thread. Only the job that has it, or is asleep by its own choice, is on the clock. */
export class Scheduler {
  readonly blocking: Blocking;
  readonly engines: EngineStack;
  readonly #host: WorkerHost;
  readonly #post: Post;
  /** The next to have a slice comes first. */
  #jobs: Job[] = [];
  #onThread: Job | undefined;
  #isLooping = false;
  readonly #listeners: ((hasNews: boolean) => void)[] = [];
  #timer: { dueAt: number; id: ReturnType<typeof setTimeout> } | undefined;
  #sliceEndsAt = 0;
  #heartbeatAt = 0;

  constructor(host: WorkerHost, post: Post) {
    this.#host = host;
    this.#post = post;
    this.blocking = blockingFor(host.hasJspi);
    this.engines = this.blocking.engines;
  }

  add(job: Job): void {
    this.#jobs.push(job);
    this.notify();
    if (this.#isLooping) return;
    this.#isLooping = true;
    // A fault here is the kernel's own, and the page ends the worker for it.
    queueMicrotask(() => this.#loop().catch((fault) => this.#post({ type: "fault", message: String(fault) })));
  }

  remove(job: Job): void {
    this.#jobs = this.#jobs.filter((other) => other !== job);
    if (this.#onThread === job) this.#onThread = undefined;
    // A buried job can end while another has unsent changes.
    else this.report();
  }

  /** Lets each waiting process see whether its wait is over. */
  notify(hasNews = true): void {
    for (const listener of this.#listeners.splice(0)) listener(hasNews);
  }

  /** Resolves at the next `notify`, or with false after that long at the latest. */
  news(ms = Number.POSITIVE_INFINITY): Promise<boolean> {
    const dueAt = performance.now() + ms;
    // A timer that is due sooner will do. To set and clear one for each wait would cost a host call a tenth of its time.
    if (ms < LONGEST_TIMER_MS && !(this.#timer && this.#timer.dueAt <= dueAt)) {
      clearTimeout(this.#timer?.id);
      const ring = (): void => {
        this.#timer = undefined;
        this.notify(false);
      };
      this.#timer = { dueAt, id: setTimeout(ring, Math.ceil(ms)) };
    }
    return new Promise((resolve) => this.#listeners.push(resolve));
  }

  /** For an engine to call often. Throws if its process must end. True when it should pause to let others run. */
  checkpoint(process: KernelProcess): boolean {
    process.check();
    if (!process.job.turns.isOver && performance.now() < this.#sliceEndsAt) return false;
    return this.wait(process, undefined);
  }

  /** For an engine. True if it must suspend for this wait, and else the wait is over. */
  wait(process: KernelProcess, wait: Wait | undefined): boolean {
    if (!this.blocking.suspends) this.#block(process, wait);
    return this.blocking.suspends;
  }

  /** Without JSPI: runs other processes on top of this one's engine, until it is its turn again. */
  #block(process: KernelProcess, wait: Wait | undefined): void {
    demandHeadroom();
    process.fiber.wait = wait;
    process.job.running = undefined;
    try {
      // One that was ended while it was buried is in no job's list.
      while (!process.ending) {
        if (performance.now() >= this.#sliceEndsAt) this.#endSlice(0);
        this.engines.sweep();
        const next = this.#pick();
        if (next === process) break;
        if (next) this.#run(next);
        else this.#idleUnder(process);
      }
    } finally {
      process.fiber.wait = undefined;
      if (!process.ending) this.#give(process);
    }
    process.check();
  }

  /** Sends what the job that has the thread has written so far. */
  report(): void {
    this.#onThread?.report();
  }

  /** Trusted work that cannot pause: warns the page, so that the silence is not taken for a hang. */
  goQuiet<Result>(quietMs: number, work: () => Result): Result {
    this.report();
    this.#post({ type: "alive", quietMs });
    try {
      return work();
    } finally {
      this.#post({ type: "alive", quietMs: 0 });
    }
  }

  async #loop(): Promise<void> {
    this.#sliceEndsAt = performance.now() + SLICE_MS;
    while (this.#jobs.length > 0) {
      const next = this.#pick();
      const busy = next && this.#run(next);
      if (busy) await busy;
      if (next) next.job.running = undefined;
      if (next && performance.now() < this.#sliceEndsAt) continue;
      const job = this.#onThread;
      this.#leave();
      const hasNews = !next && (await this.news(this.#sleepMs()));
      // With no other job to blame, the gap is this one's, or a lone run would outlast its deadline by all its gaps.
      if (next && this.#jobs.length === 1 && next.fiber.wait?.on !== "asset") job?.budget.startTimer();
      // Also keeps browsers from stretching each nested timer to 4 ms. News has come in a task of its own already.
      if (!hasNews) await this.#host.nextTask();
      job?.budget.pauseTimer();
      this.#beginSlice();
    }
    this.#isLooping = false;
  }

  #pick(): KernelProcess | undefined {
    for (const job of this.#jobs) {
      const next = job.turns.next(job.isAhead || job.cells?.isPaused === true);
      if (next) return next;
    }
    return undefined;
  }

  #run(process: KernelProcess): Promise<void> | undefined {
    this.#give(process);
    const busy = process.fiber.step();
    if (!busy) process.job.running = undefined;
    return busy;
  }

  #give(process: KernelProcess): void {
    const { job } = process;
    if (job !== this.#onThread) this.#leave();
    this.#onThread = job;
    job.takeThread(process);
  }

  #leave(): void {
    this.report();
    this.#onThread?.budget.pauseTimer();
    this.#onThread = undefined;
  }

  #sleepMs(): number {
    if (!this.blocking.suspends) for (const job of this.#jobs) job.noteRest();
    return Math.min(...this.#jobs.map(({ turns }) => turns.sleepMs));
  }

  #beginSlice(): void {
    const now = performance.now();
    this.#sliceEndsAt = now + SLICE_MS;
    this.#jobs.push(...this.#jobs.splice(0, 1));
    if (now < this.#heartbeatAt) return;
    this.#heartbeatAt = now + HEARTBEAT_MS;
    this.#post({ type: "alive", quietMs: 0 });
  }

  #endSlice(napMs: number): void {
    this.#leave();
    this.#host.receive(napMs);
    this.#beginSlice();
  }

  /** Nothing can run on top of this engine. */
  #idleUnder({ job, fiber }: KernelProcess): void {
    const waitsOn = (on: Wait["on"]): boolean => job.processes.some((process) => process.fiber.wait?.on === on);
    const isOutsideAwaited = waitsOn("input") || waitsOn("asset") || waitsOn("network");
    // A server that blocks in a run of its own, and has been connected to.
    const isAwaited = (other: KernelProcess): boolean =>
      other.job === job || (other.job.replica === job.replica && !job.isOpenEnded && fiber.wait?.on === undefined);
    const canEndByItself = job.turns.hasTimer || job.isAhead || isOutsideAwaited;
    if (!canEndByItself && this.engines.buried.some((other) => other.isReady && isAwaited(other)))
      throw new CannotBlock();
    this.#endSlice(Math.min(this.#sleepMs(), BLOCKED_NAP_MS));
  }
}
