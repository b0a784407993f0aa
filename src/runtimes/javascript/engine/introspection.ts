import { carryAsyncContext, interceptGlobal } from "./context-hooks.ts";
import type { Heap } from "./heap.ts";
import {
  ClassId,
  Context,
  Frame,
  JsClass,
  JsModule,
  JsObject,
  JsPromise,
  JsProxy,
  JsString,
  LastMatch,
  LIST_NEXT,
  MapIterator,
  MapRecord,
  MapState,
  Runtime,
  Tag,
} from "./layout.ts";
import type { Realm } from "./realm.ts";
import { makeValue, pointerOf, tagOf, UNDEFINED, type Value } from "./value.ts";
import { ValueReader } from "./value-reader.ts";

// What JavaScript cannot ask about its own objects, read from the engine's memory.

/** The engine calls these "Object". */
const CLASS_NAMES: Readonly<Record<number, string>> = { [ClassId.proxy]: "Proxy", [ClassId.moduleNamespace]: "Module" };
const MAX_BUILT_INS = 255;
const ITERATORS = [ClassId.mapIterator, ClassId.setIterator];

function objectOf(heap: Heap, value: Value, classIds?: readonly number[]): number {
  const object = pointerOf(value);
  if (tagOf(value) === Tag.object && (!classIds || classIds.includes(heap.classId(object)))) return object;
  throw new TypeError("The argument is not of the right class");
}

function dataOf(heap: Heap, value: Value, ...classIds: number[]): number {
  return heap.word(objectOf(heap, value, classIds) + JsObject.data);
}

function classOf(realm: Realm, value: Value): Value {
  const { heap, runtime } = realm;
  const id = heap.classId(objectOf(heap, value));
  const atom = heap.word(heap.word(runtime + Runtime.classes) + id * JsClass.size + JsClass.name);
  return realm.import(CLASS_NAMES[id] ?? new ValueReader(heap, runtime, 256).atom(atom));
}

/** How a Map's or Set's iterator iterates (0 keys, 1 values, 2 entries), and how many entries it has passed. */
function iteratorState(realm: Realm, value: Value): Value {
  const { heap } = realm;
  const iterator = dataOf(heap, value, ...ITERATORS);
  const source = heap.value(iterator + MapIterator.source);
  const current = heap.word(iterator + MapIterator.record);
  let passed = 0;
  if (current !== 0 && tagOf(source) === Tag.object) {
    const head = heap.word(pointerOf(source) + JsObject.data) + MapState.records;
    for (let link = head; link !== current + MapRecord.link; ) {
      link = heap.word(link + LIST_NEXT);
      if (link === head) break;
      if (heap.bytes[link - MapRecord.link + MapRecord.deleted] === 0) passed++;
    }
  }
  return realm.import([heap.word(iterator + MapIterator.kind), passed]);
}

/** Gives each object in the array its number: see patches/original-built-ins.wat. */
function numberBuiltIns({ heap }: Realm, list: Value): Value {
  const array = objectOf(heap, list, [ClassId.array]);
  const count = heap.word(array + JsObject.count);
  if (count > MAX_BUILT_INS) throw new RangeError("There are too many built-ins to number");
  for (let index = 0; index < count; index++) {
    const object = objectOf(heap, heap.value(heap.word(array + JsObject.items) + index * 8));
    heap.bytes[object + JsObject.builtInNumber] = index + 1;
  }
  return UNDEFINED;
}

/** Where a group of the last match starts and ends, or nothing if it took no part. Group -1 is the last one. */
function lastMatchRange(realm: Realm, index: Value): Value {
  const { heap } = realm;
  const count = heap.word(LastMatch.bytes) / 8;
  const group = (pointerOf(index) | 0) < 0 ? Math.max(1, count - 1) : pointerOf(index);
  const [start = 0, end = 0] = [0, 4].map((field) =>
    group < count ? heap.word(LastMatch.groups + group * 8 + field) : 0,
  );
  if (start === 0 || end === 0) return UNDEFINED;
  const input = heap.word(LastMatch.input);
  const isWide = heap.word(input + JsString.length) >>> 31;
  return realm.import([start, end].map((address) => (address - input - JsString.characters) >> isWide));
}

/** What called the innermost running call of a function: null if nothing did, and undefined if there is none. */
function callerOf(realm: Realm, callee: Value): Value {
  const { heap } = realm;
  for (let frame = heap.word(realm.runtime + Runtime.frame); frame !== 0; ) {
    const isFound = heap.value(frame + Frame.function) === callee;
    frame = heap.word(frame + Frame.caller);
    if (isFound) return frame === 0 ? makeValue(Tag.null) : realm.keep(heap.value(frame + Frame.function));
  }
  return UNDEFINED;
}

const field =
  (offset: number, ...classIds: number[]) =>
  (realm: Realm, value: Value): Value =>
    realm.keep(realm.heap.value(dataOf(realm.heap, value, ...classIds) + offset));

export const INTROSPECTION: ReadonlyMap<string, (realm: Realm, value: Value) => Value> = new Map(
  Object.entries({
    classOf,
    iteratorState,
    numberBuiltIns,
    carryAsyncContext,
    interceptGlobal,
    callerOf,
    lastMatchRange,
    lastMatchInput: (realm: Realm): Value => realm.keep(realm.heap.value(LastMatch.input)),
    iteratorSource: field(MapIterator.source, ...ITERATORS),
    promiseResult: field(JsPromise.result, ClassId.promise),
    proxyTarget: field(JsProxy.target, ClassId.proxy),
    proxyHandler: field(JsProxy.handler, ClassId.proxy),
    promiseState: (realm: Realm, value: Value): Value =>
      realm.import(realm.heap.word(dataOf(realm.heap, value, ClassId.promise) + JsPromise.state)),
  }),
);

/** Whether this is the promise that the engine keeps for a module's evaluation. */
export function isModulePromise({ heap, context }: Realm, promise: Value): boolean {
  const head = context + Context.modules;
  for (let link = heap.word(head + LIST_NEXT); link !== head; link = heap.word(link + LIST_NEXT)) {
    if (heap.value(link - JsModule.link + JsModule.promise) === promise) return true;
  }
  return false;
}
