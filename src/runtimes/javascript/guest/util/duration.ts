import { outOfRange } from "../core/errors.ts";
import { validateNumber } from "./validate.ts";

export function checkDuration(ms: unknown, name: string): number {
  validateNumber(ms, name);
  if (ms < 0 || !Number.isFinite(ms)) throw outOfRange(name, "a non-negative finite number", ms);
  if (ms < 2 ** 31) return ms;
  const warning = `${ms} does not fit into a 32-bit signed integer.\nTimer duration was truncated to ${2 ** 31 - 1}.`;
  process.emitWarning(warning, "TimeoutOverflowWarning");
  return 2 ** 31 - 1;
}
