import { Op } from "../../limits/wasm/instructions.ts";
import { Kind, type ModuleSections, Section } from "../../limits/wasm/module.ts";
import { EMPTY_BLOCK, FUNCREF, FUNCTION_TYPE, I32, I64 } from "../../limits/wasm/types.ts";
import { Writer } from "../../limits/wasm/writer.ts";
import { StackExport } from "../wasi/gate.ts";

/** Half of an engine's stack, since the size of a frame is only an estimate. */
export const ROOM_BYTES = 512 * 1024;

/** The instruction that gives zero, for each type of value that can pass through a global. */
const ZEROS: ReadonlyMap<number, readonly number[]> = new Map([
  [I32, [Op.i32Const, 0]],
  [I64, [0x42, 0]],
  [0x7d, [0x43, 0, 0, 0, 0]],
  [0x7c, [0x44, 0, 0, 0, 0, 0, 0, 0, 0]],
]);

export interface Signature {
  readonly parameters: readonly number[];
  readonly results: readonly number[];
}

export const canCross = ({ parameters, results }: Signature): boolean =>
  [...parameters, ...results].every((type) => ZEROS.has(type));

/** What is added to a module: a table of the functions that can move, and the code that carries a call across. */
export class Ferry {
  readonly room: number;
  readonly #module: ModuleSections;
  readonly #table: number;
  /** The slot of the function that is being carried, and the index of its type. */
  readonly #slot: number;
  readonly #type: number;
  readonly #voidType: number;
  /** Slot 0 is the hook. */
  readonly #slots: number[] = [0];
  readonly #boarding = new Map<number, number>();
  readonly #landing = new Writer().byte(0);
  readonly #bodies: Uint8Array[] = [];

  constructor(module: ModuleSections) {
    this.#module = module;
    this.#table = module.imported(Kind.table) + module.tables.length;
    this.room = this.#addGlobal(I32, new Writer().byte(Op.i32Const).signed(ROOM_BYTES).view());
    [this.#slot, this.#type] = [this.#addGlobal(I32), this.#addGlobal(I32)];
    this.#voidType = module.append(Section.type, [FUNCTION_TYPE, 0, 0]);
    this.#landing.byte(Op.i32Const).signed(ROOM_BYTES).byte(Op.globalSet).unsigned(this.room);
  }

  /** Writes the code by which a function calls itself again, with the same arguments, on a new stack. */
  writeCrossing(code: Writer, index: number, type: number, signature: Signature): void {
    code
      .byte(Op.i32Const)
      .signed(this.#slots.push(index) - 1)
      .byte(Op.globalSet)
      .unsigned(this.#slot);
    for (const local of signature.parameters.keys()) code.byte(Op.localGet).unsigned(local);
    code.byte(Op.call).unsigned(this.#boarding.get(type) ?? this.#addBoarding(type, signature));
  }

  /** Returns the bodies of the added functions. */
  finish(): Uint8Array[] {
    const module = this.#module;
    const entry = this.#addFunction(this.#voidType, this.#landing);
    const slots = this.#slots.with(0, entry);
    module.append(Section.table, new Writer().bytes([FUNCREF, 1]).unsigned(slots.length).unsigned(slots.length).view());
    const segment = new Writer()
      .byte(2)
      .unsigned(this.#table)
      .bytes([Op.i32Const, 0, Op.end, 0])
      .unsigned(slots.length);
    for (const index of slots) segment.unsigned(index);
    module.append(Section.element, segment.view());
    module.append(Section.export, new Writer().name(StackExport.hook).byte(Kind.table).unsigned(this.#table).view());
    module.append(Section.export, new Writer().name(StackExport.entry).byte(Kind.function).unsigned(entry).view());
    return this.#bodies;
  }

  /** The arguments and results cross in globals. */
  #addBoarding(type: number, { parameters, results }: Signature): number {
    const [inward, outward] = [parameters, results].map((types) => types.map((each) => this.#addGlobal(each))) as [
      number[],
      number[],
    ];
    const code = new Writer().byte(0);
    for (const [local, global] of inward.entries())
      code.byte(Op.localGet).unsigned(local).byte(Op.globalSet).unsigned(global);
    code.byte(Op.i32Const).signed(type).byte(Op.globalSet).unsigned(this.#type);
    code.bytes([Op.i32Const, 0, Op.callIndirect]).unsigned(this.#voidType).unsigned(this.#table);
    for (const global of outward) code.byte(Op.globalGet).unsigned(global);

    const landing = this.#landing.byte(Op.globalGet).unsigned(this.#type).byte(Op.i32Const).signed(type);
    landing.bytes([Op.i32Eq, Op.if, EMPTY_BLOCK]);
    for (const global of [...inward, this.#slot]) landing.byte(Op.globalGet).unsigned(global);
    landing.byte(Op.callIndirect).unsigned(type).unsigned(this.#table);
    for (const global of outward.toReversed()) landing.byte(Op.globalSet).unsigned(global);
    landing.bytes([Op.return, Op.end]);

    const index = this.#addFunction(type, code);
    this.#boarding.set(type, index);
    return index;
  }

  #addGlobal(type: number, value: ArrayLike<number> = ZEROS.get(type) ?? []): number {
    const entry = new Writer().bytes([type, 1]).bytes(value).byte(Op.end);
    return this.#module.imported(Kind.global) + this.#module.append(Section.global, entry.view());
  }

  #addFunction(type: number, code: Writer): number {
    this.#bodies.push(code.byte(Op.end).view());
    const index = this.#module.append(Section.function, new Writer().unsigned(type).view());
    return this.#module.imported(Kind.function) + index;
  }
}
