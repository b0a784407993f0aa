import type { RunResult } from "sandglass";

const STOPS: Readonly<Record<NonNullable<RunResult["stoppedBy"]>, string>> = {
  timeout: "Stopped: it ran out of time",
  fuel: "Stopped: it ran out of fuel",
  memory: "It ran out of memory",
  disk: "It filled its disk",
  output: "Stopped: it printed too much",
  stack: "It overflowed its stack",
  processes: "It started too many processes",
  abort: "Stopped",
  crash: "It crashed",
};

export function describeResult({ stoppedBy, exitCode, durationMs, peakMemoryBytes }: RunResult): string {
  const ending = stoppedBy ? STOPS[stoppedBy] : exitCode === 0 ? "Finished" : `Failed with exit code ${exitCode}`;
  return `${ending} · ${Math.round(durationMs)} ms · ${(peakMemoryBytes / 2 ** 20).toFixed(1)} MiB`;
}
