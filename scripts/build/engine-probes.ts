// Tries each offset of layout.ts on the engine that was just built. A probe must hold for the table's number and fail
// for the next word, so none can pass by being empty. The parser's offsets are checked where patches use them.

import * as layout from "../../src/runtimes/javascript/engine/layout.ts";
import { Machine } from "../../src/runtimes/javascript/engine/machine.ts";
import { EXCEPTION, fromNumber, pointerOf, tagOf } from "../../src/runtimes/javascript/engine/value.ts";
import { type Probe, Specimen } from "./engine-specimen.ts";
import { TIER_PROBES } from "./tier-probes.ts";

const { Atom, ClassId, Context, EvalFlag, JsClass, JsModule, JsObject, LIST_NEXT, MapRecord, Runtime, Slot } = layout;

const isWord =
  (code: string, expected: number): Probe =>
  (engine, offset) =>
    engine.heap.word(engine.address(code) + offset) === expected;

/** The object's data holds the value of `expected` there. */
const holds =
  (code: string, expected: string): Probe =>
  (engine, offset) =>
    engine.heap.value(engine.dataOf(code) + offset) === engine.evaluate(expected);

/** A field of an object's data is a number that depends on the object. */
const varies =
  (cases: Record<string, number>, size: 1 | 4 = 4): Probe =>
  (engine, offset) =>
    Object.entries(cases).every(([code, expected]) => {
      const address = engine.dataOf(code) + offset;
      return (size === 1 ? engine.heap.bytes[address] : engine.heap.word(address)) === expected;
    });

const firesHook =
  (hook: keyof typeof Slot, code: string, flags = 0): Probe =>
  (engine, offset) => {
    engine.heap.setWord(engine.runtime + offset, Slot[hook]);
    engine.evaluate(code, flags);
    return engine.fired.has(hook);
  };

const fitsAtom = (engine: Specimen, atom: number, name: string): boolean => engine.reader.atom(atom) === name;
const innermostFrame = ({ heap, runtime }: Specimen): number => heap.word(runtime + Runtime.frame);

function nameOfClass(engine: Specimen, id: number, { classes, size, name }: Record<string, number>): unknown {
  const table = engine.heap.word(engine.runtime + (classes ?? Runtime.classes));
  return engine.reader.atom(engine.heap.word(table + id * (size ?? JsClass.size) + (name ?? JsClass.name)));
}

function growsBy(engine: Specimen, address: number, bytes: number): boolean {
  const before = engine.heap.word(address);
  engine.evaluate(`var kept = new ArrayBuffer(${bytes})`);
  return Math.abs(engine.heap.word(address) - before - bytes) < 4096;
}

/** Compiles a module, and gives its address. */
const compileModule = (engine: Specimen): number =>
  pointerOf(engine.evaluate("", EvalFlag.module | EvalFlag.compileOnly));

/** Runs a module, and gives its address. */
function runModule(engine: Specimen, code: string): number {
  engine.evaluate(code, EvalFlag.module);
  return engine.heap.word(engine.context + Context.modules + LIST_NEXT) - JsModule.link;
}

/** A RegExp's data is its source and then its program, which is a string. */
function programByte(engine: Specimen, code: string, offset: number): number | undefined {
  const program = engine.heap.word(engine.address(code) + JsObject.data + 4);
  return engine.heap.bytes[program + layout.JsString.characters + offset];
}

/** An iterator that stands at a Map's one entry. */
const STARTED = "var map = new Map([[1, 2]]), started = map.entries(); started.next(); started";
const recordOf = (engine: Specimen): number => engine.heap.word(engine.dataOf(STARTED) + layout.MapIterator.record);
const ROPE = "var left = 'a'.repeat(9000), right = 'b'.repeat(9000); left + right";
const GENERATOR = "var generator = (async function* () { await 0 })()";

const PROBES = {
  Runtime: {
    // A growing list asks for its true size, and a hook of another type traps.
    usableSize(engine, offset) {
      engine.heap.setWord(engine.runtime + offset, Slot.rejection);
      try {
        engine.evaluate("[].push(1)");
        return false;
      } catch (error) {
        return error instanceof WebAssembly.RuntimeError;
      }
    },
    mallocState: (engine, offset) => growsBy(engine, engine.runtime + offset + layout.MallocState.used, 100_000),
    atoms(engine, offset) {
      const name = engine.heap.word(engine.heap.word(engine.runtime + offset) + Atom.return * 4);
      return name === engine.address("'return'");
    },
    classes: (engine, classes) => nameOfClass(engine, ClassId.promise, { classes }) === "Promise",
    stackLimit(engine, offset) {
      engine.heap.setWord(engine.runtime + offset, layout.HEAP_BASE);
      return engine.evaluate("1") === EXCEPTION;
    },
    exception: (engine, offset) =>
      engine.evaluate("throw 7") === EXCEPTION && engine.heap.value(engine.runtime + offset) === fromNumber(7),
    uncatchable(engine, offset) {
      Object.assign(engine, { interrupt: () => engine.realm.evaluate("1", "stop", 0) });
      engine.heap.setWord(engine.runtime + Runtime.interruptHandler, Slot.interrupt);
      return engine.evaluate("for (;;);") === EXCEPTION && engine.heap.bytes[engine.runtime + offset] === 1;
    },
    isOutOfMemory(engine, offset) {
      engine.heap.bytes[engine.runtime + offset] = 1;
      engine.realm.machine.exports.throwOutOfMemory(engine.context);
      return tagOf(engine.realm.takeException()) === layout.Tag.uninitialized;
    },
    frame: (engine, offset) =>
      engine.heap.word(engine.runtime + offset) === 0 &&
      engine.withHost("(host) => void host()", () => engine.heap.word(engine.runtime + offset) > layout.STATIC_END),
    interruptHandler: firesHook("interrupt", "for (let i = 0; i < 1e5; i++);"),
    rejectionTracker: firesHook("rejection", "Promise.reject()"),
    resolveModule: firesHook("resolveModule", "import 'x'", EvalFlag.module),
    loadModule: firesHook("loadModule", "import 'x'", EvalFlag.module),
    strip(engine, offset) {
      engine.heap.bytes[engine.runtime + offset] = 3;
      return !String(engine.reader.read(engine.evaluate("String(() => 12345)"))).includes("12345");
    },
  },
  MallocState: {
    used: (engine, offset) => growsBy(engine, engine.runtime + Runtime.mallocState + offset, 100_000),
    // A collection is due at once, and then sets the next to half as much again as is in use.
    collectAt(engine, offset) {
      const state = engine.runtime + Runtime.mallocState;
      engine.heap.setWord(state + offset, 0);
      engine.evaluate("({})");
      return Math.abs(engine.heap.word(state + offset) / engine.heap.word(state + layout.MallocState.used) - 1.5) < 0.1;
    },
  },
  Context: {
    runtime: (engine, offset) => engine.heap.word(engine.context + offset) === engine.runtime,
    global: (engine, offset) => engine.heap.value(engine.context + offset) === engine.evaluate("globalThis"),
    randomState(engine, offset) {
      const draw = (): bigint => {
        engine.heap.setValue(engine.context + offset, 12_345n);
        return engine.evaluate("Math.random()");
      };
      const first = draw();
      return first === draw();
    },
    pollCountdown(engine, offset) {
      engine.heap.setWord(engine.context + offset, 5000);
      engine.evaluate("for (let i = 0; i < 100; i++);");
      return Math.abs(engine.heap.word(engine.context + offset) - 4700) < 250;
    },
    modules: (engine, offset) =>
      compileModule(engine) + JsModule.link === engine.heap.word(engine.context + offset + LIST_NEXT),
  },
  Frame: {
    caller: (engine, offset) =>
      engine.withHost("var outer = (host) => void (() => void host())(); outer", () => {
        const caller = engine.heap.word(innermostFrame(engine) + offset);
        return engine.heap.value(caller + layout.Frame.function) === engine.evaluate("outer");
      }),
    function: (engine, offset) =>
      engine.withHost(
        "var outer = (host) => void host(); outer",
        () => engine.heap.value(innermostFrame(engine) + offset) === engine.evaluate("outer"),
      ),
  },
  JsObject: {
    flags: (engine, offset) =>
      ["[1]", "Object.freeze([1])"]
        .map((code) => engine.heap.view.getUint8(engine.address(code) + offset) & layout.FAST_ARRAY_FLAG)
        .join() === `${layout.FAST_ARRAY_FLAG},0`,
    classId: (engine, offset) => engine.heap.view.getUint16(engine.address("[]") + offset, true) === ClassId.array,
    builtInNumber: (engine, offset) =>
      engine.heap.word(
        engine.address("var key = {}, refs = [new WeakRef(key), new WeakRef(key)]; key") + offset - 3,
      ) === 2,
    shape: (engine, offset) =>
      engine.heap.word(engine.heap.word(engine.address("({ a: 1, b: 2, c: 3 })") + offset) + layout.Shape.count) === 3,
    values: (engine, offset) => engine.heap.word(engine.heap.word(engine.address("({ a: 77 })") + offset)) === 77,
    data: (engine, offset) => engine.heap.word(engine.heap.word(engine.address("new ArrayBuffer(77)") + offset)) === 77,
    items: (engine, offset) => engine.heap.word(engine.heap.word(engine.address("[77]") + offset)) === 77,
    count: isWord("new Uint8Array(77)", 77),
  },
  Shape: {
    count: (engine, offset) => engine.heap.word(engine.shapeOf("({ a: 1, b: 2, c: 3 })") + offset) === 3,
    properties: (engine, offset) =>
      fitsAtom(engine, engine.heap.word(engine.shapeOf("({ key: 1 })") + offset + 4), "key"),
  },
  JsClass: {
    size: (engine, size) => nameOfClass(engine, ClassId.promise, { size }) === "Promise",
    name: (engine, name) => nameOfClass(engine, ClassId.promise, { name }) === "Promise",
  },
  JsString: {
    length: isWord("'seven'.repeat(3)", 15),
    atomKind: (engine, offset) =>
      ["'return'", "Symbol()"].map((code) => engine.heap.word(engine.address(code) + offset) >>> 30).join() === "1,3",
    characters: isWord("'abcd'", 0x64636261),
  },
  Rope: {
    left: (engine, offset) => engine.heap.value(engine.address(ROPE) + offset) === engine.evaluate("left"),
    right: (engine, offset) => engine.heap.value(engine.address(ROPE) + offset) === engine.evaluate("right"),
  },
  JsBigInt: { length: isWord("2n ** 200n", 7), limbs: isWord("2n ** 200n + 77n", 77) },
  Bytecode: {
    flags(engine, offset) {
      const hasDebug = (): number =>
        engine.heap.view.getUint8(engine.dataOf("() => 1") + offset) & layout.HAS_DEBUG_FLAG;
      const before = hasDebug();
      engine.heap.bytes[engine.runtime + Runtime.strip] = 3;
      return before !== 0 && hasDebug() === 0;
    },
    length: varies({ "() => {}": 1, "() => 1": 2 }),
  },
  RegExpProgram: {
    groupCount: (engine, offset) => programByte(engine, "/(a)(b)(c)(d)/", offset) === 5,
    search: (engine, offset) => programByte(engine, "/a/", offset) === layout.RegExpOp.tryTargetFirst,
    afterSearch: (engine, offset) => programByte(engine, "/a/", offset) === layout.RegExpOp.startGroup,
  },
  // The search is a choice, a step and a jump back. Group 0 starts after it, and then the pattern.
  RegExpOp: {
    textStart: (engine, op) => programByte(engine, "/^/", 21) === op && programByte(engine, "/^/m", 21) !== op,
    jump: (engine, op) => programByte(engine, "/a/", 14) === op,
    tryTargetFirst: (engine, op) => programByte(engine, "/a??/", 21) === op,
    tryNextFirst: (engine, op) => programByte(engine, "/a|b/", 21) === op,
    startGroup: (engine, op) => programByte(engine, "/(a)/", 21) === op,
  },
  JsArrayBuffer: {
    length: varies({ "new ArrayBuffer(77)": 77 }),
    isDetached: varies({ "new ArrayBuffer(1)": 0, "var buffer = new ArrayBuffer(1); buffer.transfer(); buffer": 1 }, 1),
    bytes: (engine, offset) =>
      engine.heap.word(engine.heap.word(engine.dataOf("Uint32Array.of(77).buffer") + offset)) === 77,
  },
  AsyncGenerator: {
    state: varies({
      [`${GENERATOR}; generator.next(); generator`]: layout.AsyncGeneratorState.executing,
      [`${GENERATOR}; generator.throw(); generator`]: layout.AsyncGeneratorState.completed,
    }),
    queue(engine, offset) {
      const head = engine.dataOf(`${GENERATOR}; generator`) + offset;
      return engine.heap.word(head) === head && engine.heap.word(head + LIST_NEXT) === head;
    },
  },
  JsPromise: {
    state: varies({ "new Promise(() => {})": 0, "Promise.resolve()": 1, "Promise.reject()": 2 }),
    result: holds("Promise.resolve(77)", "77"),
  },
  JsProxy: { target: holds("new Proxy(Math, JSON)", "Math"), handler: holds("new Proxy(Math, JSON)", "JSON") },
  JsModule: {
    link: (engine, offset) =>
      compileModule(engine) + offset === engine.heap.word(engine.context + Context.modules + LIST_NEXT),
    promise: (engine, offset) =>
      engine.heap.classId(engine.heap.word(runModule(engine, "") + offset)) === ClassId.promise,
    meta: (engine, offset) =>
      engine.heap.value(runModule(engine, "globalThis.meta = import.meta") + offset) === engine.evaluate("meta"),
  },
  MapIterator: {
    source: holds(STARTED, "map"),
    kind: varies({ "new Map().keys()": 0, "new Map().values()": 1, "new Map().entries()": 2 }),
    record: (engine, offset) =>
      engine.heap.word(engine.dataOf(STARTED) + offset) + MapRecord.link ===
      engine.heap.word(engine.dataOf("map") + layout.MapState.records + LIST_NEXT),
  },
  MapRecord: {
    deleted(engine, offset) {
      const address = recordOf(engine) + offset;
      const before = engine.heap.bytes[address];
      engine.evaluate("map.clear()");
      return before === 0 && engine.heap.bytes[address] === 1;
    },
    link: (engine, offset) =>
      recordOf(engine) + offset === engine.heap.word(engine.dataOf("map") + layout.MapState.records + LIST_NEXT),
  },
  MapState: {
    records: (engine, offset) =>
      engine.heap.word(recordOf(engine) + MapRecord.link + LIST_NEXT) === engine.dataOf("map") + offset,
  },
  Atom: Object.fromEntries(
    Object.keys(Atom).map((name): [string, Probe] => [name, (engine, atom) => fitsAtom(engine, atom, name)]),
  ),
  ...TIER_PROBES,
  ClassId: Object.fromEntries(
    Object.entries({
      object: "({})",
      array: "[]",
      error: "new Error()",
      nativeFunction: "Math.max",
      uint8Array: "new Uint8Array()",
      mapIterator: "new Map().keys()",
      setIterator: "new Set().keys()",
      bytecodeFunction: "() => {}",
      boundFunction: "Object.bind()",
      proxy: "new Proxy({}, {})",
      promise: "Promise.resolve()",
      moduleNamespace: undefined,
    }).map(([name, code]): [string, Probe] => [
      name,
      (engine, id) => engine.heap.classId(pointerOf(engine.evaluate(code ?? "", code ? 0 : EvalFlag.module))) === id,
    ]),
  ),
} satisfies { [Table in keyof typeof layout]?: Record<string, Probe> };

/** The tables of layout.ts that are our own, or that no object shows. */
const NOT_PROBED = [
  ...["Register", "Scratch", "LastMatch", "Sort", "Step", "Slot"],
  ...[
    "EvalFlag",
    "Tag",
    "Boxed",
    "PropertyFlag",
    "AsyncGeneratorState",
    "Op",
    "StockFunction",
    "Parser",
    "FunctionDraft",
    "VariableDraft",
    "CallFlag",
    "Watch",
    // patches/second-tier.wat counts the interpreter's own uses of these.
    "FunctionCode",
    "FrameState",
    "Block",
  ],
];

/** Throws if an offset is wrong, or has no probe. */
export async function probeLayout(engine: Uint8Array<ArrayBuffer>): Promise<void> {
  const module = await WebAssembly.compile(engine);
  const passes = (probe: Probe, offset: number): boolean => {
    try {
      return probe(new Specimen(new Machine(module, false), new Map()), offset);
    } catch {
      // A wrong offset may well break the engine.
      return false;
    }
  };
  const faults: string[] = [];
  for (const [table, fields] of Object.entries(layout)) {
    if (typeof fields !== "object" || NOT_PROBED.includes(table)) continue;
    for (const [field, offset] of Object.entries(fields as Record<string, number>)) {
      const probe = (PROBES as Record<string, Record<string, Probe>>)[table]?.[field];
      if (!probe) faults.push(`${table}.${field} has no probe.`);
      else if (!passes(probe, offset)) faults.push(`${table}.${field} is not ${offset}.`);
      else if (passes(probe, offset + 4)) faults.push(`The probe of ${table}.${field} also holds for a wrong number.`);
    }
  }
  if (faults.length > 0) throw new Error(`layout.ts does not fit the engine:\n${faults.join("\n")}`);
}
