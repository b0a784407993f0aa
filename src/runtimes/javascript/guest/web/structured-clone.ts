import { notProvided } from "../core/errors.ts";
import { BOXED_KINDS, isObjectLike, kindOf } from "../util/types.ts";
import { missingArgs } from "../util/validate.ts";

type Fields = Record<string, unknown>;

const ERROR_CLASSES = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

function uncloneable(value: unknown): Error {
  const isFunction = typeof value === "function";
  const shown = isObjectLike(value) && !isFunction ? `#<${kindOf(value).replace("Proxy", "Object")}>` : String(value);
  return new DOMException(`${shown} could not be cloned.`, "DataCloneError");
}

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
      return (source as ArrayBuffer).slice(0);
    case "SharedArrayBuffer":
      return source;
  }
  if (!BOXED_KINDS.includes(kind) || kind === "Symbol") throw uncloneable(source);
  return Object(source.valueOf());
}

function cloneGraph(root: unknown): unknown {
  const copies = new Map<object, object>();

  function clone(source: unknown): unknown {
    if (typeof source === "symbol") throw uncloneable(source);
    if (!isObjectLike(source)) return source;
    const known = copies.get(source);
    if (known) return known;
    const kind = kindOf(source);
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

export function structuredClone(...args: [value?: unknown, options?: StructuredSerializeOptions]): unknown {
  if (args.length === 0) throw missingArgs("value");
  const transferred = [...(args[1]?.transfer ?? [])];
  if (!transferred.every((item: Transferable): boolean => kindOf(item) === "ArrayBuffer" && "transfer" in item)) {
    throw notProvided("Transferring an object");
  }
  const copy = cloneGraph(args[0]);
  for (const buffer of transferred) (buffer as ArrayBuffer).transfer(0);
  return copy;
}
