import type { Heap } from "../../engine/heap.ts";
import { Bytecode, Context, Definition, FunctionCode, HAS_DEBUG_FLAG, Runtime } from "../../engine/layout.ts";
import { Refusal } from "../refusal.ts";
import { type Block, blocksOf } from "./blocks.ts";
import { decode, type Instruction } from "./decode.ts";
import { livenessOf, type Variables } from "./liveness.ts";

const MAX_SLOTS = 300;

/** A function's bytecode, as read from the guest's memory. The tier holds a reference to it, so its addresses stay good. */
export class GuestFunction {
  readonly address: number;
  readonly codeAddress: number;
  readonly length: number;
  readonly context: number;
  readonly runtime: number;
  readonly mode: number;
  /** Whether it is part of our Node library. */
  readonly isLibrary: boolean;
  readonly argumentCount: number;
  /** Arguments included. */
  readonly variableCount: number;
  readonly stackSize: number;
  readonly capturedCount: number;
  /** The variables that a closure can see, which must stay in the frame. */
  readonly captured: ReadonlySet<number>;
  readonly instructions: ReadonlyMap<number, Instruction>;
  readonly blocks: ReadonlyMap<number, Block>;
  readonly liveness: ReadonlyMap<number, Variables>;
  readonly #heap: Heap;

  constructor(heap: Heap, address: number, length: number) {
    const half = (offset: number): number => heap.view.getUint16(address + offset, true);
    const byte = (at: number): number => heap.view.getUint8(at);
    this.#heap = heap;
    this.address = address;
    this.codeAddress = heap.word(address + FunctionCode.code);
    this.length = length;
    this.context = heap.word(address + FunctionCode.realm);
    this.runtime = heap.word(this.context + Context.runtime);
    this.mode = byte(address + FunctionCode.mode);
    this.isLibrary = (byte(address + Bytecode.flags) & HAS_DEBUG_FLAG) === 0;
    this.argumentCount = half(FunctionCode.argumentCount);
    this.variableCount = this.argumentCount + half(FunctionCode.variableCount);
    this.stackSize = half(FunctionCode.stackSize);
    this.capturedCount = half(FunctionCode.capturedCount);
    if (Math.max(this.variableCount, this.stackSize, this.capturedCount) > MAX_SLOTS)
      throw new Refusal("its frame is too large");
    const definitions = heap.word(address + FunctionCode.definitions);
    const isCaptured = (index: number): boolean =>
      (byte(definitions + index * Definition.size + Definition.flags) & Definition.isCaptured) !== 0;
    this.captured = new Set([...Array(this.variableCount).keys()].filter(isCaptured));
    const code = new DataView(heap.bytes.buffer, this.codeAddress, this.length);
    this.instructions = decode(code, this.argumentCount, half(FunctionCode.variableCount));
    this.blocks = blocksOf(this.instructions);
    this.liveness = livenessOf(this.blocks);
  }

  constant(index: number): bigint {
    return this.#heap.value(this.#heap.word(this.address + FunctionCode.constants) + index * 8);
  }

  /** The address of the string or symbol that an atom stands for. */
  atom(atom: number): number {
    return this.#heap.word(this.#heap.word(this.runtime + Runtime.atoms) + atom * 4);
  }

  word(address: number): number {
    return this.#heap.word(address);
  }
}
