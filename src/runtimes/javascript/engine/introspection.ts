import type { Heap } from "./heap.ts";
import {
  ClassId,
  Context,
  JsClass,
  JsModule,
  JsObject,
  JsPromise,
  JsProxy,
  LIST_NEXT,
  MapIterator,
  MapRecord,
  MapState,
  Runtime,
  Tag,
} from "./layout.ts";
import type { Realm } from "./realm.ts";
import { pointerOf, tagOf, type Value } from "./value.ts";
import { ValueReader } from "./value-reader.ts";

// What JavaScript cannot ask about its own objects, read from the engine's memory.

/** The engine calls these "Object". */
const CLASS_NAMES: Readonly<Record<number, string>> = { [ClassId.proxy]: "Proxy", [ClassId.moduleNamespace]: "Module" };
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

const field =
  (offset: number, ...classIds: number[]) =>
  (realm: Realm, value: Value): Value =>
    realm.keep(realm.heap.value(dataOf(realm.heap, value, ...classIds) + offset));

export const INTROSPECTION: ReadonlyMap<string, (realm: Realm, value: Value) => Value> = new Map(
  Object.entries({
    classOf,
    iteratorState,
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
