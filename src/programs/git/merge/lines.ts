import type { Change } from "../../../diff/changes.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { diffLines } from "../diff/lines.ts";
import type { Session } from "../session.ts";

export interface MergeStyle {
  readonly ours: string;
  readonly theirs: string;
  /** The side that wins where the two conflict. */
  readonly favours?: string | undefined;
}

/** Lines that are settled, or the two sides of a conflict. `isShared` lines are the same in both files. */
type Region = { lines: string[]; isShared: boolean } | { ours: string[]; theirs: string[] };

/** Conflicts with no more than so many lines between them are shown as one. */
const NEAR_LINES = 3;

/** Leaves out of a conflict the lines on which the two sides agree. */
function* narrow(git: Session, ours: string[], theirs: string[]): Task<Region[]> {
  const regions: Region[] = [];
  let at = 0;
  for (const [left, right] of yield* diffLines(git, ours, theirs)) {
    regions.push(
      { lines: ours.slice(at, left[0]), isShared: true },
      { ours: ours.slice(...left), theirs: theirs.slice(...right) },
    );
    at = left[1];
  }
  return [...regions, { lines: ours.slice(at), isShared: true }];
}

function* findRegions(git: Session, base: string[], ours: string[], theirs: string[]): Task<Region[]> {
  const sides = [
    { lines: ours, changes: (yield* diffLines(git, base, ours)).reverse(), shift: 0 },
    { lines: theirs, changes: (yield* diffLines(git, base, theirs)).reverse(), shift: 0 },
  ];
  const nextStart = (side: (typeof sides)[number]): number => side.changes.at(-1)?.[0][0] ?? Infinity;
  const regions: Region[] = [];
  for (let at = 0; ; ) {
    const start = Math.min(...sides.map(nextStart));
    regions.push({ lines: base.slice(at, start), isShared: true });
    if (start === Infinity) return regions;
    const [starts, touched] = [sides.map(({ shift }) => start + shift), new Set<unknown>()];
    at = start;
    // Changes that overlap or touch are taken together.
    for (
      let side = sides.find((each) => nextStart(each) <= at);
      side;
      side = sides.find((each) => nextStart(each) <= at)
    ) {
      const [old, fresh] = side.changes.pop() as Change;
      at = Math.max(at, old[1]);
      side.shift = fresh[1] - old[1];
      touched.add(side);
      yield* git.work(500);
    }
    const [left = [], right = []] = sides.map(({ lines, shift }, side) => lines.slice(starts[side], at + shift));
    if (touched.size === 1) regions.push({ lines: touched.has(sides[0]) ? left : right, isShared: false });
    else for (const region of yield* narrow(git, left, right)) regions.push(region);
  }
}

function joinNearConflicts(regions: readonly Region[]): Region[] {
  const joined: Region[] = [];
  for (const region of regions) {
    const [earlier, between] = [joined.at(-2), joined.at(-1)];
    const gap = between && "lines" in between && between.isShared ? between : undefined;
    if (gap && "lines" in region && region.isShared) for (const line of region.lines) gap.lines.push(line);
    else if (gap && gap.lines.length <= NEAR_LINES && "ours" in region && earlier && "ours" in earlier) {
      for (const side of ["ours", "theirs"] as const)
        for (const line of [...gap.lines, ...region[side]]) earlier[side].push(line);
      joined.pop();
    } else joined.push(region);
  }
  return joined;
}

/** A three-way merge of texts, with markers around what conflicts. */
export function* mergeLines(
  git: Session,
  base: string[],
  ours: string[],
  theirs: string[],
  style: MergeStyle,
): Task<[text: string, isClean: boolean]> {
  const newline = ours[0]?.endsWith("\r\n") && theirs[0]?.endsWith("\r\n") ? "\r\n" : "\n";
  const block = (lines: string[]): string => lines.join("") + (lines.at(-1)?.endsWith("\n") === false ? newline : "");
  let isClean = true;
  const pieces = joinNearConflicts(yield* findRegions(git, base, ours, theirs)).map((region) => {
    if ("lines" in region) return region.lines.join("");
    if (style.favours) return (style.favours === "ours" ? region.ours : region.theirs).join("");
    isClean = false;
    return `<<<<<<< ${style.ours}${newline}${block(region.ours)}=======${newline}${block(region.theirs)}>>>>>>> ${style.theirs}${newline}`;
  });
  return [pieces.join(""), isClean];
}
