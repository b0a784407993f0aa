import type { Task } from "../../../worker/syscalls.ts";
import type { Repository } from "../repository.ts";
import type { Pair } from "./pairs.ts";
import { comparePair, type PatchStyle } from "./patch.ts";

const CONFLICT_MARKER = /^(<{7}|={7}|>{7}|\|{7})(\s|$)/;

/** What git finds wrong with a new line by default. */
export function whiteSpaceErrors(line: string): string[] {
  const text = line.replace(/\n$/, "");
  const indent = /^[ \t]*/.exec(text)?.[0] ?? "";
  return [
    ...(/[ \t\r]/.test(text.at(-1) ?? "") ? ["trailing whitespace"] : []),
    ...(indent.includes(" \t") && indent.length < text.length ? ["space before tab in indent"] : []),
  ];
}

const blanksAtEnd = (lines: readonly string[]): number => lines.length - 1 - lines.findLastIndex((line) => line.trim());

function* checkPair(repo: Repository, pair: Pair, style: PatchStyle): Task<boolean> {
  const { before, after, changes } = yield* comparePair(repo, pair, style);
  let isClean = true;
  function report(index: number, problem: string): Task<void> {
    isClean = false;
    return repo.git.say(`${pair.path}:${index + 1}: ${problem}`);
  }
  for (const [, [start, end]] of changes) {
    for (let at = start; at < end; at++) {
      const line = after[at] as string;
      const errors = whiteSpaceErrors(line);
      if (CONFLICT_MARKER.test(line)) yield* report(at, "leftover conflict marker");
      if (errors.length > 0) yield* report(at, `${errors.join(", ")}.\n+${line.replace(/\n$/, "")}`);
    }
  }
  const blanks = blanksAtEnd(after);
  if (blanks > blanksAtEnd(before)) yield* report(after.length - blanks, "new blank line at EOF.");
  return isClean;
}

/** `git diff --check`. True if it finds nothing. */
export function* checkWhiteSpace(repo: Repository, pairs: readonly Pair[], style: PatchStyle): Task<boolean> {
  let isClean = true;
  for (const pair of pairs) isClean = (yield* repo.git.scoped(checkPair(repo, pair, style))) && isClean;
  return isClean;
}
