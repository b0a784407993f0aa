import { monotonicMs } from "../core/clock.ts";
import { loopTimes } from "../core/event-loop.ts";

type Utilization = { idle: number; active: number; utilization: number };

export function eventLoopUtilization(first?: Utilization, second?: Utilization): Utilization {
  const { startMs, idleMs } = loopTimes;
  if (startMs < 0) return { idle: 0, active: 0, utilization: 0 };
  const now = { idle: idleMs, active: monotonicMs() - startMs - idleMs };
  const [end, start] = first && second ? [first, second] : [now, first];
  const idle = end.idle - (start?.idle ?? 0);
  const active = end.active - (start?.active ?? 0);
  return { idle, active, utilization: active / (idle + active) };
}

/** A process starts from an image, so the steps of starting take no time. */
export const nodeTiming = {
  name: "node",
  entryType: "node",
  startTime: 0,
  get duration(): number {
    return monotonicMs();
  },
  nodeStart: 0,
  v8Start: 0,
  environment: 0,
  bootstrapComplete: 0,
  get loopStart(): number {
    return loopTimes.startMs;
  },
  loopExit: -1,
  get idleTime(): number {
    return loopTimes.idleMs;
  },
};
