import type { OutputChunk, StartOptions } from "../api/types.ts";
import { checkOptions, checkPort, invalid } from "../options/arguments.ts";

/** The caller's pattern runs on the page, over a guest's text, so it never gets more than this at once. */
const LONGEST_LINE = 4096;

/** A port, a pattern for a line, or nothing to wait for. */
export function checkReady(ready: StartOptions["ready"]): number | RegExp | undefined {
  if (ready === undefined) return undefined;
  const { log, port } = checkOptions("ready", ready as { log?: RegExp; port?: number }, ["log", "port"]);
  if (log === undefined) return checkPort(port, "ready.port");
  if (port !== undefined) throw invalid("ready", "either { port } or { log }", ready);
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
