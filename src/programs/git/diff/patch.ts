import type { Change } from "../../../diff/changes.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { decode, encode } from "../../kit/text.ts";
import type { Repository } from "../repository.ts";
import { NO_ID, spellMode } from "../store/formats.ts";
import { contentOfEntry } from "../work/work-tree.ts";
import { printLiteral } from "./binary.ts";
import { alignChanges, diffLines, isBinary, linesOf } from "./lines.ts";
import type { Pair } from "./pairs.ts";

export interface PatchStyle {
  readonly context: number;
  readonly prefixes: [string, string];
  readonly isText: boolean;
  readonly showsBinary: boolean;
  readonly hasFullIds: boolean;
  /** Set if some differences in white space do not count. */
  readonly keyOf: ((line: string) => string) | undefined;
}

export interface Comparison {
  readonly before: readonly string[];
  readonly after: readonly string[];
  readonly changes: readonly Change[];
  /** Set for binary files, whose lines are not compared. */
  readonly sizes?: readonly [number, number];
}

export type Print = (line: string) => Task<void>;

export function* comparePair(repo: Repository, pair: Pair, { isText, keyOf }: PatchStyle): Task<Comparison> {
  const [old, fresh] = [yield* contentOfEntry(repo, pair.before), yield* contentOfEntry(repo, pair.after)];
  if (!isText && (isBinary(old) || isBinary(fresh)))
    return { before: [], after: [], changes: [], sizes: [old.length, fresh.length] };
  const [before, after] = [yield* linesOf(repo.git, old), yield* linesOf(repo.git, fresh)];
  return {
    before,
    after,
    changes: yield* alignChanges(repo.git, yield* diffLines(repo.git, before, after, keyOf), before, after),
  };
}

const spellRange = (start: number, end: number): string =>
  end - start === 1 ? `${end}` : `${start + Number(end > start)},${end - start}`;

function* printHunks({ before, after, changes }: Comparison, context: number, print: Print): Task<void> {
  function* printLines(sign: string, lines: readonly string[], start: number, end: number): Task<void> {
    for (const line of lines.slice(start, end)) {
      yield* print(sign + line.replace(/\n$/, ""));
      if (!line.endsWith("\n")) yield* print("\\ No newline at end of file");
    }
  }
  let [heading, searched] = ["", 0];
  for (let first = 0, last = 0; first < changes.length; first = ++last) {
    while ((changes[last + 1]?.[0][0] ?? Infinity) - (changes[last] as Change)[0][1] <= 2 * context) last++;
    const [[[oldStart], [newStart]], [[, oldEnd], [, newEnd]]] = [changes[first] as Change, changes[last] as Change];
    const [lead, trail] = [Math.min(context, oldStart), Math.min(context, before.length - oldEnd)];
    const found = before.slice(searched, oldStart - lead).findLast((line) => /^[A-Za-z_$]/.test(line));
    searched = oldStart - lead;
    if (found)
      heading = ` ${decode(encode(found).subarray(0, 80))
        .replace(/[\udc80-\udcff]+$/u, "")
        .trimEnd()}`;
    yield* print(
      `@@ -${spellRange(oldStart - lead, oldEnd + trail)} +${spellRange(newStart - lead, newEnd + trail)} @@${heading}`,
    );
    let at = newStart - lead;
    for (const [old, fresh] of changes.slice(first, last + 1)) {
      yield* printLines(" ", after, at, fresh[0]);
      yield* printLines("-", before, ...old);
      yield* printLines("+", after, ...fresh);
      at = fresh[1];
    }
    yield* printLines(" ", after, at, newEnd + trail);
  }
}

export function* printPatch(repo: Repository, pair: Pair, style: PatchStyle, print: Print): Task<void> {
  const { path, oldPath, before, after, status } = pair;
  if (status === "U") return yield* print(`* Unmerged path ${path}`);
  if (status === "T") {
    yield* printPatch(repo, { ...pair, after: undefined, status: "D" }, style, print);
    return yield* printPatch(repo, { ...pair, before: undefined, status: "A" }, style, print);
  }
  const [oldName, newName] = [repo.quote(style.prefixes[0] + oldPath), repo.quote(style.prefixes[1] + path)];
  const [oldMode, newMode] = [before, after].map((entry) => entry && spellMode(entry.mode));
  const head = [`diff --git ${oldName} ${newName}`];
  if (!before || !after) head.push(before ? `deleted file mode ${oldMode}` : `new file mode ${newMode}`);
  else if (oldMode !== newMode) head.push(`old mode ${oldMode}`, `new mode ${newMode}`);
  if (status === "R")
    head.push(
      `similarity index ${pair.similarity}%`,
      `rename from ${repo.quote(oldPath)}`,
      `rename to ${repo.quote(path)}`,
    );
  const comparison = before?.id === after?.id ? undefined : yield* comparePair(repo, pair, style);
  if (head.length === 1 && !comparison?.sizes && !comparison?.changes.length) return;
  const showsBytes = style.showsBinary && comparison?.sizes !== undefined;
  if (comparison) {
    const [oldId, newId] = [before, after].map(({ id } = { id: NO_ID, mode: 0 }) =>
      showsBytes || style.hasFullIds ? id : repo.short(id),
    );
    const labels = [before ? oldName : "/dev/null", after ? newName : "/dev/null"];
    const [oldLabel, newLabel] = labels.map((label) => (label.includes(" ") ? `${label}\t` : label));
    head.push(`index ${oldId}..${newId}${oldMode === newMode ? ` ${newMode}` : ""}`);
    if (showsBytes) head.push("GIT binary patch");
    else if (comparison.sizes) head.push(`Binary files ${labels.join(" and ")} differ`);
    else if (comparison.changes.length > 0) head.push(`--- ${oldLabel}`, `+++ ${newLabel}`);
  }
  for (const line of head) yield* print(line);
  for (const entry of showsBytes ? [after, before] : [])
    yield* printLiteral(repo.git, yield* contentOfEntry(repo, entry), print);
  if (comparison) yield* printHunks(comparison, style.context, print);
}
