import { attempt, ErrnoError } from "../../../fs/errno.ts";
import { type OpenFile, type Process, roomIn, type Task, waitForFiles } from "../../../worker/syscalls.ts";
import { Variable } from "../engine/layout.ts";
import type { GuestMemory } from "../engine/memory.ts";
import { readTm, TM_IS_SUMMER, writeTm } from "./calendar.ts";
import type { CallContext, Calls } from "./context.ts";
import { Errno } from "./errno.ts";

/** Two microseconds: a step that no rounding to whole microseconds can lose. */
const TICK_MS = 1 / 512;
const NEVER = Number.POSITIVE_INFINITY;
/** A century. `scheduler.py` sleeps for longer when no thread can go on. */
const ENDLESS_MS = 100 * 365 * 86_400_000;
const Poll = { readable: 1, writable: 4, invalid: 32 } as const;
const MAX_POLLED = 4096;
const RANDOM_SLICE_BYTES = 65_536;
const UNITS_PER_RANDOM_BYTE = 10;

/** The timers of `alarm` and `setitimer`. The guest's libc keeps them, and raises the signal when a call gives EINTR. */
export class Alarms {
  readonly #process: Process;
  readonly #memory: GuestMemory;

  constructor(process: Process, memory: GuestMemory) {
    this.#process = process;
    this.#memory = memory;
  }

  get next(): number {
    const dueAt = this.#memory.struct(Variable.alarms, 24);
    return Math.min(...[0, 8, 16].map((offset) => dueAt.getFloat64(offset, true) || NEVER));
  }

  /** The result of a call that an alarm or a signal may have cut short. */
  outcome(): number {
    const { signals } = this.#process;
    return signals.pending.size > 0 || (this.next !== NEVER && this.#process.clock.monotonicMs() >= this.next)
      ? -Errno.EINTR
      : 0;
  }

  *checkpoint(): Task<number> {
    yield;
    return this.outcome();
  }
}

/** Clocks, waiting and chance: all that `deterministic` replaces. */
export function timeCalls({ process, memory, mappings, zone, draws }: CallContext, alarms: Alarms): Calls {
  const { clock, fillRandom } = process;
  let waitedMs = 0;
  let lastNowMs = 0;

  /** Our clock has whole milliseconds. Programs count on Linux's finer one, to tell two moments apart or divide by a span. */
  function distinctNowMs(): number {
    const now = clock.nowMs();
    const next = lastNowMs + TICK_MS;
    lastNowMs = Math.floor(lastNowMs) === now ? Math.min(next, now + 1 - TICK_MS) : now;
    return lastNowMs;
  }

  function* waitUntil(deadline: number, readers: OpenFile[] = [], writers: OpenFile[] = []): Task<void> {
    const start = clock.monotonicMs();
    const until = Math.min(deadline, alarms.next);
    const wait = waitForFiles(readers, writers, until === NEVER ? undefined : until);
    const ready = (): boolean => process.signals.pending.size > 0 || wait.ready();
    mappings.synchronize();
    while (!ready() && clock.monotonicMs() < until) yield { ...wait, ready };
    mappings.synchronize();
    waitedMs += clock.monotonicMs() - start;
  }

  return {
    monotonicMs: (): number => clock.monotonicMs(),
    nowMs: (): number => clock.nowMs(),
    clock(id: number, into: number): void {
      // Real time, monotonic time, and then processor time for the process and for the thread.
      if (id < 0 || id > 3) throw new ErrnoError("EINVAL");
      const ms = id === 0 ? distinctNowMs() : clock.monotonicMs() - (id === 1 ? 0 : waitedMs);
      const nanoseconds = BigInt(Math.floor(ms)) * 1_000_000n + BigInt(Math.round((ms - Math.floor(ms)) * 1e6));
      memory.struct(into, 8).setBigInt64(0, nanoseconds, true);
    },
    *sleep(ms: number): Task<number> {
      yield* waitUntil(ms < ENDLESS_MS ? clock.monotonicMs() + ms : NEVER);
      return alarms.outcome();
    },
    *poll(address: number, count: number, timeoutMs: number): Task<number> {
      if (count < 0 || count > MAX_POLLED) throw new ErrnoError("EINVAL");
      process.charge(count * 100);
      const entries = Array.from({ length: count }, (_, index) => memory.struct(address + index * 8, 8));
      const watched = entries.filter((entry) => entry.getInt32(0, true) >= 0);
      const check = (entry: DataView): boolean => {
        const file = attempt(() => process.files.get(entry.getInt32(0, true)));
        const wanted = entry.getInt16(4, true);
        const readable = wanted & Poll.readable && file?.readable() ? Poll.readable : 0;
        const writable = file && roomIn(file) > 0 ? wanted & Poll.writable : 0;
        entry.setInt16(6, file ? readable | writable : Poll.invalid, true);
        return entry.getInt16(6, true) !== 0;
      };
      const wanting = (event: number): OpenFile[] =>
        watched
          .filter((entry) => entry.getInt16(4, true) & event)
          .map((entry) => process.files.get(entry.getInt32(0, true)));
      for (const entry of entries) entry.setInt16(6, 0, true);
      if (!watched.some(check)) {
        const deadline = timeoutMs < 0 ? NEVER : clock.monotonicMs() + timeoutMs;
        yield* waitUntil(deadline, wanting(Poll.readable), wanting(Poll.writable));
      }
      return watched.filter(check).length || alarms.outcome();
    },
    *random(address: number, length: number): Task<number> {
      const bytes = memory.slice(address, length);
      draws.count++;
      for (let at = 0; at < length; at += RANDOM_SLICE_BYTES) {
        const slice = bytes.subarray(at, at + RANDOM_SLICE_BYTES);
        process.charge(slice.length * UNITS_PER_RANDOM_BYTE);
        fillRandom(slice);
        yield;
      }
      return 0;
    },
    splitTime(seconds: bigint, address: number, isLocal: number): void {
      writeTm(memory, address, seconds, isLocal ? zone.periodAt(Number(seconds)) : undefined);
    },
    joinTime(address: number, isLocal: number): bigint {
      const shown = readTm(memory, address);
      if (shown === undefined) return -1n;
      const stated = memory.word(address + TM_IS_SUMMER);
      const seconds = isLocal ? zone.instantOf(Number(shown), stated < 0 ? undefined : stated > 0) : undefined;
      const instant = seconds === undefined ? shown : BigInt(seconds);
      writeTm(memory, address, instant, seconds === undefined ? undefined : zone.periodAt(seconds));
      return instant;
    },
  };
}
