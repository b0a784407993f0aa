import fc from "fast-check";
import { expect, test } from "vitest";
import { Op, readInstruction } from "../../src/limits/wasm/instructions.ts";
import { ModuleSections, Section } from "../../src/limits/wasm/module.ts";
import { Reader } from "../../src/limits/wasm/reader.ts";
import { Heap } from "../../src/runtimes/javascript/engine/heap.ts";
import { FunctionCode } from "../../src/runtimes/javascript/engine/layout.ts";
import { GuestFunction } from "../../src/runtimes/javascript/tier/bytecode/guest-function.ts";
import { OPCODES } from "../../src/runtimes/javascript/tier/bytecode/opcodes.ts";
import { compile } from "../../src/runtimes/javascript/tier/compile.ts";
import { Feedback } from "../../src/runtimes/javascript/tier/feedback.ts";
import { isRefusal } from "../../src/runtimes/javascript/tier/refusal.ts";
import { Site } from "../../src/runtimes/javascript/tier/support/records.ts";

const [FUNCTION, CODE, DEFINITIONS, RECORD] = [1000, 2000, 4000, 8000];
const opcodeOf = (name) => OPCODES.findIndex((info) => info.name === name);
const heap = new Heap();

/** Random instructions. Operands are added to or taken off the stack as needed, so that much of it is compiled. */
function assemble(pieces) {
  const chunks = pieces.map(({ opcode, operand }) => {
    const { name, bytes, pops, pushes } = OPCODES[opcode];
    const isJump = /^(if_|goto|catch|gosub)/.test(name);
    const taken = pops + (/call|array_from|eval/.test(name) ? Number(/\d/.exec(name)?.[0] ?? operand) : 0);
    const operands = Array.from({ length: taken }, (_, at) => opcodeOf(`get_loc${(operand + at) % 3}`));
    const instruction = isJump
      ? [opcodeOf(pops ? "if_true" : "goto"), 0, 0, 0, 0]
      : [opcode, operand, 0, 0, 0, 0, 0, 0, 0, 0].slice(0, bytes);
    return {
      isJump,
      code: [...operands, ...instruction, ...Array(isJump ? 0 : pushes).fill(opcodeOf(`put_loc${operand % 3}`))],
    };
  });
  const starts = chunks.map((_, index) => chunks.slice(0, index).flatMap(({ code }) => code).length);
  const bytes = Uint8Array.from([...chunks.flatMap(({ code }) => code), opcodeOf("return_undef")]);
  for (const [index, { isJump, code }] of chunks.entries()) {
    const at = starts[index] + code.length - 4;
    if (isJump) new DataView(bytes.buffer).setInt32(at, starts[pieces[index].target % starts.length] - at, true);
  }
  return bytes;
}

function compileHostile(code, noise, asLoop) {
  heap.bytes.set(code, CODE);
  for (let at = 0; at <= code.length; at++) {
    heap.setWord(RECORD + at * Site.size + Site.seen, noise[at % noise.length].seen);
    heap.setWord(RECORD + at * Site.size + Site.hint, noise[at % noise.length].hint);
  }
  heap.bytes[DEFINITIONS + 8] = noise[0].hint & 4;
  heap.setWord(FUNCTION + FunctionCode.code, CODE);
  heap.setWord(FUNCTION + FunctionCode.definitions, DEFINITIONS);
  for (const field of ["argumentCount", "variableCount"]) heap.view.setUint16(FUNCTION + FunctionCode[field], 4, true);
  heap.view.setUint16(FUNCTION + FunctionCode.stackSize, 12, true);
  const feedback = Object.assign(new Feedback(heap, RECORD), { coversAll: true });
  try {
    return compile(
      new GuestFunction(heap, FUNCTION, code.length),
      feedback,
      500,
      asLoop ? { offset: 0, depth: 0 } : undefined,
    );
  } catch (error) {
    if (isRefusal(error)) return undefined;
    throw error;
  }
}

/** For each `loop`: whether the fuel is tested before any other control instruction. */
function loopsOf(module) {
  const [body] = new ModuleSections(module).entries(Section.code, (reader) => reader.sized());
  const reader = new Reader(body);
  reader.each(() => reader.bytes(2));
  const ops = [];
  while (!reader.done) ops.push([reader.position, readInstruction(reader)]);
  return ops.flatMap(([, op], index) => {
    if (op !== Op.loop) return [];
    const test = ops.findIndex(([, later], at) => at > index && later < Op.localGet && later !== Op.block);
    const isCheck = ops[test][1] === Op.brIf && ops[test - 1][1] === Op.i32LtS && ops[test - 3][1] === Op.globalGet;
    return [ops[test][1] === Op.unreachable || isCheck];
  });
}

test("hostile bytecode and records are refused, or give a valid module in which each loop tests the fuel", () => {
  const opcode = fc.oneof(fc.nat(OPCODES.length - 1), fc.nat(OPCODES.length - 1), fc.constant(opcodeOf("if_true")));
  const pieces = fc.array(fc.record({ opcode, operand: fc.nat(3), target: fc.nat() }), { minLength: 1, maxLength: 9 });
  const oneKind = fc.nat(9).map((bit) => 1 << bit);
  const seen = fc.oneof(
    fc.nat(),
    fc.tuple(oneKind, oneKind, oneKind).map(([a, b, c]) => a | (b << 10) | (c << 20)),
  );
  const hint = fc.oneof(fc.nat(), fc.nat(400), fc.constantFrom(0, 0x10001, 0x800001));
  const noise = fc.array(fc.record({ seen, hint }), { minLength: 1 });
  let loops = 0;
  const code = fc.oneof(pieces.map(assemble), pieces.map(assemble), fc.uint8Array({ minLength: 1 }));
  const property = fc.property(code, noise, fc.boolean(), (...hostile) => {
    const module = compileHostile(...hostile);
    if (!module) return;
    expect(() => new WebAssembly.Module(module)).not.toThrow();
    expect(loopsOf(module)).not.toContain(false);
    loops += loopsOf(module).length;
  });
  fc.assert(property, { seed: 22, numRuns: 800 });
  expect(loops).toBeGreaterThan(80);
});
