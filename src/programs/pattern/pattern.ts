import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { Automaton } from "./automaton.ts";
import { type Item, parsePattern } from "./parse.ts";

export interface PatternOptions {
  /** Allows `@(a|b)` and its kin. */
  readonly extglob?: boolean;
  readonly ignoreCase?: boolean;
}

/** Bills work, and says when to yield. A process is one. */
export interface Meter {
  spend(units: number): boolean;
}

/** A pattern with wildcards is compiled in one go, so its size is bounded. */
const MAX_LENGTH = 1 << 15;
const CHARACTER_UNITS = 15;
const NODE_UNITS = 100;

/** A glob pattern, in which `*` also matches `/` and a leading dot. */
export class Pattern {
  /** The one text that it matches, if it has no wildcards. */
  readonly literal: string | undefined;
  readonly #items: readonly Item[] = [];
  readonly #ignoreCase: boolean;
  readonly #automata: Automaton[] = [];

  constructor(source: string, { extglob = false, ignoreCase = false }: PatternOptions = {}) {
    this.#ignoreCase = ignoreCase;
    if (!ignoreCase && !/[*?[(]/.test(source.replace(/\\./gs, ""))) this.literal = source.replace(/\\(.)/gs, "$1");
    else if (source.length > MAX_LENGTH) throw new Failure("pattern too long");
    else this.#items = parsePattern(source, extglob, ignoreCase);
  }

  *matches(text: string, meter: Meter): Task<boolean> {
    if (this.literal !== undefined) return text === this.literal;
    return (yield* this.reach(text, 0, false, true, meter)) === text.length;
  }

  /** Where the longest or shortest match that starts at `from` ends, or -1. Going backward, where it starts. */
  *reach(text: string, from: number, isBackward: boolean, isLongest: boolean, meter: Meter): Task<number> {
    const { literal } = this;
    if (literal !== undefined) {
      if (meter.spend(CHARACTER_UNITS + literal.length)) yield;
      if (isBackward) return text.endsWith(literal, from) ? from - literal.length : -1;
      return text.startsWith(literal, from) ? from + literal.length : -1;
    }
    const automaton = this.#automata[+isBackward] ?? new Automaton(this.#items, isBackward, this.#ignoreCase);
    this.#automata[+isBackward] = automaton;
    let found = -1;
    for (let [at, state] = [from, automaton.start]; ; ) {
      const units = CHARACTER_UNITS + NODE_UNITS * automaton.work;
      automaton.work = 0;
      if (meter.spend(units)) yield;
      if (state.accepts) found = at;
      if ((state.accepts && !isLongest) || state.isDead || at === (isBackward ? 0 : text.length)) return found;
      const before = isBackward && (text.codePointAt(at - 2) ?? 0) > 0xffff ? 2 : +isBackward;
      const code = text.codePointAt(at - before) as number;
      at += isBackward ? -before : code > 0xffff ? 2 : 1;
      state = automaton.advance(state, code);
    }
  }
}
