import { ClassId, Context, JsObject, Scratch } from "./layout.ts";
import type { Realm } from "./realm.ts";
import { pointerOf, UNDEFINED, type Value } from "./value.ts";

/** See patches/async-context.wat. */
export function carryAsyncContext(realm: Realm, holder: Value): Value {
  realm.heap.setWord(Scratch.asyncHolder, pointerOf(realm.keep(holder)));
  return UNDEFINED;
}

/** Takes a native function of a context, and the Proxy that is to be its global. See patches/live-globals.wat. */
export function interceptGlobal(realm: Realm, pair: Value): Value {
  const { heap } = realm;
  const items = heap.word(pointerOf(pair) + JsObject.items);
  const native = heap.word(items);
  const proxy = heap.value(items + 8);
  if (heap.classId(native) !== ClassId.nativeFunction || heap.classId(pointerOf(proxy)) !== ClassId.proxy)
    throw new TypeError("The argument is not of the right class");
  const global = heap.word(native + JsObject.data) + Context.global;
  heap.setWord(pointerOf(proxy) + JsObject.items, heap.word(global));
  heap.setValue(global, realm.keep(proxy));
  return UNDEFINED;
}
