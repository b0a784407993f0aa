import type { Budget } from "../../limits/budget.ts";

/** Time as a run's guests see it. */
export interface Clock {
  /** Since the run started. */
  monotonicMs(): number;
  /** Since 1970. */
  nowMs(): number;
  /** Only a virtual clock can jump. */
  readonly skipTo?: (monotonicMs: number) => void;
}

export function realClock(): Clock {
  const start = performance.now();
  return { monotonicMs: (): number => performance.now() - start, nowMs: Date.now };
}

const FUEL_PER_MS = 1_000_000;

/** Moves with fuel, so that a loop that watches the time ends, and jumps over sleeps. */
export function virtualClock(startMs: number, budget: Budget, settleFuel: () => void): Clock {
  let skipped = 0;
  let floor = 0;
  const monotonicMs = (): number => {
    settleFuel();
    // Rounding must not leave the clock just short of where it jumped to.
    return Math.max(floor, skipped + budget.fuelUsed / FUEL_PER_MS);
  };
  return {
    monotonicMs,
    nowMs: (): number => Math.floor(startMs + monotonicMs()),
    skipTo(target: number): void {
      skipped += Math.max(0, target - monotonicMs());
      floor = Math.max(floor, target);
    },
  };
}
