import { checkOptions, invalid, unsupported } from "../arguments.ts";
import type { OutputChunk, StartOptions } from "../types.ts";

/** The caller's pattern runs on the page, over a guest's text, so it never gets more than this at once. */
const LONGEST_LINE = 4096;

export function checkReady(ready: StartOptions["ready"]): RegExp | undefined {
  if (ready === undefined) return undefined;
  if (Object.hasOwn(ready ?? {}, "port"))
    throw unsupported("This version has no servers to wait for.", "Pass ready: { log }.");
  const { log } = checkOptions("ready", ready, ["log"]);
  if (Object.prototype.toString.call(log) !== "[object RegExp]") throw invalid("ready.log", "a RegExp", log);
  return new RegExp(log.source, log.flags.replace(/[gy]/g, ""));
}

/** Gives a function that tells whether a chunk ends or continues a line that matches. */
export function lineMatcher(pattern: RegExp): (chunk: OutputChunk) => boolean {
  const unfinished = { stdout: "", stderr: "" };
  return ({ stream, text }): boolean => {
    const lines = (unfinished[stream] + text).split(/\r?\n/);
    unfinished[stream] = (lines.at(-1) as string).slice(-LONGEST_LINE);
    if (lines.at(-1) === "") lines.pop();
    return lines.some(
      (line) =>
        pattern.test(line.slice(0, LONGEST_LINE)) ||
        (line.length > LONGEST_LINE && pattern.test(line.slice(-LONGEST_LINE))),
    );
  };
}
