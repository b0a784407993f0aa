import { Op } from "../../src/limits/wasm/instructions.ts";
import { Reader } from "../../src/limits/wasm/reader.ts";
import { Writer } from "../../src/limits/wasm/writer.ts";
import { StockFunction, Thread } from "../../src/runtimes/python/engine/layout.ts";
import { instructionsOf, type Unit } from "./python-linker.ts";

const I32_LOAD = 0x28;
const MIN_FRAME_BYTES = 320;

/**
 * CPython measures recursion by the stack in memory, of which some of its recursive functions use 16 bytes or none,
 * while they use hundreds on the host's. This makes each function that checks the limit take `MIN_FRAME_BYTES`.
 * It moves the stack pointer only where the function's exits set it back from a local.
 */
export function framePadder(module: Unit): (body: Uint8Array, functionIndex: number) => Uint8Array {
  const indexOf = (name: string): number => module.exported(name).index;
  const stackPointer = indexOf("__stack_pointer");
  const checks = [
    ...["Py_EnterRecursiveCall", "_Py_CheckRecursiveCall"].map(indexOf),
    StockFunction.checkDepth,
    StockFunction.checkDepthAgain,
  ];
  // additions.wat bounds its depth.
  const exempt = indexOf("_Py_Dealloc");

  return (body, functionIndex): Uint8Array => {
    const code = [...instructionsOf(body)];
    const operand = (at: number, skipped = 1): number =>
      new Reader(body.subarray((code[at]?.[1] ?? 0) + skipped)).unsigned();
    const is = (at: number, op: number, value?: number): boolean =>
      code[at]?.[0] === op && (value === undefined || operand(at) === value);
    const checksLimit = code.some(
      ([op], at) =>
        (op === I32_LOAD && operand(at, 2) === Thread.stackLimit) || (op === Op.call && checks.includes(operand(at))),
    );
    if (!checksLimit || functionIndex === exempt) return body;
    const read = code.findIndex((_, at) => is(at, Op.globalGet, stackPointer));
    const write = code.findIndex((_, at) => is(at, Op.globalSet, stackPointer));
    if (read < 0 || write < 0) return body;

    const hasFrame = is(read + 1, Op.i32Const) && is(read + 3, Op.localTee) && write <= read + 6;
    const isOnlySaved =
      (is(read + 1, Op.localSet) || is(read + 1, Op.localTee)) && is(write - 1, Op.localGet, operand(read + 1));
    const padding = MIN_FRAME_BYTES - (hasFrame ? operand(read + 1) : 0);
    if (!(hasFrame || isOnlySaved) || padding <= 0) return body;
    const end = code[hasFrame ? write : read]?.[2];
    const padded = new Writer().bytes(body.subarray(0, end)).byte(Op.globalGet).unsigned(stackPointer);
    padded
      .byte(Op.i32Const)
      .signed(padding & -16)
      .byte(Op.i32Sub)
      .byte(Op.globalSet)
      .unsigned(stackPointer);
    return padded.bytes(body.subarray(end)).view();
  };
}
