import { MAX_DATA_LENGTH } from "./exchange.ts";

// The text in which `Data` crosses between page and guest. It is JSON, in which a string that starts with "$" stands
// for what JSON lacks:
//   "$$text"  the string "$text"        "$n-ff"  a bigint, in hex, which unlike decimal is read in linear time
//   "$bAAE="  bytes, in base64          "$f-0"   a number that JSON would lose, or that Python would take for an int
// This file runs on the page, in the shell and inside JavaScript guests. Python's half is _sandglass/page/data.py.

/** What crosses between page and guest, always by copy. In Python: None, bool, int, float, str, bytes, list, dict. */
export type Data = null | boolean | number | bigint | string | Uint8Array | Data[] | { [key: string]: Data };

export const MAX_DATA_DEPTH = 100;
/** So many strings of this length stay under the size limit, even if each character needs an escape. */
const MAX_SIMPLE_LENGTH = 1000;

export interface Base64 {
  encode(bytes: Uint8Array): string;
  decode(text: string): Uint8Array;
}

const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice("[object ".length, -1);

/** Also true of one from another realm. An instance of a class is not, since a copy would lose its methods. */
function isPlainObject(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  return tagOf(value) === "Object" && (prototype === null || Object.getPrototypeOf(prototype) === null);
}

function kindOf(value: unknown): string {
  if (typeof value !== "object") return value === undefined ? "undefined" : `a ${typeof value}`;
  return `an instance of ${Object.getPrototypeOf(value)?.constructor?.name || tagOf(value)}`;
}

function numberText(value: number): string {
  if (Object.is(value, -0)) return '"$f-0"';
  const isExact = Number.isSafeInteger(value) || (Number.isFinite(value) && !Number.isInteger(value));
  return isExact ? String(value) : `"$f${value}"`;
}

/** True of most arguments and results, which JSON then carries as they are. */
function needsNoTag(value: unknown): boolean {
  if (typeof value === "string") return value.length <= MAX_SIMPLE_LENGTH && value[0] !== "$";
  return value === null || typeof value === "boolean" || (Number.isSafeInteger(value) && !Object.is(value, -0));
}

/** Reads each item once, and nothing else: JSON.stringify of the list itself would call its `toJSON`. */
function simpleListText(list: readonly unknown[]): string | undefined {
  let text = "";
  for (let index = 0; index < list.length; index++) {
    const item = list[index];
    if (index >= MAX_SIMPLE_LENGTH || !needsNoTag(item)) return undefined;
    text += (index === 0 ? "" : ",") + JSON.stringify(item);
  }
  return `[${text}]`;
}

/** `name` is what an error calls the value. Throws a TypeError, or a RangeError for one that is too large or deep. */
export function encodeData(root: unknown, name: string, base64: Base64): string {
  if (needsNoTag(root)) return JSON.stringify(root);
  return (Array.isArray(root) && simpleListText(root)) || encodeAnyData(root, name, base64);
}

function encodeAnyData(root: unknown, name: string, base64: Base64): string {
  const parents: object[] = [];
  const keys: (string | number)[] = [];
  let text = "";

  const place = (): string => name + keys.map((key) => `[${JSON.stringify(key).slice(0, 40)}]`).join("");
  // Checked as it grows: a value that holds one list many times over is far larger as text than in memory.
  function demandRoom(length: number): void {
    if (text.length + length > MAX_DATA_LENGTH) throw new RangeError(`${name} is larger than 8 MiB`);
  }
  function add(piece: string): void {
    demandRoom(piece.length);
    text += piece;
  }

  function addContainer(container: object): void {
    if (parents.includes(container)) throw new TypeError(`${place()} contains itself, and a cycle cannot be copied`);
    if (parents.push(container) > MAX_DATA_DEPTH)
      throw new RangeError(`${name} is more than ${MAX_DATA_DEPTH} levels deep`);
    const isArray = Array.isArray(container);
    let separator = "";
    add(isArray ? "[" : "{");
    for (const key of isArray ? container.keys() : Object.keys(container)) {
      add(isArray ? separator : `${separator}${JSON.stringify(key)}:`);
      separator = ",";
      keys.push(key);
      addValue((container as Record<string, unknown>)[key]);
      keys.pop();
    }
    add(isArray ? "]" : "}");
    parents.pop();
  }

  function addValue(value: unknown): void {
    if (value === null || typeof value === "boolean") add(String(value));
    else if (typeof value === "number") add(numberText(value));
    else if (typeof value === "bigint") add(`"$n${value.toString(16)}"`);
    else if (typeof value === "string") {
      demandRoom(value.length);
      add(JSON.stringify(value.startsWith("$") ? `$${value}` : value));
    } else if (ArrayBuffer.isView(value) && tagOf(value) === "Uint8Array") {
      demandRoom(value.byteLength);
      add(`"$b${base64.encode(value as Uint8Array)}"`);
    } else if (Array.isArray(value) || (typeof value === "object" && isPlainObject(value))) addContainer(value);
    else {
      const allowed = "null, booleans, numbers, bigints, strings, Uint8Arrays, arrays and plain objects";
      throw new TypeError(`${place()} is ${kindOf(value)}, and only ${allowed} can be copied`);
    }
  }

  addValue(root);
  return text;
}

function untagged(text: string, base64: Base64): Data {
  const rest = text.slice(2);
  if (text[1] === "$") return `$${rest}`;
  if (text[1] === "f") return Number(rest);
  if (text[1] === "b") return base64.decode(rest);
  if (text[1] !== "n") throw new SyntaxError("the value has an unknown tag");
  return rest.startsWith("-") ? -BigInt(`0x${rest.slice(1)}`) : BigInt(`0x${rest}`);
}

/** Throws on text that `encodeData` would not make. Every key becomes an own property, "__proto__" included. */
export function decodeData(text: string, base64: Base64): Data {
  // It has no tag, and is too short to be too deep.
  if (text.length <= MAX_DATA_DEPTH && !text.includes("$")) return JSON.parse(text);
  function revive(value: Data, depth: number): Data {
    if (typeof value === "string") return value.startsWith("$") ? untagged(value, base64) : value;
    if (typeof value !== "object" || value === null) return value;
    if (depth > MAX_DATA_DEPTH) throw new RangeError(`the value is more than ${MAX_DATA_DEPTH} levels deep`);
    const container = value as Record<string, Data>;
    // JSON.parse has made each key an own property, so an assignment finds that, and never a prototype's setter.
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      container[key] = revive(container[key] as Data, depth + 1);
    }
    return value;
  }
  return revive(JSON.parse(text), 1);
}
