import type { Clock } from "../../../worker/syscalls.ts";
import { Failure } from "../errno.ts";
import { type Guest, type SystemCalls, systemCall } from "../system-call.ts";

const REALTIME = 0;
const MONOTONIC = 1;
const LAST_CLOCK = 3;

export const NS_PER_MS = 1_000_000;
/** Go's runtime takes a monotonic time of zero for a broken clock. */
const MONOTONIC_START_NS = 1_000_000_000n;

export function toNanoseconds(ms: number): bigint {
  const whole = Math.floor(ms);
  return BigInt(whole) * BigInt(NS_PER_MS) + BigInt(Math.round((ms - whole) * NS_PER_MS));
}

function checkClock(id: number): void {
  if (id > LAST_CLOCK) throw new Failure("EINVAL");
}

/** The two CPU clocks give the time since the run began, as a worker cannot measure its own CPU time. */
export function readClock(clock: Clock, id: number): bigint {
  checkClock(id);
  if (id === REALTIME) return toNanoseconds(clock.nowMs());
  return toNanoseconds(clock.monotonicMs()) + (id === MONOTONIC ? MONOTONIC_START_NS : 0n);
}

function getResolution({ memory }: Guest, id: number, result: number): void {
  checkClock(id);
  memory.record(result, 8).setBigUint64(0, id === REALTIME ? BigInt(NS_PER_MS) : 1000n, true);
}

function getTime({ memory, process }: Guest, id: number, _precision: bigint, result: number): void {
  memory.record(result, 8).setBigUint64(0, readClock(process.clock, id), true);
}

export const clockCalls: SystemCalls = {
  clock_res_get: systemCall("ii", getResolution),
  clock_time_get: systemCall("iIi", getTime),
};
