// The probes for the part of layout.ts that only the second tier uses. engine-probes.ts runs them.

import * as layout from "../../src/runtimes/javascript/engine/layout.ts";
import { pointerOf } from "../../src/runtimes/javascript/engine/value.ts";
import type { Probe, Specimen } from "./engine-specimen.ts";

const { Closure, Definition, FunctionCode, NATIVE_VARIANT_SHIFT, Native, NativeFunction, Reference } = layout;

const NATIVES: Readonly<Record<keyof typeof Native, string>> = {
  values: "[].values",
  nextItem: "[].values().next",
  pop: "[].pop",
  push: "[].push",
  charCodeAt: "''.charCodeAt",
  min: "Math.min",
  max: "Math.max",
  abs: "Math.abs",
  floor: "Math.floor",
  ceil: "Math.ceil",
  sqrt: "Math.sqrt",
  trunc: "Math.trunc",
  imul: "Math.imul",
  clz32: "Math.clz32",
  typedLength: "Object.getPrototypeOf(Int8Array).prototype.__lookupGetter__('length')",
};

/** One probe for each field of a table, made from its name. */
function each(table: object, probeFor: (name: string) => Probe): Record<string, Probe> {
  return Object.fromEntries(Object.keys(table).map((name) => [name, probeFor(name)]));
}

function nativeOf(engine: Specimen, code: string, fields: { code?: number; variant?: number } = {}): number {
  const { code: codeAt, variant } = { ...NativeFunction, ...fields };
  const address = engine.address(code);
  return engine.heap.word(address + codeAt) | (engine.heap.view.getUint8(address + variant) << NATIVE_VARIANT_SHIFT);
}

/** Whether it tells which of six arguments a closure uses. */
function showsCaptured(engine: Specimen, fields: Partial<Record<keyof typeof Definition, number>>): boolean {
  const { flags, isCaptured, size } = { ...Definition, ...fields };
  const code = "(a, b, c, d, e, f) => () => b + c + e";
  const definitions = engine.heap.word(engine.dataOf(code) + FunctionCode.definitions);
  const isSet = (index: number): boolean =>
    (engine.heap.view.getUint8(definitions + index * size + flags) & isCaptured) !== 0;
  return [0, 1, 2, 3, 4, 5].filter(isSet).join() === "1,2,4";
}

const firstReference = (engine: Specimen, code: string, offset: number = Closure.references): number =>
  engine.heap.word(engine.heap.word(engine.address(code) + offset));
const CLOSURE = "((kept) => () => kept)(77)";
const ITERATOR = "var list = [1, 2, 3, 4], items = list.values(); items.next(); items.next(); items.next(); items";

function tellsApart(having: string, lacking: string): Probe {
  return (engine, flag) =>
    [having, lacking]
      .map((code) => engine.heap.view.getUint16(engine.address(code) + layout.OBJECT_FLAGS, true) & flag)
      .join() === `${flag},0`;
}

export const TIER_PROBES = {
  Definition: each(Definition, (name) => (engine, number) => showsCaptured(engine, { [name]: number })),
  Closure: {
    references: (engine, offset) =>
      engine.heap.word(engine.heap.word(firstReference(engine, CLOSURE, offset) + Reference.address)) === 77,
  },
  Reference: {
    address: (engine, offset) => engine.heap.word(engine.heap.word(firstReference(engine, CLOSURE) + offset)) === 77,
    isConstant: (engine, offset) =>
      ["const a = 1; () => a", "let b = 1; () => b"]
        .map((code) => engine.heap.bytes[firstReference(engine, code) + offset])
        .join() === "1,0",
  },
  NativeFunction: each(
    NativeFunction,
    (name) => (engine, offset) => nativeOf(engine, "Math.max", { [name]: offset }) === Native.max,
  ),
  Native: each(Native, (name) => (engine, number) => nativeOf(engine, NATIVES[name as keyof typeof Native]) === number),
  ArrayIterator: {
    source: (engine, offset) => engine.heap.value(engine.dataOf(ITERATOR) + offset) === engine.evaluate("list"),
    kind: (engine, offset) => engine.heap.word(engine.dataOf(ITERATOR) + offset) === 1,
    index: (engine, offset) => engine.heap.word(engine.dataOf(ITERATOR) + offset) === 3,
  },
  ShapeIndex: {
    isShared: (engine, offset) =>
      ["({ a: 1 })", "var o = { a: 1, z: 2 }; delete o.a; o"]
        .map((code) => engine.heap.bytes[engine.shapeOf(code) + offset])
        .join() === "1,0",
    mask: (engine, offset) => engine.heap.word(engine.shapeOf("({})") + offset) === 3,
    capacity: (engine, offset) => engine.heap.word(engine.shapeOf("({})") + offset) === 2,
    prototype: (engine, offset) =>
      engine.heap.word(engine.shapeOf("[]") + offset) === pointerOf(engine.evaluate("Array.prototype")),
  },
  ObjectFlag: {
    isArrayPrototype: tellsApart("Array.prototype", "[]"),
    extensible: tellsApart("({})", "Object.preventExtensions({})"),
    exotic: tellsApart("new Proxy({}, {})", "({})"),
    fastArray: tellsApart("[1]", "Object.freeze([1])"),
  },
  TypedClass: each(
    layout.TypedClass,
    (name) => (engine, id) =>
      engine.heap.classId(engine.address(`new ${name.charAt(0).toUpperCase()}${name.slice(1)}Array()`)) === id,
  ),
  TypeName: each(layout.TypeName, (name) => (engine, atom) => engine.reader.atom(atom) === name),
} satisfies Record<string, Record<string, Probe>>;
