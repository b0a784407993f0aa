import { ERRAND_ID } from "../../protocol/messages.ts";
import type { OpenFile } from "../files/open-file.ts";
import { PipeEnd } from "../files/pipe.ts";
import type { KernelProcess } from "../process/kernel-process.ts";
import { Signal } from "../process/signals.ts";
import { StackGauge } from "./stack-gauge.ts";
import type { Task, Wait } from "./task.ts";

/** Each may use a few megabytes of the thread's stack. */
const MAX_NESTED = 24;

function descendsFrom(process: KernelProcess, ancestor: KernelProcess): boolean {
  for (let parent = process.parent; parent; parent = parent.parent) if (parent === ancestor) return true;
  return false;
}

const isWatched = (process: KernelProcess | undefined): boolean =>
  !!process && (process.isWatched || isWatched(process.parent));

/** The processes whose output can reach this one's standard input. */
function upstreamOf(process: KernelProcess): Set<KernelProcess> {
  const found = new Set([process]);
  for (const { files, job } of found) {
    const input = files.find(0);
    if (!(input instanceof PipeEnd)) continue;
    for (const other of job.processes) if (other.files.holds(input.pipe.writer)) found.add(other);
  }
  return found;
}

/**
 * Without JSPI an engine cannot leave the thread's stack in the middle of a call, so other processes run on top of it.
 * One that enters an engine there buries it until that call returns. This decides when that is worth the risk.
 */
export class EngineStack {
  readonly #stack: KernelProcess[] = [];
  readonly #gauge = new StackGauge();
  readonly #entered = new WeakSet<KernelProcess>();

  get top(): KernelProcess | undefined {
    return this.#stack.at(-1);
  }

  get buried(): KernelProcess[] {
    return this.#stack.slice(0, -1);
  }

  isBuried(process: KernelProcess): boolean {
    return this.#stack.length > 1 && process !== this.top && this.#stack.includes(process);
  }

  roomFor(process: KernelProcess, depth: number, wantedBytes: number): number {
    const isAlone = this.#stack.every((other) => other === process);
    return this.#gauge.room(depth, wantedBytes, isAlone);
  }

  /** True if a process that reads from this pipe cannot run until the stack is lower. */
  holdsUp(reader: OpenFile, processes: readonly KernelProcess[]): boolean {
    if (!this.top) return false;
    return processes.some((process) => {
      const isHeldUp = this.isBuried(process) || process.fiber.wait?.on === "turn";
      return isHeldUp && process.files.holds(reader);
    });
  }

  *enter<Result>(process: KernelProcess, call: () => Result): Task<Result> {
    const turn: Wait = { ready: (): boolean => this.#mayEnter(process), on: "turn" };
    // Whether a parent is really blocked shows only once its child waits here, and their pipes may grow.
    if (this.top && !this.#entered.has(process)) yield turn;
    else if (!turn.ready()) yield turn;
    this.#entered.add(process);
    this.#stack.push(process);
    try {
      return call();
    } finally {
      this.#stack.pop();
    }
  }

  /** Ends the buried processes that must end, which unwind later, and the children that outstay a time limit. */
  sweep(): void {
    for (const process of this.buried) {
      if (process.ending) continue;
      if (process.mustEnd) process.abandon();
      else if (process.job.clock.monotonicMs() >= (process.childDeadline ?? Number.NaN)) {
        for (const other of this.#stack) if (descendsFrom(other, process)) other.signal(Signal.KILL);
      }
    }
  }

  #mayEnter(process: KernelProcess): boolean {
    if (this.#stack.length >= MAX_NESTED) return false;
    // An engine that starts on top of another must return before that one goes on. One turn of an event loop soon
    // does, so it may always start.
    if (this.#entered.has(process)) return true;
    // A reader that starts first can take a stream piece by piece, if it has an event loop.
    const isAhead = (other: KernelProcess): boolean =>
      other.pid > process.pid &&
      (!other.fiber.hasStarted ||
        other.fiber.wait?.on === "asset" ||
        (other.fiber.wait?.on === "turn" && this.#mayStart(other)));
    return this.#mayStart(process) && !process.job.processes.some(isAhead);
  }

  #mayStart(process: KernelProcess): boolean {
    const { top } = this;
    // An errand waits for no process, and the engine below may be waiting for it.
    if (!top || process.job.id === ERRAND_ID) return true;
    const { wait } = top.fiber;
    // Another run soon ends by itself, unless it has no time limit or waits for a person.
    if (top.job !== process.job) return top.job.isOpenEnded || wait?.on === "input";
    // A parent that only sleeps or computes may be about to write to the child, or to kill it.
    if (descendsFrom(process, top) && (top.isReady || (wait?.on === "clock" && !isWatched(process)))) return false;
    // A reader that is still starting up may yet leave the stack.
    if (top.isReady && upstreamOf(top).has(process)) return false;
    const upstream = upstreamOf(process);
    return !this.#stack.some((engine) => upstream.has(engine) && !descendsFrom(process, engine));
  }
}
