import { type CharacterSet, codeBefore, sideOf } from "./character-set.ts";
import { type Code, INSTRUCTION_SIZE, Op } from "./compile.ts";
import { type Engine, SLICE_STEPS } from "./engine.ts";
import { holds, Side } from "./tree.ts";

/** A state has a column for each ASCII character, and one for the end of the text. */
const COLUMNS = 129;
const END = 128;
const DEAD = 0;
const CACHE_BYTES = 4 << 20;
const THREAD_STEPS = 10;

interface State {
  readonly threads: readonly number[];
  readonly before: number;
}

/**
 * A deterministic automaton, built as it is needed, so that a pass over a text takes linear time.
 * A floating one finds out whether there is a match. The other kind finds the leftmost longest one.
 */
export class Automaton implements Engine {
  steps = 0;
  /** The bounds of the match. `end` is -1 if there is none. */
  start = 0;
  end = -1;
  readonly #code: Code;
  readonly #isFloating: boolean;
  readonly #claim: (bytes: number) => void;
  readonly #visited: Int32Array;
  /** Whether no match can start after the start of the text. */
  readonly #isAnchored: boolean;
  #visit = 0;
  #states: State[] = [];
  #ids = new Map<string, number>();
  #starts: number[] = [];
  /** Twice the next state, plus 1 if a match ends before the character. -1 until it is known. */
  #moves = new Int32Array(0);
  #wideMoves = new Map<number, number>();
  #cachedBytes = 0;
  #claimedBytes = 0;
  #text = "";
  #at = 0;
  #state = DEAD;

  constructor(code: Code, isFloating: boolean, claim: (bytes: number) => void) {
    this.#code = code;
    this.#isFloating = isFloating;
    this.#claim = claim;
    this.#visited = new Int32Array(code.instructions.length);
    const sides = Object.values(Side);
    this.#isAnchored = sides.every(
      (before) =>
        before === Side.edge || sides.every((after) => this.#closure({ threads: [0], before }, after).length === 0),
    );
    this.#clear();
  }

  begin(text: string, from: number): void {
    this.#text = text;
    this.#at = from;
    this.start = from;
    this.end = -1;
    this.#state = this.#startAt(from);
  }

  run(): boolean {
    const text = this.#text;
    const isFloating = this.#isFloating;
    let at = this.#at;
    let state = this.#state;
    let steps = this.steps;
    let moves = this.#moves;
    for (; steps < SLICE_STEPS; steps++) {
      let code = at < text.length ? text.charCodeAt(at) : -1;
      let move = code < END ? (moves[state * COLUMNS + (code < 0 ? END : code)] as number) : -1;
      if (move < 0) {
        code = text.codePointAt(at) ?? -1;
        this.steps = steps;
        move = this.#move(state, code);
        steps = this.steps;
        moves = this.#moves;
      }
      if (move & 1) this.end = at;
      state = move >> 1;
      at += code > 0xffff ? 2 : 1;
      if (state !== DEAD && !(isFloating && move & 1)) continue;
      if (this.end >= 0 || isFloating || this.#isAnchored || this.start >= text.length) break;
      at = this.start + ((text.codePointAt(this.start) as number) > 0xffff ? 2 : 1);
      this.start = at;
      state = this.#startAt(at);
      moves = this.#moves;
    }
    this.#at = at;
    this.#state = state;
    this.steps = steps;
    return steps < SLICE_STEPS;
  }

  #clear(): void {
    this.#states = [];
    this.#ids = new Map();
    this.#starts = [-1, -1, -1, -1];
    this.#wideMoves = new Map();
    this.#moves.fill(-1);
    this.#cachedBytes = 0;
    this.#intern([], Side.edge);
  }

  #grow(bytes: number): void {
    this.#cachedBytes += bytes;
    if (this.#cachedBytes <= this.#claimedBytes) return;
    this.#claim(this.#cachedBytes - this.#claimedBytes);
    this.#claimedBytes = this.#cachedBytes;
  }

  #intern(threads: number[], before: number): number {
    const key = threads.length === 0 ? "" : `${before}:${threads.join()}`;
    const known = this.#ids.get(key);
    if (known !== undefined) return known;
    this.#grow(8 * COLUMNS + 16 * threads.length);
    const id = this.#states.push({ threads, before }) - 1;
    this.#ids.set(key, id);
    if (this.#moves.length <= id * COLUMNS) {
      const larger = new Int32Array(Math.max(8, 2 * id) * COLUMNS).fill(-1);
      larger.set(this.#moves);
      this.#moves = larger;
    }
    return id;
  }

  #startAt(at: number): number {
    const before = sideOf(codeBefore(this.#text, at));
    if ((this.#starts[before] as number) < 0) this.#starts[before] = this.#intern([0], before);
    return this.#starts[before] as number;
  }

  /** The instructions that take a character, or match, which a state's threads reach. */
  #closure({ threads, before }: State, after: number): number[] {
    const { instructions } = this.#code;
    const visit = ++this.#visit;
    const reached: number[] = [];
    const pending = [...threads];
    for (let address = pending.pop(); address !== undefined; address = pending.pop()) {
      if (this.#visited[address] === visit) continue;
      this.#visited[address] = visit;
      this.steps += THREAD_STEPS;
      const op = instructions[address];
      const operand = instructions[address + 1] as number;
      if (op === Op.split) pending.push(instructions[address + 2] as number, operand);
      else if (op === Op.jump) pending.push(operand);
      else if (op === Op.character || op === Op.set || op === Op.match) reached.push(address);
      else if (op !== Op.assert || holds(operand, before, after)) pending.push(address + INSTRUCTION_SIZE);
    }
    return reached;
  }

  #move(from: number, code: number): number {
    this.steps += THREAD_STEPS;
    const known = code >= END ? this.#wideMoves.get(from * 0x110000 + code) : undefined;
    if (known !== undefined) return known;
    const state = this.#states[from] as State;
    if (this.#cachedBytes > CACHE_BYTES) this.#clear();
    const id = this.#intern([...state.threads], state.before);
    const { instructions, sets } = this.#code;
    const side = sideOf(code);
    const threads = this.#isFloating && !this.#isAnchored && code >= 0 ? [0] : [];
    let matches = 0;
    for (const address of this.#closure(state, side)) {
      const op = instructions[address];
      const operand = instructions[address + 1] as number;
      if (op === Op.set) this.steps += (sets[operand] as CharacterSet).size;
      if (op === Op.match) matches = 1;
      else if (code >= 0 && (op === Op.set ? sets[operand]?.has(code) : operand === code))
        threads.push(address + INSTRUCTION_SIZE);
    }
    this.steps += 40 * THREAD_STEPS;
    const move =
      2 *
        this.#intern(
          threads.sort((left, right) => left - right),
          side,
        ) +
      matches;
    if (code < END) this.#moves[id * COLUMNS + (code < 0 ? END : code)] = move;
    else {
      this.#grow(48);
      this.#wideMoves.set(id * 0x110000 + code, move);
    }
    return move;
  }
}
