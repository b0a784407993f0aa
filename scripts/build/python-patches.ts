// Changes to single instructions of the stock binary, for what is inlined and so cannot be replaced as a function.
import { Op } from "../../src/limits/wasm/instructions.ts";
import { Writer } from "../../src/limits/wasm/writer.ts";
import { Frame, Slot, StockFunction, Thread } from "../../src/runtimes/python/engine/layout.ts";
import { instructionsOf, type Unit } from "./python-linker.ts";
import { checkMatches } from "./python-probes.ts";

/**
 * `find` and each of `replace` are instructions, with commas between them. `call NAME` calls a stock function, and
 * `call $NAME` the one that a .wat file exports as "patch NAME". There must be one replacement for each match.
 */
interface Patch {
  readonly routine: string | number;
  readonly find: string;
  readonly replace: readonly string[];
}

const OPCODES: Readonly<Record<string, number>> = {
  "local.get": Op.localGet,
  "local.set": Op.localSet,
  "local.tee": Op.localTee,
  "i32.const": Op.i32Const,
  "i32.load": 0x28,
  "i32.add": 0x6a,
  "i32.shr_u": 0x76,
};

/** The locals of a loop that probes a set's table. */
interface ProbeLocals {
  readonly key: number;
  readonly hash: number;
  readonly mask: number;
  /** How the loop's `perturb` first gets the hash: `local.get` or `local.tee`. */
  readonly from: "get" | "tee";
}

/** The variable `perturb`, which held the shifted hash, comes to hold the shift, and hashing.wat gives the bits. */
function probing(routine: number, perturb: number, loops: readonly ProbeLocals[]): Patch[] {
  const starts = loops.map(({ hash, from }) => ({
    routine,
    find: `local.${from} ${hash}, local.set ${perturb}`,
    replace: [`${from === "tee" ? `local.set ${hash}, ` : ""}i32.const 0, local.set ${perturb}`],
  }));
  const step = {
    routine,
    find: `local.get ${perturb}, i32.const 5, i32.shr_u, local.tee ${perturb}`,
    replace: loops.map(
      ({ key, hash, mask }) =>
        `local.get ${key}, local.get ${hash}, local.get ${mask}, ` +
        `local.get ${perturb}, i32.const 5, i32.add, local.tee ${perturb}, call $shiftedHash`,
    ),
  };
  return [...starts, step];
}

const EVALUATE = "_PyEval_EvalFrameDefault";

/**
 * After the interpreter has looked up from its work, preemption.wat may give it another frame. In its loop, local 0 is
 * the thread, 1 the frame, 4 the top of the frame's stack, 5 whether a handler has failed, and 6 the operand.
 */
function preempting(helper: string, stackTopAt: number, next: number, count: number): Patch {
  const find = `call _Py_HandlePending, local.set 5, local.get ${stackTopAt}, i32.load 0, local.set 4`;
  const replacement =
    `call _Py_HandlePending, local.tee 5, local.get ${next}, local.get 6, call $${helper}, local.set ${next}, ` +
    `local.get 0, i32.load ${Thread.frame}, local.tee 1, i32.load ${Frame.stackTop}, local.set 4`;
  return { routine: EVALUATE, find, replace: Array<string>(count).fill(replacement) };
}

const PATCHES: readonly Patch[] = [
  ...probing(StockFunction.setAdd, 12, [{ key: 1, hash: 2, mask: 5, from: "get" }]),
  ...probing(StockFunction.setLookUp, 10, [{ key: 1, hash: 2, mask: 4, from: "get" }]),
  ...probing(StockFunction.setMerge, 5, [{ key: 8, hash: 10, mask: 4, from: "tee" }]),
  ...probing(StockFunction.setResize, 9, [
    { key: 11, hash: 10, mask: 1, from: "tee" },
    { key: 10, hash: 11, mask: 1, from: "tee" },
  ]),
  ...[StockFunction.setContains, StockFunction.setDiscard, StockFunction.setRemove].map((routine) => ({
    routine,
    find: `call ${StockFunction.setLookUp}`,
    replace: ["call $lookUpSet"],
  })),
  { routine: `slot ${Slot.classHash}`, find: "call PyLong_AsSsize_t", replace: ["call $takeClassHash"] },

  // JUMP_BACKWARD has three forms.
  preempting("preemptAtJump", 2, 3, 3),
  preempting("preemptAtResume", 3, 2, 1),

  { routine: StockFunction.noteBrace, find: "call strlen", replace: Array<string>(3).fill("call $lengthOfRest") },
  { routine: StockFunction.noteBrace, find: "call strncpy", replace: Array<string>(2).fill("call $copyRest") },
  // One of its calls is inlined.
  { routine: StockFunction.tokenize, find: "call strlen", replace: ["call $lengthOfRest"] },
  { routine: StockFunction.tokenize, find: "call strncpy", replace: ["call $copyRest"] },

  // `len`, as a function and as the instructions CALL_LEN and GET_LEN.
  { routine: StockFunction.len, find: "call PyObject_Size", replace: ["call $length"] },
  { routine: StockFunction.len, find: "call PyLong_FromLong", replace: ["call $lengthAsInt"] },
  { routine: EVALUATE, find: "call PyObject_Size", replace: ["call $length", "call $length"] },
  // Three of these have nothing to do with lengths, and get what they got before.
  { routine: EVALUATE, find: "call PyLong_FromLong", replace: Array<string>(5).fill("call $lengthAsInt") },
];

function assemble(text: string, stock: Unit, additions: Unit): Buffer {
  const code = new Writer();
  for (const instruction of text.split(", ")) {
    const [name = "", operand] = instruction.split(" ");
    if (name === "call" && operand) {
      const callee = operand.startsWith("$") ? additions.routine(`patch ${operand.slice(1)}`) : stock.routine(operand);
      // The linker follows a call by the caller's own list of functions.
      if (!stock.routines.includes(callee)) stock.routines.push(callee);
      code.byte(Op.call).unsigned(stock.routines.indexOf(callee));
    } else {
      code.byte(OPCODES[name] as number);
      // A load has its alignment before its offset.
      if (name === "i32.load") code.byte(2);
      if (operand) code.unsigned(Number(operand));
    }
  }
  return Buffer.from(code.view());
}

export function applyPatches(stock: Unit, additions: Unit): void {
  for (const { routine: name, find, replace } of PATCHES) {
    const routine = stock.routine(String(name));
    const body = routine.body as Uint8Array;
    const pattern = assemble(find, stock, additions);
    const starts = Array.from(instructionsOf(body), ([, start]) => start);
    const matches = starts.filter((start) => pattern.equals(body.subarray(start, start + pattern.length)));
    checkMatches(`"${find}" in ${name}`, matches.length, replace.length);
    const code = new Writer();
    let copied = 0;
    for (const [index, start] of matches.entries()) {
      code.bytes(body.subarray(copied, start)).bytes(assemble(replace[index] as string, stock, additions));
      copied = start + pattern.length;
    }
    routine.body = code.bytes(body.subarray(copied)).view();
  }
}
