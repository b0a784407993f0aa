import { natives } from "../core/natives.ts";
import { BOXED_KINDS, isError } from "../util/types.ts";
import { arrayEntries, bufferContents, limitedEntries, printPair, promiseContents } from "./entries.ts";
import { errorKeys, errorText } from "./error.ts";
import { namedKeys, ownKeys, withoutIndexes } from "./keys.ts";
import { functionTitle, type Identity, title } from "./names.ts";
import { type Printer, withoutColor } from "./options.ts";
import { printPrimitive } from "./primitives.ts";

/** How one kind of object prints. */
export interface Shape {
  keys: PropertyKey[];
  /** Text that stands for the object by itself, such as a date or a stack. */
  base?: string;
  /** The style of `base`, when nothing follows it. */
  style?: string;
  open: string;
  /** The entries that come before the properties. Absent when there are none. */
  contents?: ((level: number) => string[]) | undefined;
}

const TYPED_ARRAY_DETAILS = ["BYTES_PER_ELEMENT", "length", "byteLength", "byteOffset", "buffer"];

function listShape(printer: Printer, list: unknown[], kind: string, identity: Identity): Shape {
  const { showHidden } = printer.options;
  const isPlain = identity.className === "Array" && !identity.tag;
  const details = showHidden && kind !== "Array" ? TYPED_ARRAY_DETAILS : [];
  const contents = (level: number): string[] => {
    const entries = arrayEntries(printer, list, level);
    for (const key of details) {
      const value = Reflect.get(list, key);
      const text = key === "buffer" ? `ArrayBuffer { byteLength: ${value.byteLength} }` : printer.print(value, level);
      entries.push(`[${key}]: ${text}`);
    }
    return entries;
  };
  return {
    keys: namedKeys(list, showHidden),
    open: isPlain ? "[" : `${title(identity, kind, `(${list.length})`)} [`,
    contents: list.length + details.length > 0 ? contents : undefined,
  };
}

function collectionShape(printer: Printer, value: object, kind: string, identity: Identity): Omit<Shape, "keys"> {
  const prototype = (kind === "Map" ? Map : Set).prototype as Map<unknown, unknown>;
  const size: number = Reflect.get(prototype, "size", value);
  const contents = (level: number): string[] =>
    limitedEntries(printer, prototype.entries.call(value), size, ([key, item]: unknown[]): string =>
      kind === "Map"
        ? `${printer.print(key, level, 2)} => ${printer.print(item, level, 2)}`
        : printer.print(key, level, 2),
    );
  return { open: `${title(identity, kind, `(${size})`)} {`, contents: size > 0 ? contents : undefined };
}

function iteratorShape(printer: Printer, value: object, kind: string): Omit<Shape, "keys"> {
  const { entries, isKeyValue } = natives.previewEntries(value as never);
  return {
    open: `[${isKeyValue ? kind.replace("Iterator", "Entries") : kind}] {`,
    contents: (level: number): string[] =>
      limitedEntries(printer, entries, entries.length, (item: unknown): string =>
        isKeyValue ? printPair(printer, item as unknown[], level) : printer.print(item, level, 2),
      ),
  };
}

function boxedShape(printer: Printer, value: object, kind: string, identity: Identity, keys: PropertyKey[]): Shape {
  const { className, tag } = identity;
  const primitive: unknown = Reflect.get(globalThis, kind).prototype.valueOf.call(value);
  const note = className === kind ? "" : ` (${className ?? "null prototype"})`;
  const text = printPrimitive({ ...printer, stylize: withoutColor }, primitive);
  return {
    keys: kind === "String" ? withoutIndexes(keys) : keys,
    base: `[${kind}${note}: ${text}]${tag ? ` [${tag}]` : ""}`,
    style: kind.toLowerCase(),
    open: "{",
  };
}

function dateOrPatternText(value: object, kind: string, identity: Identity): string {
  const name = title(identity, kind);
  const prefix = name === kind ? "" : `${name} `;
  if (kind === "RegExp") return prefix + RegExp.prototype.toString.call(new RegExp(value as RegExp));
  const time = Date.prototype.getTime.call(value);
  return prefix + (Number.isNaN(time) ? "Invalid Date" : Date.prototype.toISOString.call(value));
}

export function shapeOf(printer: Printer, value: object, kind: string, identity: Identity): Shape {
  if (kind === "Array" || (kind !== "DataView" && ArrayBuffer.isView(value))) {
    return listShape(printer, value as unknown[], kind, identity);
  }
  const keys = ownKeys(value, printer.options.showHidden);
  if (typeof value === "function") return { keys, base: functionTitle(value, identity), style: "special", open: "{" };
  if (identity.className === "Object" && kind === "Object" && !identity.tag) return { keys, open: "{" };
  if (isError(value)) {
    return { keys: errorKeys(printer, value, keys), base: errorText(printer, value, identity), open: "{" };
  }
  if (BOXED_KINDS.includes(kind)) return boxedShape(printer, value, kind, identity, keys);

  const open = `${title(identity, kind)} {`;
  switch (kind) {
    case "Map":
    case "Set":
      return { keys, ...collectionShape(printer, value, kind, identity) };
    case "Map Iterator":
    case "Set Iterator":
      return { keys, ...iteratorShape(printer, value, kind) };
    case "Date":
    case "RegExp":
      return { keys, base: dateOrPatternText(value, kind, identity), style: kind.toLowerCase(), open: "{" };
    case "Arguments":
      return { keys, open: "[Arguments] {" };
    case "ArrayBuffer":
    case "SharedArrayBuffer":
      return {
        keys: ["byteLength", ...keys],
        open,
        contents: (): string[] => [bufferContents(printer, value as ArrayBuffer)],
      };
    case "DataView":
      return { keys: ["byteLength", "byteOffset", "buffer", ...keys], open };
    case "Promise":
      return {
        keys,
        open,
        contents: (level: number): string[] => [promiseContents(printer, value as Promise<unknown>, level)],
      };
    case "WeakMap":
    case "WeakSet":
      return { keys, open, contents: (): string[] => [printer.stylize("<items unknown>", "special")] };
    default:
      return { keys, open };
  }
}
