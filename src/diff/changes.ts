/** How the search pays for its work and lets other work go on. */
export interface Pace<Pause> {
  /** Takes about a unit for each nanosecond of work. True when a pause is due. */
  spend(units: number): boolean;
  pause(): Generator<Pause, void, void>;
}

/** Lines `start` up to `end`, counted from 0. */
export type Span = readonly [start: number, end: number];

/** What was taken from the old file, and what stands there in the new one. */
export type Change = readonly [Span, Span];

const STEP_UNITS = 10;
const NOWHERE = 2 ** 31 - 1;

/** Finds a shortest edit by Myers's method in linear space: a search from each end, until the two meet. */
class Search<Pause> {
  readonly #pace: Pace<Pause>;
  readonly #old: Int32Array;
  readonly #new: Int32Array;
  /** How far each search has got in the old file, on each diagonal. */
  readonly #forward: Int32Array;
  readonly #backward: Int32Array;

  constructor(pace: Pace<Pause>, oldLines: Int32Array, newLines: Int32Array) {
    this.#pace = pace;
    this.#old = oldLines;
    this.#new = newLines;
    this.#forward = new Int32Array(oldLines.length + newLines.length + 3);
    this.#backward = this.#forward.slice();
  }

  /** Calls `mark` with each line that is not common to both files. */
  *run(mark: (side: number, line: number) => void): Generator<Pause, void, void> {
    const pending = [[0, this.#old.length, 0, this.#new.length]];
    for (let box = pending.pop(); box; box = pending.pop()) {
      let [left = 0, right = 0, top = 0, bottom = 0] = box;
      this.#pace.spend(100 + right - left);
      for (; left < right && top < bottom && this.#old[left] === this.#new[top]; top++) left++;
      for (; left < right && top < bottom && this.#old[right - 1] === this.#new[bottom - 1]; bottom--) right--;
      if (left < right && top < bottom) {
        const [x, y] = yield* this.#middle(left, right, top, bottom);
        pending.push([left, x, top, y], [x, right, y, bottom]);
        continue;
      }
      while (left < right) mark(0, left++);
      while (top < bottom) mark(1, top++);
    }
  }

  /** A diagonal is x - y, plus an offset that keeps it from being negative. */
  *#middle(left: number, right: number, top: number, bottom: number): Generator<Pause, [x: number, y: number], void> {
    const [oldLines, newLines, forward, backward] = [this.#old, this.#new, this.#forward, this.#backward];
    const offset = newLines.length + 1;
    const [lowest, highest] = [left - bottom + offset, right - top + offset];
    const ahead = { low: left - top + offset, high: left - top + offset };
    const behind = { low: right - bottom + offset, high: right - bottom + offset };
    const isOdd = (ahead.low - behind.low) % 2 !== 0;
    forward[ahead.low] = left;
    backward[behind.low] = right;
    const widen = (range: typeof ahead, reach: Int32Array, none: number): void => {
      if (range.low > lowest) reach[--range.low - 1] = none;
      else range.low++;
      if (range.high < highest) reach[++range.high + 1] = none;
      else range.high--;
    };
    const advance = (): number | undefined => {
      widen(ahead, forward, -1);
      for (let diagonal = ahead.high; diagonal >= ahead.low; diagonal -= 2) {
        const from = Math.max((forward[diagonal - 1] as number) + 1, forward[diagonal + 1] as number);
        let x = from;
        for (let y = x - diagonal + offset; x < right && y < bottom && oldLines[x] === newLines[y]; y++) x++;
        forward[diagonal] = x;
        this.#pace.spend(STEP_UNITS + x - from);
        if (isOdd && diagonal >= behind.low && diagonal <= behind.high && (backward[diagonal] as number) <= x)
          return diagonal;
      }
      widen(behind, backward, NOWHERE);
      for (let diagonal = behind.high; diagonal >= behind.low; diagonal -= 2) {
        const from = Math.min(backward[diagonal - 1] as number, (backward[diagonal + 1] as number) - 1);
        let x = from;
        for (let y = x - diagonal + offset; x > left && y > top && oldLines[x - 1] === newLines[y - 1]; y--) x--;
        backward[diagonal] = x;
        this.#pace.spend(STEP_UNITS + from - x);
        if (!isOdd && diagonal >= ahead.low && diagonal <= ahead.high && x <= (forward[diagonal] as number))
          return diagonal;
      }
      return undefined;
    };
    for (;;) {
      const diagonal = advance();
      if (this.#pace.spend(0)) yield* this.#pace.pause();
      if (diagonal === undefined) continue;
      const x = (isOdd ? forward : backward)[diagonal] as number;
      return [x, x - diagonal + offset];
    }
  }
}

/**
 * Where a run of changed lines could as well sit higher or lower, this joins it to its neighbours if it can, and puts
 * it as low as possible, unless it can sit opposite a change in the other file. GNU's diff makes the same choice.
 */
function slideRuns(lines: Int32Array, changed: Uint8Array, opposite: Uint8Array): void {
  // For each count of unchanged lines, whether the other file has a change after that many.
  const isOpposed = new Uint8Array(lines.length + 1);
  let kept = 0;
  for (const flag of opposite) {
    if (flag) isOpposed[kept] = 1;
    else kept++;
  }
  kept = 0;
  for (let end = 0; end < lines.length; end++, kept++) {
    if (!changed[end]) continue;
    let [start, length, best] = [end, 0, -1];
    while (changed[end]) end++;
    const slideUp = (): void => {
      changed[--start] = 1;
      changed[--end] = 0;
      kept--;
    };
    while (length !== end - start) {
      length = end - start;
      while (start > 0 && lines[start - 1] === lines[end - 1]) for (slideUp(); changed[start - 1]; ) start--;
      best = isOpposed[kept] ? end : -1;
      while (end < lines.length && lines[start] === lines[end]) {
        changed[start++] = 0;
        for (changed[end] = 1; changed[end]; ) end++;
        if (isOpposed[++kept]) best = end;
      }
    }
    while (best >= 0 && end > best) slideUp();
  }
}

/** Lines are given as numbers, equal for lines that count as equal. A change may slide `margin` lines into the common ends. */
export function* findChanges<Pause>(
  pace: Pace<Pause>,
  oldLines: Int32Array,
  newLines: Int32Array,
  margin: number,
): Generator<Pause, Change[], void> {
  let [head, tail] = [0, 0];
  const shorter = Math.min(oldLines.length, newLines.length);
  while (head < shorter && oldLines[head] === newLines[head]) head++;
  head = Math.max(0, head - margin);
  while (tail < shorter - head && oldLines.at(-1 - tail) === newLines.at(-1 - tail)) tail++;
  tail = Math.max(0, tail - margin);
  const files = [oldLines, newLines].map((lines) => lines.subarray(head, lines.length - tail)) as [
    Int32Array,
    Int32Array,
  ];
  // A line that the other file lacks is changed for certain, and the search is quicker without it.
  const sides = files.map((lines, side) => {
    const isInOther = new Uint8Array(oldLines.length + newLines.length);
    for (const line of files[1 - side] as Int32Array) isInOther[line] = 1;
    const changed = new Uint8Array(lines.length).map((_, at) => 1 - (isInOther[lines[at] as number] as number));
    const places = lines.map((_, at) => at).filter((at) => !changed[at]);
    return { changed, places, shared: places.map((at) => lines[at] as number) };
  });
  const [before, after] = sides as [(typeof sides)[number], (typeof sides)[number]];
  yield* pace.pause();
  yield* new Search(pace, before.shared, after.shared).run((side, line) => {
    const { changed, places } = side === 0 ? before : after;
    changed[places[line] as number] = 1;
  });
  slideRuns(files[0], before.changed, after.changed);
  slideRuns(files[1], after.changed, before.changed);
  const changes: Change[] = [];
  for (let x = 0, y = 0; x < files[0].length || y < files[1].length; x++, y++) {
    const [left, top] = [x, y];
    while (before.changed[x]) x++;
    while (after.changed[y]) y++;
    if (x > left || y > top)
      changes.push([
        [head + left, head + x],
        [head + top, head + y],
      ]);
  }
  return changes;
}
