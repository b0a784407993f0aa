import type { Job } from "../process/job.ts";
import type { KernelProcess } from "../process/kernel-process.ts";
import type { EngineStack } from "./engine-stack.ts";
import { isOffTheClock } from "./task.ts";

/** A turn is measured in fuel, not time, so that a deterministic run's processes always interleave in one way. */
const TURN_UNITS = 4_000_000;
const FOREVER = Number.POSITIVE_INFINITY;
/** A sleep is billed a nap at a time, and no nap for more than its length, so a frozen process is billed for one. */
const MAX_BILLED_NAP_MS = 250;
/** With `countSleep: false`. A longer one is most likely a wait that nothing will end, as in a deadlock. */
const MAX_FREE_SLEEP_MS = 3_600_000;

interface Sleep {
  readonly since: number;
  /** Until the first timer of any process. */
  readonly longestMs: number;
  readonly isBilled: boolean;
}

/** Which of a job's processes runs next, and the job's time when none can. */
export class Turns {
  /** True while the job can do nothing but wait. */
  isBlocked = false;
  readonly #job: Job;
  readonly #engines: EngineStack;
  #holder: KernelProcess | undefined;
  #endsAtFuel = 0;
  #sleep: Sleep | undefined;

  constructor(job: Job, engines: EngineStack) {
    this.#job = job;
    this.#engines = engines;
  }

  get isOver(): boolean {
    return this.#job.budget.fuelUsed >= this.#endsAtFuel && this.#job.processes.length > 1;
  }

  /** How long the job sleeps if nothing happens, as of the last `next` that found nobody. */
  get sleepMs(): number {
    const sleep = this.#sleep;
    if (!sleep) return 0;
    return sleep.isBilled
      ? Math.min(sleep.longestMs, this.#job.budget.remainingMs, MAX_BILLED_NAP_MS)
      : sleep.longestMs;
  }

  get hasTimer(): boolean {
    return this.#firstTimer() !== FOREVER;
  }

  endTurn(): void {
    this.#endsAtFuel = 0;
  }

  /** With `isHeld`, only a process that must end may run. */
  next(isHeld: boolean): KernelProcess | undefined {
    const { budget, clock, processes } = this.#job;
    this.#billSleep();
    let found = isHeld ? processes.find((process) => process.mustEnd && this.#canRun(process)) : this.#find();
    const isLoading = this.#holder?.fiber.wait?.on === "asset";
    if (!found && !isHeld && clock.skipTo && !isLoading) {
      if (this.hasTimer) clock.skipTo(this.#firstTimer());
      else this.isBlocked = true;
      found = this.#find();
    }
    this.isBlocked = !found && !isHeld && !isLoading;
    if (found) return found;
    budget.pauseTimer();
    // A terminal echoes keys while its reader is still waiting for the line's end.
    if (this.#job.tty) this.#job.reportEcho();
    // Waiting for one's own engine to leave the stack is the job's own doing.
    const isOwnEngine = this.#engines.top?.job === this.#job;
    const isExcused = (process: KernelProcess): boolean =>
      process.fiber.wait?.on === "turn" || this.#isStuck(process) ? !isOwnEngine : isOffTheClock(process.fiber.wait);
    const longestMs = isHeld || clock.skipTo ? FOREVER : this.#firstTimer() - clock.monotonicMs();
    const isFreeSleep = !this.#job.page.audience.countsSleep && longestMs <= MAX_FREE_SLEEP_MS;
    this.#sleep = { since: performance.now(), longestMs, isBilled: !isFreeSleep && !processes.some(isExcused) };
    return undefined;
  }

  /** True if it could go on, but for an engine on top of it. */
  #isStuck(process: KernelProcess): boolean {
    return this.#engines.isBuried(process) && process.isReady;
  }

  #canRun(process: KernelProcess): boolean {
    return !this.#engines.isBuried(process) && process.isReady;
  }

  #find(): KernelProcess | undefined {
    const { budget, clock, processes } = this.#job;
    const holder = this.#holder;
    const at = holder ? processes.indexOf(holder) : -1;
    if (holder && at >= 0) {
      const { wait } = holder.fiber;
      // Whether an asset has to load depends on earlier runs, so that must not pass the turn on.
      if (clock.skipTo && wait?.on === "asset" && !budget.isOver) return this.#canRun(holder) ? holder : undefined;
      // A lone process is paused by real time, which must not start it a new turn.
      if (!wait && !this.isOver && this.#canRun(holder)) return holder;
    }
    for (let step = 1; step <= processes.length; step++) {
      const process = processes[(at + step) % processes.length] as KernelProcess;
      if (!this.#canRun(process)) continue;
      this.#holder = process;
      this.#endsAtFuel = budget.fuelUsed + TURN_UNITS;
      return process;
    }
    return undefined;
  }

  #firstTimer(): number {
    let first = FOREVER;
    for (const process of this.#job.processes) {
      const { wait } = process.fiber;
      if (wait?.until !== undefined && !this.#isStuck(process)) first = Math.min(first, wait.until);
    }
    return first;
  }

  #billSleep(): void {
    const sleep = this.#sleep;
    if (sleep?.isBilled) this.#job.budget.addTime(Math.max(0, Math.min(performance.now() - sleep.since, this.sleepMs)));
    this.#sleep = undefined;
  }
}
