import { SIGNAL_NAMES } from "../../worker/syscalls.ts";

/** Reads `9`, `kill` or `SIGKILL`. */
export function signalNumber(text: string): number | undefined {
  if (/^\d+$/.test(text)) return Number(text) <= SIGNAL_NAMES.length ? Number(text) : undefined;
  return SIGNAL_NAMES.indexOf(text.toUpperCase().replace(/^SIG/, "")) + 1 || undefined;
}
