import { Reference } from "../../engine/layout.ts";
import type { Builder, Handler } from "../codegen/builder.ts";
import { expectationOf, specialize } from "../codegen/guards.ts";
import { box, UNINITIALIZED, type Value } from "../codegen/values.ts";
import { type Address, at, type Code, i32, i64, Type } from "../codegen/wasm.ts";
import { Caution } from "../feedback.ts";
import { step } from "./step.ts";

/** Pops the top operand into memory that holds a reference, and lets go of what was there. */
export function overwrite(builder: Builder, address: Address, alsoPops = 0): void {
  const old = builder.define("boxed", i64.load(address));
  builder.emit(i64.store(address, box(builder.take())));
  builder.replace(alsoPops);
  builder.release({ value: old, hold: "own" });
}

/** Pushes a second slot for the top operand, for an instruction that both stores it and leaves it. */
function duplicate(builder: Builder): void {
  const { value, hold } = builder.slotAt(0);
  builder.push(value, hold === "own" ? "heap" : hold);
}

/** A `let` or a `const` has this value until its declaration has run. The interpreter makes the error. */
function checkInitialized(builder: Builder, value: Value): void {
  if (value.kind !== "boxed" || (value.bits !== undefined && value.bits !== UNINITIALIZED.bits)) return;
  builder.bailIf(i64.eq(value.code, UNINITIALIZED.code));
}

// The function's own variables

export function readVariable(builder: Builder): Value {
  const index = builder.instruction.operand;
  return builder.state.variables[index]?.value ?? builder.define("boxed", i64.load(builder.frame.variableAt(index)));
}

function pushVariable(builder: Builder, value: Value): void {
  const slot = builder.state.variables[builder.instruction.operand];
  if (!slot) builder.push(value, "heap");
  else builder.push(value, slot.hold === "stable" ? "stable" : "variable");
}

/** Pops the top operand into the instruction's variable. */
export function writeVariable(builder: Builder): void {
  const { state, frame, instruction } = builder;
  const index = instruction.operand;
  if (!state.variables[index]) {
    overwrite(builder, frame.variableAt(index));
    return;
  }
  const slot = builder.slotAt(0);
  if (slot.hold === "stable") state.stack.pop();
  builder.assign(index, slot.hold === "stable" ? slot : { value: builder.take(), hold: "own" });
}

function put(builder: Builder): void {
  const isInLocal = builder.state.variables[builder.instruction.operand] !== undefined;
  if (isInLocal && builder.caution === Caution.none) specialize(builder, builder.peek(), expectationOf(builder, 0));
  writeVariable(builder);
}

function set(builder: Builder): void {
  put(builder);
  pushVariable(builder, readVariable(builder));
}

function checked(handler: Handler): Handler {
  return (builder): void => {
    checkInitialized(builder, readVariable(builder));
    handler(builder);
  };
}

function getChecked(builder: Builder): void {
  const value = readVariable(builder);
  checkInitialized(builder, value);
  pushVariable(builder, value);
}

// Those of the functions around it, and globals

function referenceOf(builder: Builder): Code {
  return builder.temporary(Type.i32, i32.load(at(builder.frame.references, builder.instruction.operand * 4)));
}

const addressIn = (builder: Builder, reference: Code): Address =>
  at(builder.temporary(Type.i32, i32.load(at(reference, Reference.address))));

function getOuter(builder: Builder, isChecked: boolean): void {
  const value = builder.define("boxed", i64.load(addressIn(builder, referenceOf(builder))));
  if (isChecked) checkInitialized(builder, value);
  builder.push(value, "heap");
}

const putOuter = (builder: Builder): void => overwrite(builder, addressIn(builder, referenceOf(builder)));

function putOuterChecked(builder: Builder, reference: Code): void {
  const address = addressIn(builder, reference);
  builder.bailIf(i64.eq(i64.load(address), UNINITIALIZED.code));
  overwrite(builder, address);
}

/** A global that is not a plain variable looks uninitialized, and the interpreter then asks the global object. */
function global(handler: Handler): Handler {
  return (builder): void => (builder.caution === Caution.none ? handler : step)(builder);
}

export const VARIABLES: Record<string, Handler> = {
  get_loc: (builder) => pushVariable(builder, readVariable(builder)),
  get_loc_check: getChecked,
  get_loc_checkthis: getChecked,
  put_loc: put,
  set_loc: set,
  put_loc_check: checked(put),
  set_loc_check: checked(set),
  put_loc_check_init(builder): void {
    builder.bailIf(i64.ne(box(readVariable(builder)), UNINITIALIZED.code));
    writeVariable(builder);
  },
  set_loc_uninitialized(builder): void {
    builder.push(UNINITIALIZED);
    writeVariable(builder);
  },
  get_var_ref: (builder) => getOuter(builder, false),
  get_var_ref_check: (builder) => getOuter(builder, true),
  put_var_ref: putOuter,
  set_var_ref(builder): void {
    duplicate(builder);
    putOuter(builder);
  },
  put_var_ref_check: (builder) => putOuterChecked(builder, referenceOf(builder)),
  get_var: global((builder) => getOuter(builder, true)),
  get_var_undef: global((builder) => getOuter(builder, true)),
  put_var: global((builder) => {
    const reference = referenceOf(builder);
    builder.bailIf(i32.load8U(at(reference, Reference.isConstant)));
    putOuterChecked(builder, reference);
  }),
};
