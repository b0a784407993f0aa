import type { Process, Task } from "../../worker/syscalls.ts";
import { Pattern } from "./pattern.ts";

// The patterns of a .gitignore file, which git and rg both read.

export interface IgnoreRule {
  readonly text: string;
  /** Such as ".gitignore:3". */
  readonly source: string;
  readonly isNegated: boolean;
  readonly needsFolder: boolean;
  /** One for each name in the path. `undefined` stands for any number of names. */
  readonly steps: readonly (Pattern | undefined)[];
}

export function parseRule(line: string, source: string, ignoreCase = false): IgnoreRule[] {
  let end = line.length - Number(line.endsWith("\r"));
  while (line[end - 1] === " " && line[end - 2] !== "\\") end--;
  const text = line.slice(0, end);
  const body = text.replace(/^!|\/$/g, "");
  if (!body || text.startsWith("#")) return [];
  const names = body.includes("/")
    ? body
        .replace(/^\//, "")
        .replace(/(^|\/)\*\*$/, "$1*/**")
        .split("/")
    : ["**", body === "**" ? "*" : body];
  const steps = names.map((name) => (name === "**" ? undefined : new Pattern(name, { ignoreCase })));
  return [{ text, source, isNegated: text.startsWith("!"), needsFolder: text.endsWith("/"), steps }];
}

export function* ruleMatches({ steps }: IgnoreRule, names: readonly string[], process: Process): Task<boolean> {
  let places = [0];
  for (const [at, step] of steps.entries()) {
    const next: number[] = [];
    if (!step) for (let place = places[0] as number; place <= names.length; place++) next.push(place);
    else
      for (const place of places) {
        const isPossible = at === steps.length - 1 ? place === names.length - 1 : place < names.length;
        if (isPossible && (yield* step.matches(names[place] as string, process))) next.push(place + 1);
      }
    if (process.spend(100 + 10 * names.length)) yield;
    if (next.length === 0) return false;
    places = next;
  }
  return places.includes(names.length);
}
