import type { Command, Sandbox } from "sandglass";
import { ALL_LIMITS } from "../protocol/limits.ts";
import { badUsage, type Call, type Flags } from "./command.ts";
import { displayFiles } from "./display-files.ts";
import { saveArtifacts } from "./host-files.ts";
import { DETERMINISTIC_FLAG, JSON_FLAG } from "./options.ts";
import { print, screenFilter, toJson, warn } from "./print.ts";

export const FOREGROUND_FLAGS: Flags = {
  ...DETERMINISTIC_FLAG,
  cwd: { value: "PATH", help: "Where it starts (/workspace)" },
  out: { value: "FOLDER", short: "o", help: "Save its displays, and the files that it writes in /workspace" },
  ...JSON_FLAG,
};

const TIMED_OUT = 124;
const STOPPED = 137;

/** One word is a shell line, and several are an argv. */
export function commandOf(words: readonly string[]): Command {
  if (words.length === 0) throw badUsage("There is nothing to run.", "Put a command after --.");
  return words.length === 1 ? (words[0] as string) : words;
}

/** Opens this process's own input only once the guest reads. */
const stdin: AsyncIterable<Uint8Array> = { [Symbol.asyncIterator]: () => process.stdin[Symbol.asyncIterator]() };

/** Runs the command on this process's streams, and gives the exit code. */
export async function runInForeground(box: Sandbox, command: Command, call: Call): Promise<number> {
  const { signal } = call;
  const running = box.run(command, { stdin, signal, cwd: call.text("cwd"), deterministic: call.has("deterministic") });
  const filters = { stdout: screenFilter(false), stderr: screenFilter(false) };
  if (!call.has("json")) {
    for await (const { stream, bytes, text } of running)
      process[stream].write(process[stream].isTTY ? filters[stream](text) : bytes);
  }
  const result = await running;
  const { exitCode, stoppedBy, artifacts, displays } = result;
  const folder = call.text("out");
  if (folder !== undefined)
    await saveArtifacts({ ...artifacts, ...displayFiles(displays, Object.keys(artifacts)) }, folder);
  else if (displays.length > 0 && !call.has("json"))
    warn(`it made ${displays.length === 1 ? "a display" : "displays"}, which --out FOLDER would save`);
  if (call.has("json")) print(toJson({ ...result, artifacts: Object.keys(artifacts) }));
  else if (stoppedBy && stoppedBy !== "abort") {
    const limits = Object.values(ALL_LIMITS).filter(({ reason }) => reason === stoppedBy);
    const flag = limits.map((limit) => `--${limit.flag}`).join(" or ");
    if (result.cause) warn(result.cause);
    warn(`${exitCode === null ? "stopped" : "held back"} by ${stoppedBy}${flag ? ` (see ${flag})` : ""}`);
  }
  return exitCode ?? (stoppedBy === "timeout" ? TIMED_OUT : STOPPED);
}
