import { Failure } from "../kit/messages.ts";
import type { CharacterSet } from "./character-set.ts";
import type { Node, Stages } from "./tree.ts";

/** An instruction is three numbers: one of these, and two operands. */
export const Op = {
  character: 0,
  set: 1,
  /** Try the first address, and later the second. */
  split: 2,
  jump: 3,
  assert: 4,
  /** Put the position in a register. */
  save: 5,
  /** Leave a loop for the second operand if the position is still the one in the register. */
  leaveIfStuck: 6,
  match: 7,
  // Only the backtracker runs these.
  reference: 8,
  /** Put the height of the stack in a register, for `cut` to drop the choices above it. */
  mark: 9,
  cut: 10,
  restore: 11,
  back: 12,
  fail: 13,
} as const;

export const INSTRUCTION_SIZE = 3;
const NODES_PER_STAGE = 5000;

export interface Code {
  readonly instructions: Int32Array;
  readonly sets: readonly CharacterSet[];
  /** The first two are the bounds of the match, then come those of each group, then scratch. */
  readonly registerCount: number;
  /** Whether it needs nothing that an automaton cannot do. */
  readonly isRegular: boolean;
  /** What testing a character outside ASCII may cost. */
  readonly largestSet: number;
}

/** How many characters a node matches, for a lookbehind. */
function widthOf(node: Node): number {
  switch (node.type) {
    case "character":
    case "set":
      return 1;
    case "sequence":
      return node.items.reduce((sum, item) => sum + widthOf(item), 0);
    case "group":
    case "atomic":
      return widthOf(node.body);
    case "choice": {
      const widths = new Set(node.items.map(widthOf));
      return widths.size === 1 ? ([...widths][0] as number) : Number.NaN;
    }
    case "repeat":
      return node.least === node.most ? node.least * widthOf(node.body) : Number.NaN;
    default:
      return node.type === "reference" ? Number.NaN : 0;
  }
}

class Compiler {
  readonly words: number[] = [];
  readonly sets: CharacterSet[] = [];
  registerCount: number;
  isRegular = true;
  #nodesLeft: number;

  constructor(groupCount: number, maxNodes: number) {
    this.registerCount = 2 * groupCount + 2;
    this.#nodesLeft = maxNodes;
  }

  /** Returns the instruction's address. */
  emit(op: number, first = 0, second = 0): number {
    if (op > Op.match) this.isRegular = false;
    return this.words.push(op, first, second) - INSTRUCTION_SIZE;
  }

  /** A split that goes on with the next instruction. Returns the place to put its other address. */
  #fork(isLazy = false): number {
    const next = this.words.length + INSTRUCTION_SIZE;
    return this.emit(Op.split, next, next) + (isLazy ? 1 : 2);
  }

  #land(places: readonly number[]): void {
    for (const place of places) this.words[place] = this.words.length;
  }

  *#choice(items: readonly Node[], add: (item: Node) => Stages<void>): Stages<void> {
    if (items.length === 0) this.emit(Op.assert, 0);
    const exits: number[] = [];
    for (const [index, item] of items.entries()) {
      const other = index < items.length - 1 ? [this.#fork()] : [];
      yield* add(item);
      if (other.length > 0) exits.push(this.emit(Op.jump) + 1);
      this.#land(other);
    }
    this.#land(exits);
  }

  *#repeat({ body, least, most, isLazy }: Extract<Node, { type: "repeat" }>): Stages<void> {
    for (let count = 0; count < least; count++) yield* this.add(body);
    const exits: number[] = [];
    if (most === Infinity) {
      const top = this.words.length;
      const register = body.type === "character" || body.type === "set" ? undefined : this.registerCount++;
      exits.push(this.#fork(isLazy));
      if (register) this.emit(Op.save, register);
      yield* this.add(body);
      if (register) exits.push(this.emit(Op.leaveIfStuck, register) + 2);
      this.emit(Op.jump, top);
    } else {
      for (let count = least; count < most; count++) {
        exits.push(this.#fork(isLazy));
        yield* this.add(body);
      }
    }
    this.#land(exits);
  }

  *#look({ body, isBehind, isNegated }: Extract<Node, { type: "look" }>): Stages<void> {
    const [position, height] = [this.registerCount++, this.registerCount++];
    this.emit(Op.save, position);
    this.emit(Op.mark, height);
    const otherwise = isNegated ? [this.#fork()] : [];
    yield* this.#choice(body.type === "choice" ? body.items : [body], (item) => {
      const width = isBehind ? widthOf(item) : 0;
      if (!(width < 65536)) throw new Failure("lookbehind assertion is not fixed length");
      if (width > 0) this.emit(Op.back, width);
      return this.add(item);
    });
    this.emit(Op.cut, height);
    this.emit(isNegated ? Op.fail : Op.restore, position);
    this.#land(otherwise);
  }

  *add(node: Node): Stages<void> {
    if (--this.#nodesLeft < 0) throw new Failure("Regular expression too big");
    if (this.#nodesLeft % NODES_PER_STAGE === 0) yield;
    if (node.type === "character") this.emit(Op.character, node.code);
    else if (node.type === "set") this.emit(Op.set, this.sets.push(node.set) - 1);
    else if (node.type === "assert") this.emit(Op.assert, node.test);
    else if (node.type === "sequence") for (const item of node.items) yield* this.add(item);
    else if (node.type === "choice") yield* this.#choice(node.items, (item) => this.add(item));
    else if (node.type === "repeat") yield* this.#repeat(node);
    else if (node.type === "look") yield* this.#look(node);
    else if (node.type === "reference") this.emit(Op.reference, node.index, Number(node.ignoresCase));
    else if (node.type === "keep") this.emit(Op.save, 0);
    else if (node.type === "group") {
      this.emit(Op.save, 2 * node.index);
      yield* this.add(node.body);
      this.emit(Op.save, 2 * node.index + 1);
    } else {
      const height = this.registerCount++;
      this.emit(Op.mark, height);
      yield* this.add(node.body);
      this.emit(Op.cut, height);
    }
  }
}

/** Intervals are written out, so `maxNodes` bounds how much a short pattern can grow. */
export function* compile(root: Node, groupCount: number, maxNodes: number): Stages<Code> {
  const compiler = new Compiler(groupCount, maxNodes);
  yield* compiler.add(root);
  compiler.emit(Op.match);
  const { words, sets, registerCount, isRegular } = compiler;
  const largestSet = sets.reduce((largest, set) => Math.max(largest, set.size), 1);
  return { instructions: new Int32Array(words), sets, registerCount, isRegular, largestSet };
}
