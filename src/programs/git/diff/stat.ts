import type { Task } from "../../../worker/syscalls.ts";
import { plural } from "../arguments.ts";
import type { Repository } from "../repository.ts";
import { spellMode } from "../store/formats.ts";
import type { Pair } from "./pairs.ts";
import { type Comparison, comparePair, type PatchStyle } from "./patch.ts";

export interface Tally {
  readonly name: string;
  readonly added: number;
  readonly removed: number;
  readonly sizes: Comparison["sizes"];
  readonly isUnmerged: boolean;
}

/** A rename is given as "shared/{old => new}/shared". */
function nameOfPair(repo: Repository, { path, oldPath }: Pair): string {
  if (path === oldPath) return repo.quote(path);
  if (repo.quote(path) !== path || repo.quote(oldPath) !== oldPath)
    return `${repo.quote(oldPath)} => ${repo.quote(path)}`;
  let [head, tail] = [0, 0];
  for (let at = 0; path[at] === oldPath[at]; at++) if (path[at] === "/") head = at + 1;
  const most = Math.min(path.length, oldPath.length) - Math.max(0, head - 1);
  for (let at = 1; at <= most && path.at(-at) === oldPath.at(-at); at++) if (path.at(-at) === "/") tail = at;
  const middle = [oldPath, path].map((name) => name.slice(head, name.length - tail)).join(" => ");
  return head + tail > 0 ? `${path.slice(0, head)}{${middle}}${path.slice(path.length - tail)}` : middle;
}

export function* tallyPair(repo: Repository, pair: Pair, style: PatchStyle): Task<Tally> {
  const { changes, sizes } = yield* repo.git.scoped(comparePair(repo, pair, style));
  const count = (side: 0 | 1): number => changes.reduce((sum, change) => sum + change[side][1] - change[side][0], 0);
  const isSame = pair.before?.id === pair.after?.id;
  return {
    name: nameOfPair(repo, pair),
    added: count(1),
    removed: count(0),
    sizes: sizes && isSame ? [0, 0] : sizes,
    isUnmerged: pair.status === "U",
  };
}

export function spellTotals(tallies: readonly Tally[]): string {
  const [added = 0, removed = 0] = (["added", "removed"] as const).map((key) =>
    tallies.reduce((sum, tally) => sum + tally[key], 0),
  );
  const files = tallies.filter(({ isUnmerged }) => !isUnmerged).length;
  const parts = [` ${plural(files, "file")} changed`];
  if (files && (added || !removed)) parts.push(`${plural(added, "insertion")}(+)`);
  if (files && (removed || !added)) parts.push(`${plural(removed, "deletion")}(-)`);
  return parts.join(", ");
}

/** The lines of `--stat`, laid out for so many columns. */
export function spellBars(tallies: readonly Tally[], columns: number): string[] {
  const widest = (measure: (tally: Tally) => number): number =>
    tallies.reduce((most, tally) => Math.max(most, measure(tally)), 0);
  const spellSizes = ({ sizes }: Tally): string => (sizes?.some(Boolean) ? ` ${sizes[0]} -> ${sizes[1]} bytes` : "");
  const largest = widest(({ added, removed }) => added + removed);
  const digits = Math.max(
    String(largest).length,
    widest(({ sizes }) => (sizes ? 3 : 0)),
  );
  const room = Math.max(columns - digits - 6, 16);
  let [nameWidth, barWidth] = [
    widest(({ name }) => name.length),
    Math.max(
      largest,
      widest((tally) => spellSizes(tally).length - 1),
    ),
  ];
  if (nameWidth + barWidth > room) {
    barWidth = Math.min(barWidth, Math.max(6, Math.floor((columns * 3) / 8) - digits - 6));
    if (nameWidth > room - barWidth) nameWidth = room - barWidth;
    else barWidth = room - nameWidth;
  }
  const scale = (count: number): number =>
    count === 0 || barWidth > largest ? count : 1 + Math.floor((count * (barWidth - 1)) / largest);
  return tallies.map((tally) => {
    const { name, added, removed } = tally;
    const label = ` ${(name.length > nameWidth ? `...${name.slice(3 - nameWidth).replace(/^[^/]*\//, "/")}` : name).padEnd(nameWidth)} | `;
    if (tally.isUnmerged) return `${label}Unmerged`;
    if (tally.sizes) return label + "Bin".padStart(digits) + spellSizes(tally);
    const total = Math.max(scale(added + removed), added && removed ? 2 : 0);
    const pluses = added < removed ? scale(added) : total - scale(removed);
    return `${label}${String(added + removed).padStart(digits)} ${"+".repeat(pluses)}${"-".repeat(total - pluses)}`.trimEnd();
  });
}

/** The lines of `--summary` for one file. */
export function spellSummary(repo: Repository, pair: Pair): string[] {
  const { before, after } = pair;
  const [name, entry] = [nameOfPair(repo, pair), before ?? after];
  if (!before || !after) return entry ? [` ${after ? "create" : "delete"} mode ${spellMode(entry.mode)} ${name}`] : [];
  const modes =
    before.mode === after.mode ? [] : [` mode change ${spellMode(before.mode)} => ${spellMode(after.mode)}`];
  return pair.status === "R"
    ? [` rename ${name} (${pair.similarity}%)`, ...modes]
    : modes.map((line) => `${line} ${name}`);
}
