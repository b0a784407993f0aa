import type { Code } from "./wasm.ts";

/**
 * All the functions that compiled code may call: the engine's, and the support module's. None is the host's.
 * A signature has its parameters, a colon and its result: i for i32, l for i64, d for f64.
 */
export const IMPORTS = {
  interpret: "illliii:l",
  interruptNow: "i:i",
  destroyValue: "il:",
  closeVariables: "iii:",
  construct: "illiii:l",
  callNative: "illiii:l",
  makeFunction: "iliii:l",
  newPlainObject: "i:l",
  newArray: "iii:l",
  getProperty: "ilili:l",
  getElement: "ill:l",
  setElement: "illli:i",
  typeOf: "il:i",
  isInstance: "ill:i",
  concatenate: "ill:l",
  remainder: "dd:d",
  finish: "iiillii:l",
  step: "iiillii:i",
  findValue: "ii:l",
  findWritable: "ii:i",
  typedLength: "i:i",
  storeProperty: "ililii:i",
  isTruthy: "il:i",
  areIdentical: "ill:i",
  characterAt: "ilii:i",
  startArray: "ii:i",
  dropIterator: "iii:",
  closeArray: "ii:i",
} as const;

/** Of a compiled function, which is also that of `interpret`, and of a compiled loop. */
export const CALL_SIGNATURE: string = IMPORTS.interpret;
export const LOOP_SIGNATURE = "illii:i";

export const call = (name: keyof typeof IMPORTS, ...args: Code[]): Code => [args, 0x10, { imported: name }];

/** Calls the function at a slot of the engine's table. `CALL_SIGNATURE` is each module's first type. */
export const callSlot = (slot: Code, ...args: Code[]): Code => [args, slot, 0x11, 0, 0];
