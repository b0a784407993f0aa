import { ASSIGN_FLAGS, ClassId, JsObject, JsString, TypedClass } from "../../engine/layout.ts";
import type { Builder, Handler } from "../codegen/builder.ts";
import { retained } from "../codegen/counting.ts";
import { asBits, asClass, asFloat, asInt, asString, classIn, expectationOf } from "../codegen/guards.ts";
import { call } from "../codegen/imports.ts";
import { box, inLocal, isInt, isObject, type Value } from "../codegen/values.ts";
import {
  type Address,
  at,
  block,
  br,
  brIf,
  type Code,
  choose,
  f64,
  i32,
  i64,
  type Label,
  local,
  Type,
} from "../codegen/wasm.ts";
import { Caution, INTEGER, isOnly, NUMBER } from "../feedback.ts";
import { Seen } from "../support/records.ts";
import { unsignedResult } from "./arithmetic.ts";
import { lengthOfString } from "./properties.ts";
import { callForStatus, callOut, step } from "./step.ts";
import { overwrite } from "./variables.ts";

interface ElementType {
  /** Of its size in bytes. */
  readonly shift: number;
  readonly isFloat?: boolean;
  readonly load: (address: Address) => Code;
  /** Absent if a store does more than cut the number down. */
  readonly store?: (address: Address, value: Code) => Code;
}

const ELEMENT_TYPES = new Map<number, ElementType>([
  [TypedClass.uint8Clamped, { shift: 0, load: i32.load8U }],
  [TypedClass.int8, { shift: 0, load: i32.load8S, store: i32.store8 }],
  [TypedClass.uint8, { shift: 0, load: i32.load8U, store: i32.store8 }],
  [TypedClass.int16, { shift: 1, load: i32.load16S, store: i32.store16 }],
  [TypedClass.uint16, { shift: 1, load: i32.load16U, store: i32.store16 }],
  [TypedClass.int32, { shift: 2, load: i32.load, store: i32.store }],
  [TypedClass.uint32, { shift: 2, load: i32.load, store: i32.store }],
  [TypedClass.float32, { shift: 2, isFloat: true, load: f64.loadSingle, store: f64.storeSingle }],
  [TypedClass.float64, { shift: 3, isFloat: true, load: f64.load, store: f64.store }],
]);
const VALUE_SHIFT = 3;
const LAST_LATIN_1 = 0xff;

/** The count is 0 for an array that keeps its items as properties, and for a typed array that is detached. */
export const countOf = (array: Code): Code => i32.load(at(array, JsObject.count));
export const itemAt = (array: Code, index: Code, shift = VALUE_SHIFT): Address =>
  at(i32.add(i32.load(at(array, JsObject.items)), i32.shl(index, i32.const(shift))));

/** The class of the array or typed array at this depth, if it and an index in bounds above it may be counted on. */
function expectedClass(builder: Builder, depth: number): number | undefined {
  const seen = expectationOf(builder, depth);
  const hint = builder.feedback.hint(builder.instruction);
  if (builder.caution !== Caution.none || !isOnly(expectationOf(builder, depth - 1), INTEGER)) return undefined;
  if (seen === Seen.array && hint === 0) return ClassId.array;
  return seen === Seen.typedArray && ELEMENT_TYPES.has(hint) ? hint : undefined;
}

function checkedItem(builder: Builder, depth: number, classId: number): Address {
  const array = asClass(builder, builder.peek(depth), classId).code;
  const index = asInt(builder, builder.peek(depth - 1), expectationOf(builder, depth - 1)).code;
  builder.bailIf(i32.geU(index, countOf(array)));
  return at(builder.temporary(Type.i32, itemAt(array, index, ELEMENT_TYPES.get(classId)?.shift).base));
}

/** The code unit at an index of a string, which must be in bounds. */
export function codeUnit(builder: Builder, stringDepth: number): Value {
  const string = asString(builder, builder.peek(stringDepth)).code;
  const index = asInt(builder, builder.peek(), expectationOf(builder, 0)).code;
  builder.bailIf(i32.geU(index, lengthOfString(string)));
  const isWide = i32.ltS(i32.load(at(string, JsString.length)), i32.const(0));
  const wide = i32.load16U(at(i32.add(string, i32.shl(index, i32.const(1))), JsString.characters));
  return builder.define(
    "int",
    choose(Type.i32, isWide, wide, i32.load8U(at(i32.add(string, index), JsString.characters))),
  );
}

function getCharacter(builder: Builder): Value {
  const unit = codeUnit(builder, 1).code;
  builder.bailIf(i32.gtS(unit, i32.const(LAST_LATIN_1)));
  builder.frame.callsOut = true;
  builder.emit(builder.frame.setPc(builder.instruction.end));
  const character = builder.define(
    "string",
    call("characterAt", builder.context, box(builder.peek(1)), builder.peek().code, unit),
  );
  builder.bailUnless(character.code);
  return character;
}

/** Jumps to `otherwise` unless these are an array and an index inside it. */
function checkPlainItem(target: Code, key: Code, otherwise: Label): Code {
  return [
    brIf(otherwise, i32.eqz(i32.and(isObject(target), isInt(key)))),
    brIf(otherwise, i32.ne(classIn(i32.wrap(target)), i32.const(ClassId.array))),
    brIf(otherwise, i32.geU(i32.wrap(key), countOf(i32.wrap(target)))),
  ];
}

function getAnything(builder: Builder, pops: number): void {
  const target = box(builder.peek(1));
  const key = builder.define("boxed", box(builder.peek()));
  const item = builder.frame.locals.temporary(Type.i64);
  const quickly = (done: Label): Code =>
    block((otherwise) => [
      checkPlainItem(target, key.code, otherwise),
      local.set(item, i64.load(itemAt(i32.wrap(target), i32.wrap(key.code)))),
      retained(inLocal("boxed", item)),
      br(done),
    ]);
  const seen = expectationOf(builder, 1);
  const inEngine = call("getElement", builder.context, target, retained(key));
  callOut(builder, pops, () =>
    seen === 0 || seen & Seen.array ? block((done) => [quickly(done), inEngine], Type.i64) : inEngine,
  );
}

/** `pops` is 2, or 1 to keep the object for a call, or 0 to keep both for an assignment. */
function get(builder: Builder, pops: number): void {
  const classId = expectedClass(builder, 1);
  const type = ELEMENT_TYPES.get(classId ?? 0);
  const isCharacter = expectationOf(builder, 1) === Seen.string && isOnly(expectationOf(builder, 0), INTEGER);
  if (classId !== undefined) {
    const address = checkedItem(builder, 1, classId);
    const item = type
      ? builder.define(type.isFloat ? "float" : "int", type.load(address))
      : builder.define("boxed", i64.load(address));
    builder.replace(pops, classId === TypedClass.uint32 ? unsignedResult(builder, item) : item, "heap");
  } else if (isCharacter && builder.caution === Caution.none) builder.replace(pops, getCharacter(builder));
  // A key that stays must be converted once, and that is the interpreter's to do.
  else if (pops === 0 && !isKey(builder.peek())) step(builder);
  else getAnything(builder, pops);
}

const isKey = ({ kind }: Value): boolean => kind === "int" || kind === "string";

function putAnything(builder: Builder): void {
  const { context } = builder;
  callForStatus(builder, 1, () => {
    const value = box(builder.take());
    const key = box(builder.take());
    return call("setElement", context, box(builder.peek()), key, value, i32.const(ASSIGN_FLAGS));
  });
}

function put(builder: Builder): void {
  const classId = expectedClass(builder, 2);
  const type = ELEMENT_TYPES.get(classId ?? 0);
  const seen = expectationOf(builder, 0);
  if (classId === ClassId.array) overwrite(builder, checkedItem(builder, 2, classId), 2);
  else if (classId !== undefined && type?.store && isOnly(seen, NUMBER)) {
    const number = type.isFloat ? asFloat(builder, builder.peek()).code : asBits(builder, builder.peek(), seen);
    builder.emit(type.store(checkedItem(builder, 2, classId), number));
    builder.replace(3);
  } else putAnything(builder);
}

function toKey(builder: Builder): void {
  const seen = builder.caution === Caution.none ? expectationOf(builder, 0) : 0;
  if (isOnly(seen, INTEGER)) asInt(builder, builder.peek(), seen);
  else if (seen === Seen.string) asString(builder, builder.peek());
  else if (!isKey(builder.peek())) step(builder);
}

export const ELEMENTS: Record<string, Handler> = {
  get_array_el: (builder) => get(builder, 2),
  get_array_el2: (builder) => get(builder, 1),
  get_array_el3: (builder) => get(builder, 0),
  put_array_el: put,
  to_propkey: toKey,
};
