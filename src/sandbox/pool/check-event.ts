import { LIMIT_REASONS } from "../../protocol/limits.ts";
import type { Exit, KernelEvent, OutputBatch, Usage } from "../../protocol/messages.ts";
import { isBytes } from "../options/arguments.ts";

// A worker runs hostile code, so what it says of a run is checked before a caller sees it. Patches check themselves.

type Progress = Extract<KernelEvent, { type: "progress" }>;

const REASONS = [null, ...LIMIT_REASONS, "abort", "crash"];

function demand(condition: boolean, what: string): void {
  if (!condition) throw new Error(`A worker sent ${what}.`);
}

export function expected<Value>(value: Value | undefined): Value {
  demand(value !== undefined, "an event that it should not have");
  return value as Value;
}

export function checkedUsage({ usage: { durationMs, fuelUsed, peakMemoryBytes } }: Progress): Usage {
  demand([durationMs, fuelUsed, peakMemoryBytes].every(Number.isFinite), "bad figures");
  return { durationMs, fuelUsed, peakMemoryBytes };
}

export function checkedOutput({ bytes, lengths }: OutputBatch, room: number): OutputBatch {
  demand(isBytes(bytes) && bytes.length <= room, "too much output");
  const total = lengths.reduce((sum, length) => sum + (Number.isInteger(length) ? Math.abs(length) : Number.NaN), 0);
  demand(total === bytes.length && lengths.length <= total, "output that does not add up");
  return { bytes, lengths };
}

export function checkedExit({ exitCode, stoppedBy, cause }: Exit): Exit {
  demand(
    REASONS.includes(stoppedBy) && (exitCode === null ? stoppedBy !== null : exitCode === (exitCode & 0xff)),
    "a bad exit",
  );
  return cause === undefined ? { exitCode, stoppedBy } : { exitCode, stoppedBy, cause: String(cause) };
}
