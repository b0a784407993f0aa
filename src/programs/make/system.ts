import { attempt } from "../../fs/errno.ts";
import type { Task } from "../../worker/syscalls.ts";
import { namesIn, statOrNothing } from "../coreutils/files/walk.ts";
import { Reader } from "../kit/reader.ts";
import { starting } from "../kit/run.ts";
import type { Tool } from "../kit/tool.ts";
import { Pattern } from "../pattern/pattern.ts";

export const isGlob = (word: string): boolean => /[*?[]/.test(word);

function* pathsFor(tool: Tool, glob: string): Task<string[]> {
  let prefixes = [""];
  for (const step of glob.split(/(?<=\/)/)) {
    const name = step.replace(/\/$/, "");
    const pattern = isGlob(name) && new Pattern(name);
    const longer: string[] = [];
    for (const prefix of prefixes) {
      if (!pattern) longer.push(prefix + step);
      for (const each of pattern ? (attempt(() => namesIn(tool, prefix || ".")) ?? []) : []) {
        const isVisible = !each.startsWith(".") || name.startsWith(".");
        if (isVisible && pattern && (yield* pattern.matches(each, tool.process)))
          longer.push(prefix + each + step.slice(name.length));
      }
      tool.ensureRoom(200 * longer.length);
      if (tool.spend(3000)) yield* tool.pause();
    }
    prefixes = longer;
  }
  return prefixes.filter((path) => statOrNothing(tool, path, false));
}

/** The files that each glob matches, in order of name. */
export function* wildcard(tool: Tool, globs: readonly string[]): Task<string[]> {
  let found: string[] = [];
  for (const glob of globs) found = found.concat(yield* pathsFor(tool, glob));
  return found;
}

/** A command's exit code, and its output with spaces for its line ends, but for those at the end. */
export function* captureShell(tool: Tool, argv: readonly string[]): Task<{ code: number; text: string }> {
  const { process } = tool;
  const { files } = process;
  yield* tool.flush();
  const [readFd, writeFd] = files.pipe();
  const descriptors = files.descriptors().set(1, files.get(writeFd));
  descriptors.delete(readFd);
  descriptors.delete(writeFd);
  const child = starting(argv[0] as string, () => process.spawn({ argv, descriptors }));
  files.close(writeFd);
  const output = yield* new Reader(tool, files.get(readFd), "the shell's output").allText();
  files.close(readFd);
  const { code } = yield* process.join(child);
  const lines = output.split(/\r?\n/);
  return { code, text: lines.slice(0, lines.findLastIndex(Boolean) + 1).join(" ") };
}
