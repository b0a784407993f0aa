import type { Limits, RunResult } from "sandglass";

const short = (value: number): string => String(Number(value.toPrecision(3)));

function scaled(value: number, step: number, units: readonly string[]): string {
  let [amount, power] = [value, 0];
  for (; amount >= 999.5 && power < units.length - 1; power++) amount /= step;
  return `${short(amount)}${units[power]}`;
}

export const formatBytes = (bytes: number): string => scaled(bytes, 1024, [" B", " KiB", " MiB", " GiB"]);
export const formatFuel = (fuel: number): string => scaled(fuel, 1000, ["", "k", "M", "G", "T"]);
export const formatTime = (ms: number): string => scaled(Math.round(ms), 1000, [" ms", " s"]);
export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export type Ending = Pick<RunResult, "stoppedBy" | "exitCode" | "durationMs" | "cause">;
export type RunLimits = Limits & Required<Pick<Limits, "timeoutMs" | "memoryBytes" | "maxOutputBytes">>;

/** How a run ended, in a sentence for someone who has not read the manual. */
export function describeEnding({ stoppedBy, exitCode, durationMs, cause }: Ending, limits: RunLimits): string {
  if (!stoppedBy) {
    return exitCode === 0 ? `Finished in ${formatTime(durationMs)}.` : `Failed with exit code ${exitCode}.`;
  }
  const sentences: Partial<Record<typeof stoppedBy, string>> = {
    timeout: `Stopped: the program ran for longer than its time limit of ${formatTime(limits.timeoutMs)}.`,
    fuel: `Stopped: the program used up its ${formatFuel(limits.fuel ?? 0)} units of fuel.`,
    output: `Stopped: the program printed more than its limit of ${formatBytes(limits.maxOutputBytes)}.`,
    memory: `The program needed more memory than its limit of ${formatBytes(limits.memoryBytes)}.`,
    disk: "The program filled its disk.",
    stack: "The program's calls went too deep. Look for a recursion that never ends.",
    processes: "The program started too many processes.",
    abort: "Stopped.",
    crash: `The program crashed its runtime${cause ? ` (${cause})` : ""}. Try running it again.`,
  };
  return sentences[stoppedBy] ?? `The program reached its limit of ${stoppedBy}.`;
}
