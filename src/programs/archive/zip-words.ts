import type { Task } from "../../worker/syscalls.ts";
import type { Tool } from "../kit/tool.ts";
import { Pattern } from "../pattern/pattern.ts";

/** Takes out the words that follow a flag such as `-x`, which in zip and unzip go on up to the next flag. */
export function takeList(args: string[], ...flags: string[]): string[] {
  const taken: string[] = [];
  for (let at = 0; at < args.length; ) {
    if (!flags.includes(args[at] as string)) at++;
    else
      for (args.splice(at, 1); args[at] !== undefined && !args[at]?.startsWith("-"); )
        taken.push(...args.splice(at, 1));
  }
  return taken;
}

/** The first of these patterns that matches. In them `*` matches a slash too. */
export function* firstMatch(tool: Tool, patterns: readonly string[], name: string): Task<string | undefined> {
  for (const pattern of patterns)
    if (yield* new Pattern(pattern.replace(/^(\.\/)+/, "")).matches(name, tool.process)) return pattern;
  return undefined;
}
