// Checks the numbers of layout.ts against the stock binary's code and data. The offsets that are best seen in a running
// interpreter are checked by guest/_sandglass/probes.py.
import { Op } from "../../src/limits/wasm/instructions.ts";
import { Reader } from "../../src/limits/wasm/reader.ts";
import {
  Config,
  Interpreter,
  Parser,
  Slot,
  StockFunction,
  Thread,
  Token,
  Variable,
} from "../../src/runtimes/python/engine/layout.ts";
import { instructionsOf, type Unit } from "./python-linker.ts";

/** Whether a number is right. */
type Probe = (value: number) => boolean;

const I32_LOAD = 0x28;
/** By which CPython's parser.c remembers the results of these rules. */
const RULE_NUMBERS = { expression: 1109, disjunction: 1117, bitwiseOr: 1132, awaitPrimary: 1140 } as const;

/** What can be asked about the stock binary. */
class Inspector {
  readonly #stock: Unit;
  readonly #data: Buffer;

  constructor(stock: Unit, data: Uint8Array) {
    this.#stock = stock;
    this.#data = Buffer.from(data.buffer, data.byteOffset, data.length);
  }

  word(address: number): number {
    return this.#data.readInt32LE(address);
  }

  /** The address of exported data. */
  address(name: string): number {
    const global = this.#stock.globals[this.#stock.exported(name).index - this.#stock.importedGlobals.length];
    return new Reader((global as Uint8Array).subarray(3)).unsigned();
  }

  /** The operands that a function, by name or index, gives to one kind of instruction. */
  operands(routine: string | number, wanted: number): number[] {
    const body = this.#stock.routine(String(routine)).body ?? Uint8Array.of(0);
    // A load has its alignment first.
    const skipped = wanted === I32_LOAD ? 2 : 1;
    return [...instructionsOf(body)].flatMap(([op, start]) =>
      op === wanted ? new Reader(body.subarray(start + skipped)).unsigned() : [],
    );
  }

  isConstantIn(routine: string | number): Probe {
    return (value) => this.operands(routine, Op.i32Const).includes(value);
  }

  isCalledBy(routine: string | number): Probe {
    return (index) => this.operands(routine, Op.call).includes(index);
  }

  calls(index: number, callee: string | number): boolean {
    return this.operands(index, Op.call).includes(this.#stock.routines.indexOf(this.#stock.routine(String(callee))));
  }

  /** Whether a slot of the table holds the function with this index. */
  holds(slot: number, index: number): boolean {
    return this.#stock.slots()[slot - 1] === this.#stock.routines[index];
  }

  /** Whether static data has a pointer to this text, and so many words on one that passes the probe. */
  follows(text: string, probe: Probe, words = 1): boolean {
    const pointer = Buffer.alloc(4);
    for (const textAt of this.#placesOf(Buffer.from(`${text}\0`))) {
      pointer.writeInt32LE(textAt);
      if (this.#placesOf(pointer).some((at) => probe(this.word(at + 4 * words)))) return true;
    }
    return false;
  }

  #placesOf(bytes: Buffer): number[] {
    const places: number[] = [];
    for (let at = this.#data.indexOf(bytes); at >= 0; at = this.#data.indexOf(bytes, at + 1)) places.push(at);
    return places;
  }
}

function variableProbes(binary: Inspector): Record<keyof typeof Variable, Probe> {
  return {
    // The stock stack lies right after the data.
    dataEnd: binary.isConstantIn("emscripten_stack_init"),
    heapEnd: binary.isConstantIn("emscripten_get_sbrk_ptr"),
    errno: binary.isConstantIn("__errno_location"),
    threadState: binary.isConstantIn("_PyThreadState_GetCurrent"),
    wasInterrupted: binary.isConstantIn("Py_RunMain"),
    alarms: binary.isConstantIn("_emscripten_check_timers"),
    alarmIntervals: (address) => address !== Variable.alarms && binary.isConstantIn("__getitimer")(address),
    builtInModules: (address) => address === binary.word(binary.address("PyImport_Inittab")),
  };
}

function functionProbes(binary: Inspector): Record<keyof typeof StockFunction, Probe> {
  const checksDepth: Probe = (index) =>
    binary.calls(index, "_Py_CheckRecursiveCall") && binary.operands(index, I32_LOAD).includes(Thread.stackLimit);
  const isBuiltIn =
    (name: string): Probe =>
    (index) =>
      binary.follows(name, (slot) => binary.holds(slot, index));
  const isRule =
    (number: number): Probe =>
    (index) =>
      binary.isConstantIn(index)(number) && binary.calls(index, StockFunction.readToken);
  return {
    finalize: binary.isCalledBy("Py_FinalizeEx"),
    runProgram: (index) => binary.isCalledBy("Py_RunMain")(index) && binary.isCalledBy("run_main")(index),
    trampoline: (index) => binary.calls(index, "_PyEM_TrampolineCall_JS"),
    pollSignals: (index) =>
      binary.isCalledBy("_PyEval_EvalFrameDefault")(index) && binary.calls(index, "_Py_CheckEmscriptenSignals_Helper"),
    checkDepth: checksDepth,
    checkDepthAgain: checksDepth,
    openLibrary: binary.isCalledBy("dlopen"),
    findSymbol: binary.isCalledBy("dlsym"),
    checkHandle: binary.isCalledBy("dlclose"),
    hash: isBuiltIn("hash"),
    len: isBuiltIn("len"),
    // An entry of `slotdefs` is a name, an offset, the function for classes, and this one.
    hashMethod: (index) => binary.follows("__hash__", (slot) => binary.holds(slot, index), 3),
    setAdd: binary.isCalledBy("_PySet_AddTakeRef"),
    setResize: binary.isCalledBy(StockFunction.setAdd),
    setMerge: (index) => [StockFunction.setAdd, StockFunction.setResize].every((each) => binary.calls(index, each)),
    setContains: binary.isCalledBy("_PySet_Contains"),
    setLookUp: binary.isCalledBy(StockFunction.setContains),
    setDiscard: isBuiltIn("discard"),
    setRemove: isBuiltIn("remove"),
    readToken: binary.isCalledBy(StockFunction.parseOperand),
    parseExpression: isRule(RULE_NUMBERS.expression),
    parseDisjunction: isRule(RULE_NUMBERS.disjunction),
    parseBitwiseOr: (index) => isRule(RULE_NUMBERS.bitwiseOr)(index) && binary.calls(index, index),
    parseOperand: isRule(RULE_NUMBERS.awaitPrimary),
    parseName: (index) =>
      binary.isCalledBy(StockFunction.parseExpression)(index) &&
      binary.operands(index, Op.i32Const).includes(Token.NAME),
    recall: (index) =>
      binary.operands(StockFunction.parseOperand, Op.call).includes(index) &&
      binary.calls(index, StockFunction.readToken),
    remember: (index) =>
      binary.isCalledBy(StockFunction.parseBitwiseOr)(index) && binary.calls(index, "_PyArena_Malloc"),
    tokenize: (index) => binary.calls(index, StockFunction.noteBrace),
    noteBrace: (index) => ["strlen", "strncpy", "PyMem_Realloc"].every((each) => binary.calls(index, each)),
  };
}

function failures<Name extends string>(
  group: string,
  table: Record<Name, number>,
  probes: Record<Name, Probe>,
): string[] {
  return (Object.keys(table) as Name[]).filter((name) => !probes[name](table[name])).map((name) => `${group}.${name}`);
}

/** Throws unless every number fits. `data` is the memory that the stock binary starts with. */
export function probeLayout(stock: Unit, data: Uint8Array): void {
  const binary = new Inspector(stock, data);
  const parserFields = binary.operands(StockFunction.parseExpression, I32_LOAD);
  const wrong = [
    ...failures("Variable", Variable, variableProbes(binary)),
    ...failures("StockFunction", StockFunction, functionProbes(binary)),
    ...failures("Interpreter", Interpreter, { config: binary.isConstantIn("_Py_GetConfig") }),
    ...Object.entries(Parser).flatMap(([name, offset]) => (parserFields.includes(offset) ? [] : `Parser.${name}`)),
    ...(Slot.firstInterceptor === stock.slots().length + 1 ? [] : ["Slot.firstInterceptor"]),
    ...Object.entries(Config).flatMap(([name, offset]) =>
      binary.follows(name, (word) => word === offset) ? [] : `Config.${name}`,
    ),
  ];
  if (wrong.length > 0) throw new Error(`These entries of layout.ts do not fit the binary: ${wrong.join(", ")}.`);
}

/** Throws unless a pattern of the build has matched as often as it did in the binary that it was written for. */
export function checkMatches(pattern: string, found: number, expected: number): void {
  if (found !== expected) throw new Error(`The pattern for ${pattern} has ${found} matches, not ${expected}.`);
}
