import { Op, readInstruction } from "../../limits/wasm/instructions.ts";
import { Kind, ModuleSections, Section } from "../../limits/wasm/module.ts";
import { Reader } from "../../limits/wasm/reader.ts";
import { EMPTY_BLOCK, FUNCREF, FUNCTION_TYPE, I32, I64 } from "../../limits/wasm/types.ts";
import { Writer } from "../../limits/wasm/writer.ts";
import { StackExport } from "../wasi/gate.ts";

// A browser gives WebAssembly a stack of about 1 MiB, a tenth of what a depth-first search expects. So each function
// that may recurse takes its frame's size from the room that its caller had, and at zero calls itself again through a
// hook. A host with JSPI serves that on a new stack. On any other the hook leads straight back, so the module stays
// plain WASI.

/** Half of an engine's stack, since the size of a frame is only an estimate. */
const ROOM_BYTES = 512 * 1024;
const FRAME_BYTES = 64;
const LOCAL_BYTES = 8;

/** The instruction that gives zero, for each type of value that can pass through a global. */
const ZEROS: ReadonlyMap<number, readonly number[]> = new Map([
  [I32, [Op.i32Const, 0]],
  [I64, [0x42, 0]],
  [0x7d, [0x43, 0, 0, 0, 0]],
  [0x7c, [0x44, 0, 0, 0, 0, 0, 0, 0, 0]],
]);

interface Signature {
  readonly parameters: readonly number[];
  readonly results: readonly number[];
}

interface Body {
  readonly bytes: Uint8Array;
  /** Where each call is, and which of the module's own functions it names, if it is direct. */
  readonly calls: readonly { readonly at: number; readonly callee: number | undefined }[];
}

function readSignature(reader: Reader): Signature {
  reader.byte();
  return { parameters: reader.list(() => reader.byte()), results: reader.list(() => reader.byte()) };
}

function readBody(bytes: Uint8Array, imported: number): Body {
  const reader = new Reader(bytes);
  reader.each(() => [reader.unsigned(), reader.byte()]);
  const calls: Body["calls"][number][] = [];
  while (!reader.done) {
    const at = reader.position;
    const op = readInstruction(reader);
    if (op === Op.callIndirect || op === Op.returnCallIndirect) calls.push({ at, callee: undefined });
    if (op !== Op.call && op !== Op.returnCall) continue;
    const callee = new Reader(bytes.subarray(at + 1)).unsigned() - imported;
    if (callee >= 0) calls.push({ at, callee });
  }
  return { bytes, calls };
}

/** The functions from which calls can go to any depth: all but those whose every call ends in a leaf. */
function mayRecurse(bodies: readonly Body[]): Set<number> {
  const callers = bodies.map((): number[] => []);
  for (const [index, { calls }] of bodies.entries()) for (const { callee = -1 } of calls) callers[callee]?.push(index);
  const openCalls = bodies.map(({ calls }) => calls.length);
  const bounded = new Set([...bodies.keys()].filter((index) => openCalls[index] === 0));
  for (const index of bounded) {
    for (const caller of callers[index] ?? []) {
      openCalls[caller] = (openCalls[caller] as number) - 1;
      if (openCalls[caller] === 0) bounded.add(caller);
    }
  }
  return new Set([...bodies.keys()].filter((index) => !bounded.has(index)));
}

/** What is added to a module: a table of the functions that can move, and the code that carries a call across. */
class Ferry {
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

/** Rewrites a program so that it can recurse as deep in a browser as on Linux. */
export function withDeepStack(bytes: Uint8Array): Uint8Array {
  const module = new ModuleSections(bytes);
  const imported = module.imported(Kind.function);
  const signatures = module.entries(Section.type, readSignature);
  const types = module.entries(Section.function, (reader) => reader.unsigned());
  const bodies = module.entries(Section.code, (reader) => readBody(reader.sized(), imported));
  const recursive = mayRecurse(bodies);
  const ferry = new Ferry(module);

  const rewrite = ({ bytes: body, calls }: Body, index: number): Uint8Array => {
    const type = types[index] as number;
    const signature = signatures[type] as Signature;
    if (!recursive.has(index) || ![...signature.parameters, ...signature.results].every((each) => ZEROS.has(each)))
      return body;
    const reader = new Reader(body);
    const groups = reader.list((): [count: number, type: number] => [reader.unsigned(), reader.byte()]);
    const room = groups.reduce((sum, [count]) => sum + count, signature.parameters.length);
    const code = new Writer(body.length + 64).unsigned(groups.length + 1);
    for (const [count, each] of [...groups, [1, I32] as const]) code.unsigned(count).byte(each);
    const frameBytes = Math.min(FRAME_BYTES + room * LOCAL_BYTES, ROOM_BYTES);
    code.byte(Op.globalGet).unsigned(ferry.room).byte(Op.i32Const).signed(frameBytes).byte(Op.i32Sub);
    code.byte(Op.localTee).unsigned(room).bytes([Op.i32Const, 0, Op.i32LtS, Op.if, EMPTY_BLOCK]);
    ferry.writeCrossing(code, imported + index, type, signature);
    code.bytes([Op.return, Op.end]);
    // The caller hands its room down, so nothing is owed on the way back, and an exception can skip nothing.
    for (const { at } of calls.filter(({ callee }) => callee === undefined || recursive.has(callee)))
      code
        .bytes(reader.bytes(at - reader.position))
        .byte(Op.localGet)
        .unsigned(room)
        .byte(Op.globalSet)
        .unsigned(ferry.room);
    return code.bytes(reader.rest()).view();
  };

  const all = [...bodies.map(rewrite), ...ferry.finish()];
  const section = new Writer(bytes.length).unsigned(all.length);
  for (const body of all) section.sized(body);
  module.set(Section.code, section.view());
  return module.toBytes();
}
