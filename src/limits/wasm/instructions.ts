import type { Reader } from "./reader.ts";
import { readValueType, skipBlockType, unsupportedFeature } from "./types.ts";

const BULK_PREFIX = 0xfc;
const SIMD_PREFIX = 0xfd;

/** A prefixed instruction is `prefix << 16 | number`. */
export const Op = {
  unreachable: 0x00,
  block: 0x02,
  loop: 0x03,
  if: 0x04,
  else: 0x05,
  try: 0x06,
  catch: 0x07,
  throw: 0x08,
  rethrow: 0x09,
  throwRef: 0x0a,
  end: 0x0b,
  br: 0x0c,
  brIf: 0x0d,
  brTable: 0x0e,
  return: 0x0f,
  call: 0x10,
  callIndirect: 0x11,
  returnCall: 0x12,
  returnCallIndirect: 0x13,
  delegate: 0x18,
  catchAll: 0x19,
  drop: 0x1a,
  select: 0x1b,
  tryTable: 0x1f,
  localGet: 0x20,
  localSet: 0x21,
  localTee: 0x22,
  globalGet: 0x23,
  globalSet: 0x24,
  tableGet: 0x25,
  tableSet: 0x26,
  memoryGrow: 0x40,
  i32Const: 0x41,
  i32Eq: 0x46,
  i32LtS: 0x48,
  i32LtU: 0x49,
  i32Sub: 0x6b,
  i32Mul: 0x6c,
  i32DivU: 0x6e,
  refFunc: 0xd2,
  memoryInit: 0xfc0008,
  memoryCopy: 0xfc000a,
  memoryFill: 0xfc000b,
  tableInit: 0xfc000c,
  tableCopy: 0xfc000e,
  tableGrow: 0xfc000f,
  tableFill: 0xfc0011,
} as const;

function unknown(...codes: number[]): Error {
  return unsupportedFeature(`the unknown instruction ${codes.map((code) => `0x${code.toString(16)}`).join(" ")}`);
}

function skipMemoryOperand(reader: Reader): void {
  if (reader.unsigned() & 0x40) reader.skipNumber();
  reader.skipNumber();
}

function skipBulk(reader: Reader, number: number): void {
  if (number >= 19 && number <= 22) throw unsupportedFeature("wide arithmetic");
  if (number > 17) throw unknown(BULK_PREFIX, number);
  if (number < 8) return;
  reader.skipNumber();
  if (number === 8 || number === 10 || number === 12 || number === 14) reader.skipNumber();
}

function skipSimd(reader: Reader, number: number): void {
  // Its results differ from one processor to the next, and so would verdicts.
  if (number >= 0x100 && number <= 0x113) throw unsupportedFeature("relaxed SIMD");
  if (number > 0xff) throw unknown(SIMD_PREFIX, number);
  if (number <= 0x0b || (number >= 0x54 && number <= 0x5d)) skipMemoryOperand(reader);
  if (number === 0x0c || number === 0x0d) reader.bytes(16);
  if ((number >= 0x15 && number <= 0x22) || (number >= 0x54 && number <= 0x5b)) reader.byte();
}

function skipCatchClause(reader: Reader): void {
  const hasTag = reader.byte() < 2;
  if (hasTag) reader.skipNumber();
  reader.skipNumber();
}

function skipOperands(reader: Reader, op: number): void {
  switch (op) {
    case 0x00: // unreachable
    case 0x01: // nop
    case 0x05: // else
    case 0x0a: // throw_ref
    case 0x0b: // end
    case 0x0f: // return
    case 0x19: // catch_all
    case 0x1a: // drop
    case 0x1b: // select
    case 0xd1: // ref.is_null
      return;
    case 0x07: // catch
    case 0x08: // throw
    case 0x09: // rethrow
    case 0x0c: // br
    case 0x0d: // br_if
    case 0x10: // call
    case 0x12: // return_call
    case 0x18: // delegate
    case 0xd2: // ref.func
      reader.skipNumber();
      return;
    case Op.block:
    case Op.loop:
    case Op.if:
    case Op.try:
      skipBlockType(reader);
      return;
    case Op.tryTable:
      skipBlockType(reader);
      reader.each(() => skipCatchClause(reader));
      return;
    case Op.brTable:
      for (let labels = reader.unsigned(); labels >= 0; labels--) reader.skipNumber();
      return;
    case Op.callIndirect:
    case Op.returnCallIndirect:
      reader.skipNumber();
      reader.skipNumber();
      return;
    case 0x1c: // select with a type
      reader.each(() => readValueType(reader));
      return;
    case 0x43: // f32.const
    case 0x44: // f64.const
      reader.bytes(op === 0x43 ? 4 : 8);
      return;
    case 0xd0: // ref.null
      readValueType(reader);
      return;
    case 0x14:
    case 0x15:
    case 0xd4:
    case 0xd5:
    case 0xd6:
      throw unsupportedFeature("typed references");
    case 0xd3:
    case 0xfb:
      throw unsupportedFeature("garbage collection");
    case 0xe0:
    case 0xe1:
    case 0xe2:
    case 0xe3:
    case 0xe4:
    case 0xe5:
    case 0xe6:
      throw unsupportedFeature("stack switching");
    case 0xfe:
      throw unsupportedFeature("threads (atomic instructions)");
    default:
      throw unknown(op);
  }
}

/**
 * Passes over arithmetic, integer constants, locals, loads and stores, and returns how many there were. They are most of
 * any function, so this does the work of `readInstruction` for them without its calls and checks.
 */
export function skipPlainInstructions(reader: Reader): number {
  const { source } = reader;
  let at = reader.position;
  for (let count = 0; ; count++) {
    const op = source[at] ?? Op.end;
    let next = at + 1;
    // An alignment of one byte that names no memory is the usual kind.
    const isAccess = op >= 0x28 && op <= 0x3e && (source[next++] ?? 0x40) < 0x40;
    const hasNumber = isAccess || (op >= Op.localGet && op <= Op.localTee) || op === Op.i32Const || op === 0x42;
    if (hasNumber) while ((source[next++] ?? 0) >= 0x80);
    if (!(hasNumber || (op >= 0x45 && op <= 0xc4)) || next > source.length) {
      reader.position = at;
      return count;
    }
    at = next;
  }
}

/** Reads one instruction, passing over its operands, and refuses by name any that it does not know. */
export function readInstruction(reader: Reader): number {
  const op = reader.byte();
  if (op >= 0x45 && op <= 0xc4) return op; // arithmetic
  if ((op >= 0x20 && op <= 0x26) || (op >= 0x3f && op <= 0x42))
    reader.skipNumber(); // variables, sizes, integers
  else if (op >= 0x28 && op <= 0x3e) skipMemoryOperand(reader);
  else if (op === BULK_PREFIX || op === SIMD_PREFIX) {
    const number = reader.unsigned();
    (op === BULK_PREFIX ? skipBulk : skipSimd)(reader, number);
    return (op << 16) | number;
  } else skipOperands(reader, op);
  return op;
}
