import { nextIndex } from "../kit/text.ts";
import { type CharacterSet, codeBefore, sideOf } from "./character-set.ts";
import { type Code, INSTRUCTION_SIZE, Op } from "./compile.ts";
import { type Engine, SLICE_STEPS } from "./engine.ts";
import { holds } from "./tree.ts";

const LARGEST_MEMO_BITS = 1 << 26;
const INSTRUCTION_STEPS = 2;

/** Finds groups, back references and Perl's matches. Its stack is on the heap, and counts as memory. */
export class Backtracker implements Engine {
  steps = 0;
  /** The bounds of the match and of each group. */
  found: number[] | undefined;
  readonly #code: Code;
  readonly #boundCount: number;
  readonly #wantsLongest: boolean;
  readonly #claim: (bytes: number) => void;
  readonly #registers: number[];
  /** Pairs: an address and a position to try, or the complement of a register and a value to put back. */
  #stack = new Int32Array(64);
  #height = 0;
  /** The splits that have been tried at each position. It is kept only once a search proves hard. */
  #memo: Uint8Array | undefined;
  #failuresUntilMemo = 0;
  #text = "";
  #from = 0;
  #start = 0;
  #end = -1;
  #address = 0;
  #at = 0;

  constructor(code: Code, groupCount: number, wantsLongest: boolean, claim: (bytes: number) => void) {
    this.#code = code;
    this.#boundCount = 2 * groupCount + 2;
    this.#wantsLongest = wantsLongest;
    this.#claim = claim;
    this.#registers = new Array<number>(code.registerCount).fill(-1);
  }

  /** With an `end`, the match is known to run from `from` to there. */
  begin(text: string, from: number, end = -1): void {
    this.#text = text;
    this.#from = from;
    this.#end = end;
    this.found = undefined;
    if (this.#memo) this.#claim(-this.#memo.length);
    this.#memo = undefined;
    this.#failuresUntilMemo = 1000 + 4 * this.#span();
    const registers = this.#registers;
    for (let index = 0; index < this.#boundCount; index++) registers[index] = -1;
    this.steps += this.#boundCount;
    this.#height = 0;
    this.#address = 0;
    this.#at = this.#start = registers[0] = from;
  }

  run(): boolean {
    const { instructions, sets, largestSet } = this.#code;
    const text = this.#text;
    const limit = this.#end < 0 ? text.length : this.#end;
    const registers = this.#registers;
    let address = this.#address;
    let at = this.#at;
    for (; this.steps < SLICE_STEPS; this.steps += INSTRUCTION_STEPS) {
      const op = instructions[address];
      const first = instructions[address + 1] as number;
      const second = instructions[address + 2] as number;
      let goesOn = true;
      address += INSTRUCTION_SIZE;
      if (op === Op.character || op === Op.set) {
        const code = at < limit ? (text.codePointAt(at) as number) : -1;
        goesOn = op === Op.character ? code === first : code >= 0 && (sets[first] as CharacterSet).has(code);
        if (code > 127) this.steps += largestSet;
        at += code > 0xffff ? 2 : 1;
      } else if (op === Op.split) {
        goesOn = !(this.#memo && this.#hasTried(this.#memo, address, at));
        if (goesOn) this.#push(second, at);
        address = first;
      } else if (op === Op.jump) address = first;
      else if (op === Op.save || op === Op.mark) {
        this.#push(~first, registers[first] as number);
        registers[first] = op === Op.save ? at : this.#height;
      } else if (op === Op.leaveIfStuck) {
        // In POSIX's matches, a last, empty round must not wipe a group.
        goesOn = registers[first] !== at || this.#end < 0;
        if (registers[first] === at) address = second;
      } else if (op === Op.assert)
        goesOn = holds(first, sideOf(codeBefore(text, at)), sideOf(text.codePointAt(at) ?? -1));
      else if (op === Op.match) {
        if (this.#accept(at)) return true;
        goesOn = false;
      } else {
        at = this.#perform(op, first, second, at);
        goesOn = at >= 0;
      }
      if (goesOn) continue;
      if (!this.#retreat()) return true;
      address = this.#address;
      at = this.#at;
    }
    this.#address = address;
    this.#at = at;
    return false;
  }

  #span(): number {
    return (this.#end < 0 ? this.#text.length : this.#end) - this.#from + 1;
  }

  #push(what: number, value: number): void {
    if (this.#height === this.#stack.length) {
      this.#claim(this.#stack.byteLength);
      const larger = new Int32Array(2 * this.#height);
      larger.set(this.#stack);
      this.#stack = larger;
    }
    this.#stack[this.#height++] = what;
    this.#stack[this.#height++] = value;
  }

  /** Returns whether the search is over. */
  #accept(at: number): boolean {
    if (this.#end >= 0 && at !== this.#end) return false;
    if (!this.found || at > (this.found[1] as number)) {
      this.steps += this.#boundCount;
      this.found = this.#registers.slice(0, this.#boundCount);
      this.found[1] = at;
    }
    return !this.#wantsLongest || at === this.#end || at === this.#text.length;
  }

  /** Goes back to the last choice, or on to the next start. False if there is neither. */
  #retreat(): boolean {
    if (--this.#failuresUntilMemo === 0) this.#startMemo();
    while (this.#height > 0) {
      const value = this.#stack[--this.#height] as number;
      const what = this.#stack[--this.#height] as number;
      if (what < 0) this.#registers[~what] = value;
      else {
        this.#address = what;
        this.#at = value;
        return true;
      }
    }
    if (this.found || this.#end >= 0 || this.#start >= this.#text.length) return false;
    this.#address = 0;
    this.#at = this.#start = this.#registers[0] = nextIndex(this.#text, this.#start);
    return true;
  }

  #startMemo(): void {
    const bits = (this.#code.instructions.length / INSTRUCTION_SIZE) * this.#span();
    if (!this.#code.isRegular || bits > LARGEST_MEMO_BITS) return;
    this.#claim(1 + (bits >> 3));
    this.#memo = new Uint8Array(1 + (bits >> 3));
    this.steps += bits >> 6;
  }

  #hasTried(memo: Uint8Array, address: number, at: number): boolean {
    const bit = (address / INSTRUCTION_SIZE) * this.#span() + at - this.#from;
    const byte = memo[bit >> 3] as number;
    memo[bit >> 3] = byte | (1 << (bit & 7));
    return byte === memo[bit >> 3];
  }

  /** The rarer instructions. Returns the new position, or -1 to fail. */
  #perform(op: number | undefined, first: number, second: number, at: number): number {
    const registers = this.#registers;
    if (op === Op.restore) return registers[first] as number;
    if (op === Op.reference) {
      const [start = -1, end = -1] = registers.slice(2 * first, 2 * first + 2);
      if (start < 0 || end < start) return -1;
      const [earlier, here] = [this.#text.slice(start, end), this.#text.slice(at, at + end - start)];
      this.steps += 8 + here.length;
      return earlier === here || (second && earlier.toLowerCase() === here.toLowerCase()) ? at + here.length : -1;
    }
    if (op === Op.back) {
      let before = at;
      for (let count = 0; count < first && before >= 0; count++)
        before -= codeBefore(this.#text, before) > 0xffff ? 2 : 1;
      this.steps += first;
      return before;
    }
    if (op !== Op.cut) return -1;
    const [stack, top] = [this.#stack, this.#height];
    this.#height = registers[first] as number;
    this.steps += top - this.#height;
    for (let index = this.#height; index < top; index += 2)
      if ((stack[index] as number) < 0) this.#push(stack[index] as number, stack[index + 1] as number);
    return at;
  }
}
