import { Boxed } from "../../engine/layout.ts";
import { call } from "./imports.ts";
import { box, mayBeCounted, type Value } from "./values.ts";
import { at, type Code, i32, i64, when, whenUnlikely } from "./wasm.ts";

// The code for the engine's reference counts. The count is the first word of whatever a value points to.

function ifCounted(value: Value, change: (pointer: Code) => Code): Code {
  if (!mayBeCounted(value)) return [];
  if (value.kind !== "boxed") return change(value.code);
  return when(i64.geU(value.code, i64.const(Boxed.counted)), change(i32.wrap(value.code)));
}

const addTo = (pointer: Code, amount: number): Code =>
  i32.store(at(pointer), i32.add(i32.load(at(pointer)), i32.const(amount)));

export const retain = (value: Value): Code => ifCounted(value, (pointer) => addTo(pointer, 1));

/** The boxed value, with a new reference for whoever gets it. */
export const retained = (value: Value): Code => [retain(value), box(value)];

export function release(value: Value, runtime: number): Code {
  return ifCounted(value, (pointer) => [
    addTo(pointer, -1),
    whenUnlikely(i32.eqz(i32.load(at(pointer))), call("destroyValue", i32.const(runtime), box(value))),
  ]);
}
