import type { Word } from "../syntax/ast.ts";

/** Text, or a choice whose texts are made one at a time. */
type Segment = string | (() => Iterable<string>);

/** Braces that nest deeper are plain text. */
const MAX_DEPTH = 64;

function sequenceOf(text: string): (() => Iterable<string>) | undefined {
  const [, first, last, from, to, by = "1"] =
    /^(?:([-+]?\d{1,18})\.\.([-+]?\d{1,18})|([a-zA-Z])\.\.([a-zA-Z]))(?:\.\.[-+]?(\d{1,18}))?$/.exec(text) ?? [];
  const ends = first && last ? [first, last] : from && to ? [from.charCodeAt(0), to.charCodeAt(0)] : undefined;
  if (!ends) return undefined;
  const [start, end] = ends.map(BigInt) as [bigint, bigint];
  const step = (BigInt(by) || 1n) * (start <= end ? 1n : -1n);
  const width = ends.some((each) => /^-?0\d/.test(`${each}`)) ? Math.max(...ends.map((each) => `${each}`.length)) : 0;
  return function* (): Iterable<string> {
    for (let value = start; step > 0n ? value <= end : value >= end; value += step) {
      if (from) yield String.fromCharCode(Number(value)).replace(/[^a-z]/i, "\\$&");
      else yield value < 0n ? `-${String(-value).padStart(width - 1, "0")}` : String(value).padStart(width, "0");
    }
  };
}

/** Counts through the segments as an odometer does, so that their number does not deepen the stack. */
function* product(segments: readonly Segment[]): Iterable<string> {
  const open = (segment: Segment): Iterator<string> =>
    (typeof segment === "string" ? [segment] : segment())[Symbol.iterator]();
  const stack = [{ prefix: "", texts: open(segments[0] ?? "") }];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const { done, value } = top.texts.next();
    const next = segments[stack.length];
    if (done) stack.pop();
    else if (next === undefined) yield top.prefix + value;
    else stack.push({ prefix: top.prefix + value, texts: open(next) });
  }
}

/** The source of each word that braces make of this one, or undefined if they make no others. */
export function expandBraces({ raw, braces = [] }: Word): Iterable<string> | undefined {
  /** For each `{` that is closed, the positions of its commas and of its `}`. */
  const groups = new Map<number, number[]>();
  const open: number[][] = [];
  for (const at of braces) {
    if (raw[at] === "{") open.push([at]);
    else open.at(-1)?.push(at);
    const marks = raw[at] === "}" ? open.pop() : undefined;
    if (marks) groups.set(marks[0] as number, marks);
  }
  const segmentsOf = (start: number, end: number, depth: number): Segment[] => {
    const segments: Segment[] = [];
    let done = start;
    for (let at = start; at < end && depth < MAX_DEPTH; at++) {
      const marks = groups.get(at);
      if (!marks) continue;
      const close = marks.at(-1) as number;
      const choices =
        marks.length > 2 &&
        marks.slice(1).map((mark, index) => segmentsOf((marks[index] as number) + 1, mark, depth + 1));
      const choice = choices
        ? function* (): Iterable<string> {
            for (const each of choices) yield* product(each);
          }
        : sequenceOf(raw.slice(at + 1, close));
      if (!choice) continue;
      segments.push(raw.slice(done, at), choice);
      [at, done] = [close, close + 1];
    }
    return done < end ? [...segments, raw.slice(done, end)] : segments;
  };
  const segments = segmentsOf(0, raw.length, 0);
  return segments.length > 1 ? product(segments) : undefined;
}
