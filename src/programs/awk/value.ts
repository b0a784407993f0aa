import { Failure } from "../kit/messages.ts";
import type { Tool } from "../kit/tool.ts";

/** Text from the input that looks like a number, and so compares as one. */
export class Numeric {
  readonly text: string;
  readonly number: number;

  constructor(text: string, number: number) {
    this.text = text;
    this.number = number;
  }
}

/** Undefined is a variable that has no value yet: both "" and 0. */
export type Value = number | string | Numeric | Table | undefined;

/** A subscript that spells a whole number is kept as one, which spares turning numbers into text. */
export type Key = number | string;

const NUMBER_START = /^[ \t\n\r\f\v]*[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?/;
const SPECIAL = /^[+-](?:inf|nan)$/i;

/** NaN unless the whole text is a decimal number. */
function wholeNumber(text: string): number {
  const first = text.charCodeAt(0);
  if (!(first <= 57)) return Number.NaN;
  const number = Number(text);
  // The host also takes blanks, "Infinity" and prefixes such as 0x.
  return (first > 48 || text.length === 1 ? first >= 48 : /^[^a-df-zA-DF-Z]*$/.test(text) && /\d/.test(text))
    ? number
    : Number.NaN;
}

export function fromInput(text: string): string | Numeric {
  const number = wholeNumber(text);
  return Number.isNaN(number) ? text : new Numeric(text, number);
}

export function parseNumber(text: string): number {
  const number = wholeNumber(text);
  if (!Number.isNaN(number)) return number;
  if (SPECIAL.test(text)) return Number(text.replace(/inf/i, "Infinity"));
  return Number(NUMBER_START.exec(text)?.[0] ?? 0);
}

export function misusedArray(): never {
  throw new Failure("attempt to use an array in a scalar context");
}

export function toNumber(value: Value): number {
  if (typeof value === "number") return value;
  if (typeof value === "string") return parseNumber(value);
  return value === undefined ? 0 : value instanceof Numeric ? value.number : misusedArray();
}

export const isTrue = (value: Value): boolean => (typeof value === "string" ? value !== "" : toNumber(value) !== 0);

export function keyOfText(text: string): Key {
  const first = text.charCodeAt(0);
  if (first > 57 || text.length > 16) return text;
  const number = Number(text);
  return Number.isSafeInteger(number) && String(number) === text ? number : text;
}

/** A copy that does not keep alive the long text that this one may be a slice of. */
export const detached = (text: string): string => (text.length < 13 ? text : ` ${text}`.slice(1));

const ENTRY_BYTES = 64;
const TABLE_BYTES = 256;
const CLAIM_STEP = 1 << 16;
const LONGEST_DETACHED = 1024;

/** The subscripts that a `for` loop goes through. */
export class KeyList {
  readonly keys: readonly Key[];
  #at = 0;

  constructor(keys: readonly Key[]) {
    this.keys = keys;
  }

  next(): Key | undefined {
    return this.keys[this.#at++];
  }
}

function sizeOf(value: Value | KeyList): number {
  if (typeof value !== "object") return typeof value === "string" ? 2 * value.length : 0;
  return value instanceof Numeric ? 48 + 2 * value.text.length : value instanceof KeyList ? 8 * value.keys.length : 0;
}

/** Counts the memory of all that a program stores. */
export class Heap {
  readonly #tool: Tool;
  #used = 0;
  #claimed = 0;

  constructor(tool: Tool) {
    this.#tool = tool;
  }

  grow(bytes: number): void {
    this.#used += bytes;
    const spare = this.#claimed - this.#used;
    if (spare < 0) this.#claimed += this.#tool.claim(CLAIM_STEP - spare);
    else if (spare > 4 * CLAIM_STEP) {
      this.#tool.release(spare - CLAIM_STEP);
      this.#claimed -= spare - CLAIM_STEP;
    }
  }

  /** Notes that one value takes the place of another. */
  replace(old: Value, value: Value): void {
    if (typeof old !== "number" || typeof value !== "number") this.grow(sizeOf(value) - sizeOf(old));
  }

  /** Bills for going over a text, and checks that a new one of that length would fit. */
  touch(length: number): void {
    this.#tool.spend(length);
    if (length < CLAIM_STEP) return;
    this.#tool.ensureRoom(2 * length);
    this.#tool.bill();
  }
}

/** An array. */
export class Table {
  readonly entries = new Map<Key, Value>();
  readonly #heap: Heap;
  #bytes = TABLE_BYTES;
  #hasTables = false;

  constructor(heap: Heap) {
    this.#heap = heap;
    heap.grow(TABLE_BYTES);
  }

  /** Reading an element creates it. */
  get(key: Key): Value {
    const value = this.entries.get(key);
    if (value === undefined) this.set(key, undefined);
    return value;
  }

  set(key: Key, value: Value): void {
    const old = this.entries.get(key);
    if (old instanceof Table) misusedArray();
    const isNew = old === undefined && !this.entries.has(key);
    this.#grow(sizeOf(value) - sizeOf(old) + (isNew ? ENTRY_BYTES + sizeOf(key) : 0));
    this.#hasTables ||= value instanceof Table;
    const kept = typeof value === "string" && value.length < LONGEST_DETACHED ? detached(value) : value;
    this.entries.set(isNew && typeof key === "string" ? detached(key) : key, kept);
  }

  delete(key: Key): void {
    const old = this.entries.get(key);
    if (old instanceof Table) old.free();
    if (this.entries.delete(key)) this.#grow(-ENTRY_BYTES - sizeOf(key) - sizeOf(old));
  }

  clear(): void {
    const tables: Table[] = [this];
    for (const table of tables) {
      if (table.#hasTables) for (const value of table.entries.values()) if (value instanceof Table) tables.push(value);
      table.entries.clear();
      table.#grow((table === this ? TABLE_BYTES : 0) - table.#bytes);
    }
  }

  free(): void {
    this.clear();
    this.#grow(-this.#bytes);
  }

  #grow(bytes: number): void {
    this.#bytes += bytes;
    this.#heap.grow(bytes);
  }
}
