import { InodeFile, type OpenFile, type Task, waitForFiles } from "../../../worker/syscalls.ts";
import { errnoOf, Failure } from "../errno.ts";
import { cleared } from "../guest-memory.ts";
import { Right } from "../rights.ts";
import { ENTRY_UNITS, type Guest, type SystemCalls, systemCall } from "../system-call.ts";
import { NS_PER_MS, readClock } from "./clocks.ts";

const SUBSCRIPTION_BYTES = 48;
const EVENT_BYTES = 32;
/** Enough to ask two things of every descriptor, and to set as many timers. */
const MAX_SUBSCRIPTIONS = 4096;

const CLOCK = 0;
const READ = 1;
const WRITE = 2;
const ABSOLUTE = 1;

/** With neither `dueAt` nor `reading`, it has happened already. */
interface Subscription {
  readonly userData: bigint;
  readonly type: number;
  readonly errno?: number;
  /** On the run's monotonic clock, in ms. */
  readonly dueAt?: number;
  readonly reading?: OpenFile;
}

function dueTime({ process }: Guest, record: DataView, nowMs: number): number {
  const flags = record.getUint16(40, true);
  if (flags > ABSOLUTE) throw new Failure("EINVAL");
  const now = readClock(process.clock, record.getUint32(16, true));
  const delayMs = Number(record.getBigUint64(24, true) - (flags === ABSOLUTE ? now : 0n)) / NS_PER_MS;
  return (flags === ABSOLUTE ? process.clock.monotonicMs() : nowMs) + delayMs;
}

function readSubscription(guest: Guest, address: number, nowMs: number): Subscription {
  const record = guest.memory.record(address, SUBSCRIPTION_BYTES);
  const [userData, type] = [record.getBigUint64(0, true), record.getUint8(8)];
  if (type > WRITE) throw new Failure("EINVAL");
  try {
    if (type === CLOCK) return { userData, type, dueAt: dueTime(guest, record, nowMs) };
    const { file } = guest.descriptors.get(record.getUint32(16, true), type === READ ? Right.read : Right.write);
    return type === READ ? { userData, type, reading: file } : { userData, type };
  } catch (error) {
    return { userData, type, errno: errnoOf(error) };
  }
}

function writeEvent(event: DataView, { userData, type, errno = 0, reading }: Subscription): void {
  event.setBigUint64(0, userData, true);
  event.setUint16(8, errno, true);
  event.setUint8(10, type);
  if (type === CLOCK || errno !== 0) return;
  // A stream does not say how much it has, or has room for.
  const bytes = reading instanceof InodeFile ? Math.max(0, reading.stat().size - reading.offset) : 1;
  event.setBigUint64(16, BigInt(bytes), true);
}

function* poll(guest: Guest, listAt: number, eventsAt: number, count: number, resultAt: number): Task<void> {
  const { process, memory } = guest;
  const { clock } = process;
  if (count === 0 || count > MAX_SUBSCRIPTIONS) throw new Failure("EINVAL");
  const result = memory.record(resultAt, 4);
  memory.record(eventsAt, count * EVENT_BYTES);
  process.charge(count * ENTRY_UNITS);
  const startMs = clock.monotonicMs();
  const subscriptions = Array.from({ length: count }, (_, index) =>
    readSubscription(guest, listAt + index * SUBSCRIPTION_BYTES, startMs),
  );
  const happened = (): Subscription[] => {
    const nowMs = clock.monotonicMs();
    return subscriptions.filter(({ dueAt = nowMs, reading }) => reading?.readable() ?? dueAt <= nowMs);
  };
  const timers = subscriptions.flatMap(({ dueAt }) => dueAt ?? []);
  const until = timers.length > 0 ? Math.min(...timers) : undefined;
  const files = subscriptions.flatMap(({ reading }) => reading ?? []);
  let events = happened();
  for (; events.length === 0; events = happened()) yield waitForFiles(files, [], until);
  for (const [index, event] of events.entries()) {
    writeEvent(cleared(memory.record(eventsAt + index * EVENT_BYTES, EVENT_BYTES)), event);
  }
  result.setUint32(0, events.length, true);
}

export const pollCalls: SystemCalls = { poll_oneoff: systemCall("iiii", poll) };
