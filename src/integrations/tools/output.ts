import type { Run, RunResult } from "sandglass";
import { clip } from "../clip.ts";
import type { RunOutput, ToolContext } from "./types.ts";

/** Passes the output on as it comes, up to the cap. */
export async function follow(run: Run, { onOutput }: ToolContext, cap: number): Promise<RunResult> {
  if (!onOutput) return run;
  let room = cap;
  try {
    for await (const { stream, text } of run) {
      onOutput({ stream, text: text.slice(0, room) });
      room -= text.length;
      if (room <= 0) break;
    }
  } catch (error) {
    await run.stop();
    throw error;
  }
  return run;
}

/** The two streams share the cap, and a flood on one leaves the other its half. */
export function outputOf({ stdout, stderr, exitCode, stoppedBy }: RunResult, cap: number): RunOutput {
  const share = (other: string): number => Math.max(cap / 2, cap - other.length);
  return { stdout: clip(stdout, share(stderr)), stderr: clip(stderr, share(stdout)), exitCode, stoppedBy };
}

/** As many of the first items as fit, each as `show` makes it. The rest are never looked at. */
export function fitting<Item, Shown>(items: readonly Item[], cap: number, show: (item: Item) => Shown): Shown[] {
  const shown: Shown[] = [];
  let room = cap;
  for (const item of items) {
    const next = show(item);
    room -= JSON.stringify(next).length + 1;
    if (room < 0) break;
    shown.push(next);
  }
  return shown;
}

/** Nothing for a binary file. */
export function asText(bytes: Uint8Array): string | undefined {
  try {
    return bytes.includes(0) ? undefined : new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
