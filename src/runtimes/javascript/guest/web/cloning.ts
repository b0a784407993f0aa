// What `structuredClone` and V8's serializer agree on.

import { isObjectLike, kindOf } from "../util/types.ts";

/** An object such as a port, which a message can only hand over. */
export interface Transferable {
  isDetached(): boolean;
  /** The object that is to take its place, and the step that makes it so once the whole message has been copied. */
  prepare(): [successor: object, commit: () => void];
}

export const transferables = new WeakMap<object, Transferable>();
export const untransferable = new WeakSet<object>();
/** Objects of the library's, such as keys, that say how to copy them. */
export const copiers = new WeakMap<object, () => object>();

/** `process.env` is a Proxy here and not in Node. */
export const kindToClone = (value: object): string => (value === process.env ? "Object" : kindOf(value));

export function uncloneableMessage(value: unknown): string {
  const isObject = isObjectLike(value) && typeof value !== "function";
  return `${isObject ? `#<${kindOf(value).replace("Proxy", "Object")}>` : String(value)} could not be cloned.`;
}

export const dataCloneError = (message: string): Error => new DOMException(message, "DataCloneError");
