import type { Task } from "../../worker/syscalls.ts";
import { nextIndex } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import { Automaton } from "./automaton.ts";
import { Backtracker } from "./backtracker.ts";
import type { Code } from "./compile.ts";
import { type Engine, STEP_UNITS } from "./engine.ts";
import type { RegexOptions } from "./parser.ts";
import { type Prepared, prepare } from "./prepare.ts";

export type { RegexOptions };

/** Whoever pays for a pattern's work and memory. */
export type Meter = Pick<Tool, "spend" | "pause" | "claim" | "release">;

/** The start and end of a match, then those of each group, which are -1 if it took no part. */
export type Match = readonly [start: number, end: number, ...groups: number[]];

/** The text of a group. Group 0 is the whole match. */
export const groupText = (text: string, match: Match, group = 0): string =>
  (match[2 * group] ?? -1) < 0 ? "" : text.slice(match[2 * group], match[2 * group + 1]);

const CALL_UNITS = 60;
const SOURCE_BYTES = 120;
const SOURCE_UNITS = 500;
const INSTRUCTION_UNITS = 50;
/** The host's own search cannot pause, so it gets only short needles and haystacks. */
const LONGEST_NEEDLE = 64;
const LONGEST_HAYSTACK = 1 << 18;

/** Bills for compiling so many characters, and checks that there is memory for it. */
function admit(length: number, meter: Meter): void {
  meter.release(meter.claim(SOURCE_BYTES * length));
  meter.spend(SOURCE_UNITS * length);
}

function prepareAtOnce(source: string, options: RegexOptions, meter: Meter): Prepared {
  admit(source.length + 1, meter);
  const stages = prepare([source], options);
  let step = stages.next();
  while (!step.done) step = stages.next();
  return step.value;
}

/** A pattern whose time and memory are metered. A bad one is a `Failure`. Run one search at a time. */
export class Regex {
  readonly groupCount: number;
  /** Every match contains this. */
  readonly required: string;
  readonly #isLiteral: boolean;
  readonly #isPosix: boolean;
  readonly #code: Code;
  readonly #meter: Meter;
  #claimed = 0;
  #detector: Automaton | undefined;
  #finder: Automaton | undefined;
  #backtracker: Backtracker | undefined;

  constructor(source: string | Prepared, options: RegexOptions, meter: Meter) {
    const { code, groupCount, required } = typeof source === "string" ? prepareAtOnce(source, options, meter) : source;
    this.#meter = meter;
    this.#isPosix = options.syntax !== "perl";
    this.groupCount = groupCount;
    this.#code = code;
    this.required = required.text.isWellFormed() ? required.text.slice(0, LONGEST_NEEDLE) : "";
    this.#isLiteral = required.isWhole && this.required === required.text;
    meter.spend(INSTRUCTION_UNITS * code.instructions.length);
    this.#claim(SOURCE_BYTES * code.sets.length + 3 * code.instructions.byteLength);
  }

  /** A pattern that matches whatever one of the sources does. There may be very many. */
  static *anyOf(sources: readonly string[], options: RegexOptions, meter: Meter): Task<Regex> {
    admit(
      sources.reduce((sum, source) => sum + source.length + 1, 0),
      meter,
    );
    const stages = prepare(sources, options);
    let step = stages.next();
    for (; !step.done; step = stages.next()) yield* meter.pause();
    return new Regex(step.value, options, meter);
  }

  /** Gives back the pattern's memory. */
  dispose(): void {
    this.#claim(-this.#claimed);
  }

  *test(text: string, from = 0): Task<boolean> {
    const at = this.#findRequired(text, from);
    if (this.#meter.spend(CALL_UNITS)) yield* this.#meter.pause();
    if (at === -1 || (at !== undefined && this.#isLiteral)) return at !== -1;
    if (!this.#code.isRegular) return (yield* this.exec(text, from)) !== undefined;
    const detector = this.#detect(text, from);
    if (!this.#advance(detector)) yield* this.#finish(detector);
    return detector.end >= 0;
  }

  /** The first match from `from` on: the longest there, or the one that Perl prefers. */
  *exec(text: string, from = 0, wantsGroups = true): Task<Match | undefined> {
    const at = this.#findRequired(text, from);
    if (this.#meter.spend(CALL_UNITS)) yield* this.#meter.pause();
    if (at === -1 || from > text.length) return undefined;
    if (at !== undefined && this.#isLiteral) return [at, at + this.required.length];
    let [start, end] = [from, -1];
    if (this.#code.isRegular) {
      // Trying each start takes quadratic time, which a text without a match is spared.
      const detector = this.#detect(text, from);
      if (!this.#advance(detector)) yield* this.#finish(detector);
      if (detector.end < 0) return undefined;
    }
    if (this.#code.isRegular && this.#isPosix) {
      this.#finder ??= new Automaton(this.#code, false, this.#claim);
      this.#finder.begin(text, from);
      if (!this.#advance(this.#finder)) yield* this.#finish(this.#finder);
      ({ start, end } = this.#finder);
      if (this.groupCount === 0 || !wantsGroups) return [start, end];
    }
    this.#backtracker ??= new Backtracker(this.#code, this.groupCount, this.#isPosix, this.#claim);
    this.#backtracker.begin(text, start, end);
    if (!this.#advance(this.#backtracker)) yield* this.#finish(this.#backtracker);
    return this.#backtracker.found as unknown as Match | undefined;
  }

  /** The match after `previous`, as a global substitution finds it: an empty one may not touch the one before. */
  *next(text: string, previous: Match, wantsGroups = true): Task<Match | undefined> {
    const end = previous[1];
    const match = previous[0] === end ? undefined : yield* this.exec(text, end, wantsGroups);
    const isStuck = previous[0] === end || match?.[1] === end;
    return isStuck ? yield* this.exec(text, nextIndex(text, end), wantsGroups) : match;
  }

  readonly #claim = (bytes: number): void => {
    if (bytes < 0) this.#meter.release(-bytes);
    else this.#meter.claim(bytes);
    this.#claimed += bytes;
  };

  /** Where the required text is, or undefined if the text is too long to say. */
  #findRequired(text: string, from: number): number | undefined {
    // A text that was just joined is copied when it is first read.
    if (from === 0) this.#meter.spend(text.length >> 3);
    if (text.length - from > LONGEST_HAYSTACK) return undefined;
    const at = this.required === "" ? from : text.indexOf(this.required, from);
    this.#meter.spend((at < 0 ? text.length : at) - from);
    return at;
  }

  #detect(text: string, from: number): Automaton {
    this.#detector ??= new Automaton(this.#code, true, this.#claim);
    this.#detector.begin(text, from);
    return this.#detector;
  }

  #advance(engine: Engine): boolean {
    const isDone = engine.run();
    this.#meter.spend(STEP_UNITS * engine.steps);
    engine.steps = 0;
    return isDone;
  }

  *#finish(engine: Engine): Task<void> {
    do yield* this.#meter.pause();
    while (!this.#advance(engine));
  }
}
