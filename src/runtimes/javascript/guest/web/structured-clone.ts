import { invalidArgType, notProvided } from "../core/errors.ts";
import { BOXED_KINDS, isObjectLike, kindOf } from "../util/types.ts";
import { codedError, missingArgs } from "../util/validate.ts";
import type { Message } from "./channel-end.ts";
import { copiers, dataCloneError, kindToClone, transferables, uncloneableMessage, untransferable } from "./cloning.ts";

type Fields = Record<string, unknown>;

const ERROR_CLASSES = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

const uncloneable = (value: unknown): Error => dataCloneError(uncloneableMessage(value));

function copyError(source: Error): Error {
  const Class = ERROR_CLASSES.find((candidate: { name: string }): boolean => candidate.name === source.name) ?? Error;
  const copy = new Class(Object.hasOwn(source, "message") ? source.message : undefined);
  copy.stack = source.stack as string;
  return copy;
}

/** A copy of all but the values inside, which may lead back here. */
function emptyCopy(source: object, kind: string, clone: (value: unknown) => unknown): object {
  if (ArrayBuffer.isView(source)) {
    const length = kind === "DataView" ? source.byteLength : (source as Uint8Array).length;
    return new (Reflect.get(globalThis, kind))(clone(source.buffer), source.byteOffset, length);
  }
  switch (kind) {
    case "Object":
      return {};
    case "Array":
      return new Array((source as unknown[]).length);
    case "Map":
      return new Map();
    case "Set":
      return new Set();
    case "Date":
      return new Date(source as Date);
    case "RegExp":
      return new RegExp(source as RegExp);
    case "Error":
      return copyError(source as Error);
    case "ArrayBuffer":
      if ((source as ArrayBuffer).detached) throw dataCloneError("An ArrayBuffer is detached and could not be cloned.");
      return (source as ArrayBuffer).slice(0);
    case "SharedArrayBuffer":
      return source;
  }
  if (!BOXED_KINDS.includes(kind) || kind === "Symbol") throw uncloneable(source);
  return Object(source.valueOf());
}

/** `copies` starts with the successors of what is being transferred. */
function cloneGraph(root: unknown, copies: Map<object, object>): unknown {
  function clone(source: unknown): unknown {
    if (typeof source === "symbol") throw uncloneable(source);
    if (!isObjectLike(source)) return source;
    const known = copies.get(source);
    if (known) return known;
    if (transferables.has(source)) {
      const message = "Object that needs transfer was found in message but not listed in transferList";
      throw codedError(TypeError, "ERR_MISSING_TRANSFERABLE_IN_TRANSFER_LIST", message);
    }
    const copier = copiers.get(source);
    if (copier) return copies.set(source, copier()).get(source);
    const kind = kindToClone(source);
    if (kind === "Object" && /^(?:Blob|File)$/.test(Reflect.get(source, Symbol.toStringTag))) {
      return (source as Blob).slice(0, undefined, (source as Blob).type);
    }
    const copy = emptyCopy(source, kind, clone);
    copies.set(source, copy);
    if (kind === "Object" || kind === "Array") {
      for (const key of Object.keys(source)) {
        const value = clone((source as Fields)[key]);
        if (key !== "__proto__") (copy as Fields)[key] = value;
        else Object.defineProperty(copy, key, { value, enumerable: true, writable: true, configurable: true });
      }
    } else if (copy instanceof Map) {
      for (const [key, value] of Map.prototype.entries.call(source)) copy.set(clone(key), clone(value));
    } else if (copy instanceof Set) {
      for (const value of Set.prototype.values.call(source)) copy.add(clone(value));
    } else if (kind === "Error" && Object.hasOwn(source, "cause")) {
      Object.defineProperty(copy, "cause", {
        value: clone((source as Error).cause),
        writable: true,
        configurable: true,
      });
    }
    return copy;
  }

  return clone(root);
}

const isIterable = (value: unknown): value is Iterable<object> =>
  isObjectLike(value) && typeof Reflect.get(value, Symbol.iterator) === "function";

/** A list, or options that have one. */
export function transferListOf(given: unknown): object[] {
  if (given === undefined || given === null) return [];
  const list = isIterable(given) ? given : isObjectLike(given) ? Reflect.get(given, "transfer") : null;
  if (list === undefined || isIterable(list)) return [...(list ?? [])];
  const name = isObjectLike(given) ? "options.transfer" : "transferList";
  throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", `Optional ${name} argument must be an iterable`);
}

/** Nothing is taken from the sender unless all can be copied. */
export function cloneMessage(value: unknown, transfer: readonly object[]): Message {
  const copies = new Map<object, object>();
  const commits = new Map<object, () => unknown>();
  for (const item of transfer.filter((each) => !untransferable.has(each))) {
    const port = transferables.get(item);
    if (!port && kindOf(item) !== "ArrayBuffer") {
      if (/Stream$/.test(item?.constructor?.name)) throw notProvided("Transferring a stream");
      throw codedError(TypeError, "ERR_INVALID_TRANSFER_OBJECT", "Found invalid object in transferList");
    }
    if (commits.has(item))
      throw dataCloneError(`Transfer list contains duplicate ${port ? "MessagePort" : "ArrayBuffer"}`);
    if (port?.isDetached()) throw dataCloneError("MessagePort in transfer list is already detached");
    const [successor, commit] = port?.prepare() ?? [undefined, (): unknown => (item as ArrayBuffer).transfer(0)];
    if (successor) copies.set(item, successor);
    commits.set(item, commit);
  }
  const ports = [...copies.values()];
  const data = cloneGraph(value, copies);
  for (const commit of commits.values()) commit();
  return { data, ports };
}

export function structuredClone(...args: [value?: unknown, options?: StructuredSerializeOptions]): unknown {
  if (args.length === 0) throw missingArgs("value");
  if (typeof (args[1] ?? {}) !== "object") throw invalidArgType("options", "of type object", args[1]);
  return cloneMessage(args[0], transferListOf(args[1]?.transfer)).data;
}
