import { Op, readInstruction } from "../../limits/wasm/instructions.ts";
import { Kind, ModuleSections, Section } from "../../limits/wasm/module.ts";
import { Reader } from "../../limits/wasm/reader.ts";
import { EMPTY_BLOCK, I32 } from "../../limits/wasm/types.ts";
import { Writer } from "../../limits/wasm/writer.ts";
import type { Task } from "../../worker/syscalls.ts";
import { canCross, Ferry, ROOM_BYTES, type Signature } from "./ferry.ts";

// A browser gives WebAssembly a stack of about 1 MiB, a tenth of what a depth-first search expects. So each function
// that may recurse takes its frame's size from the room that its caller had, and at zero calls itself again through a
// hook. A host with JSPI serves that on a new stack. On any other the hook leads straight back, so the module stays
// plain WASI.

const FRAME_BYTES = 64;
const LOCAL_BYTES = 8;
const FUNCTIONS_PER_TURN = 256;
const INDIRECT = -1;

interface Body {
  readonly bytes: Uint8Array;
  /** Where each call is, but for those to the host. */
  readonly places: readonly number[];
  /** Which of the module's own functions each of them names. */
  readonly callees: readonly number[];
}

function readSignature(reader: Reader): Signature {
  reader.byte();
  return { parameters: reader.list(() => reader.byte()), results: reader.list(() => reader.byte()) };
}

function readBody(bytes: Uint8Array, imported: number): Body {
  const reader = new Reader(bytes);
  reader.each(() => [reader.unsigned(), reader.byte()]);
  const [places, callees]: [number[], number[]] = [[], []];
  while (!reader.done) {
    const at = reader.position;
    const op = readInstruction(reader);
    if (op < Op.call || op > Op.returnCallIndirect) continue;
    const isDirect = op === Op.call || op === Op.returnCall;
    if (isDirect) reader.position = at + 1;
    const callee = isDirect ? reader.unsigned() - imported : INDIRECT;
    if (isDirect && callee < 0) continue;
    places.push(at);
    callees.push(callee);
  }
  return { bytes, places, callees };
}

/** Which functions' calls can go to any depth: all but those whose every call ends in a leaf. */
function mayRecurse(bodies: readonly Body[]): boolean[] {
  const callers = bodies.map((): number[] => []);
  for (const [index, { callees }] of bodies.entries())
    for (const callee of callees) if (callee !== INDIRECT) callers[callee]?.push(index);
  const openCalls = bodies.map(({ callees }) => callees.length);
  const bounded = [...bodies.keys()].filter((index) => openCalls[index] === 0);
  for (const index of bounded) {
    for (const caller of callers[index] ?? []) {
      openCalls[caller] = (openCalls[caller] as number) - 1;
      if (openCalls[caller] === 0) bounded.push(caller);
    }
  }
  return openCalls.map((count) => count > 0);
}

/** Rewrites a program so that it can recurse as deep in a browser as on Linux. */
export function* withDeepStack(bytes: Uint8Array): Task<Uint8Array<ArrayBuffer>> {
  const module = new ModuleSections(bytes);
  const imported = module.imported(Kind.function);
  const signatures = module.entries(Section.type, readSignature);
  const types = module.entries(Section.function, (reader) => reader.unsigned());
  const bodies: Body[] = [];
  for (const body of module.entries(Section.code, (reader) => reader.sized()))
    if (bodies.push(readBody(body, imported)) % FUNCTIONS_PER_TURN === 0) yield;
  const isRecursive = mayRecurse(bodies);
  const ferry = new Ferry(module);
  const code = new Writer();

  const rewrite = ({ bytes: body, places, callees }: Body, index: number): Uint8Array => {
    const type = types[index] as number;
    const signature = signatures[type] as Signature;
    if (!isRecursive[index] || !canCross(signature)) return body;
    const reader = new Reader(body);
    const groups = reader.list((): [count: number, type: number] => [reader.unsigned(), reader.byte()]);
    const room = groups.reduce((sum, [count]) => sum + count, signature.parameters.length);
    code.length = 0;
    code.unsigned(groups.length + 1);
    for (const [count, each] of [...groups, [1, I32] as const]) code.unsigned(count).byte(each);
    const frameBytes = Math.min(FRAME_BYTES + room * LOCAL_BYTES, ROOM_BYTES);
    code.byte(Op.globalGet).unsigned(ferry.room).byte(Op.i32Const).signed(frameBytes).byte(Op.i32Sub);
    code.byte(Op.localTee).unsigned(room).bytes([Op.i32Const, 0, Op.i32LtS, Op.if, EMPTY_BLOCK]);
    ferry.writeCrossing(code, imported + index, type, signature);
    code.bytes([Op.return, Op.end]);
    // The caller hands its room down, so nothing is owed on the way back, and an exception can skip nothing.
    for (const [call, at] of places.entries()) {
      if (callees[call] !== INDIRECT && !isRecursive[callees[call] as number]) continue;
      code.bytes(reader.bytes(at - reader.position));
      code.byte(Op.localGet).unsigned(room).byte(Op.globalSet).unsigned(ferry.room);
    }
    return code.bytes(reader.rest()).view();
  };

  const section = new Writer(Math.ceil(module.sizeOf(Section.code) * 1.25));
  for (const [index, body] of bodies.entries()) {
    section.sized(rewrite(body, index));
    if (index % FUNCTIONS_PER_TURN === 0) yield;
  }
  const added = ferry.finish();
  for (const body of added) section.sized(body);
  module.set(
    Section.code,
    new Writer()
      .unsigned(bodies.length + added.length)
      .bytes(section.view())
      .view(),
  );
  return module.toBytes();
}
