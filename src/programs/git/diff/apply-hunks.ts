import type { Task } from "../../../worker/syscalls.ts";
import type { PatchHunk } from "../../diff/patch-parser.ts";
import type { Session } from "../session.ts";

export interface Leniency {
  readonly ignoresSpace: boolean;
  /** A hunk with no context may then apply anywhere, and not only at an end of the file. */
  readonly allowsNoContext: boolean;
}

const squeezed = (line: string): string => line.trimEnd().replace(/\s+/g, " ");

/** Nearest to where the hunk says. Unlike patch(1), git takes no fuzz: every line of context must be there. */
function* locate(
  git: Session,
  file: readonly string[],
  hunk: PatchHunk,
  guess: number,
  leniency: Leniency,
): Task<number> {
  const keyOf = leniency.ignoresSpace ? squeezed : String;
  const old = hunk.lines.filter((line) => line[0] !== "+").map((line) => keyOf(line.slice(1)));
  const mustStart = hunk.start === 0 && !leniency.allowsNoContext;
  const mustEnd = hunk.lines.at(-1)?.[0] !== " " && !leniency.allowsNoContext;
  const last = file.length - old.length;
  const from = Math.max(0, Math.min(guess, last));
  for (let distance = 0; distance <= last; distance++) {
    for (const at of [from + distance, from - distance]) {
      if (at < 0 || at > last || (mustStart && at > 0) || (mustEnd && at < last)) continue;
      const wrong = old.findIndex((line, index) => keyOf(file[at + index] as string) !== line);
      if (wrong < 0) return at;
      yield* git.work(200 * (wrong + 1));
    }
  }
  return -1;
}

/** The patched lines, or the first hunk that fits nowhere. */
export function* applyHunks(
  git: Session,
  lines: string[],
  hunks: readonly PatchHunk[],
  leniency: Leniency,
): Task<string[] | PatchHunk> {
  let file = lines;
  let shift = 0;
  for (const hunk of hunks) {
    const start = yield* locate(git, file, hunk, hunk.start + shift, leniency);
    if (start < 0) return hunk;
    let end = start;
    // Context is taken from the file, whose white space may differ.
    const fresh = hunk.lines.flatMap((line) => {
      if (line[0] === "+") return line.slice(1);
      const kept = file[end++] as string;
      return line[0] === " " ? kept : [];
    });
    file = [...file.slice(0, start), ...fresh, ...file.slice(end)];
    shift += fresh.length - (end - start);
    yield* git.work(10 * file.length);
  }
  return file;
}
