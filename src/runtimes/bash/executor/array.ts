import { asBytes } from "../../../programs/kit/text.ts";
import { compacted } from "./storage.ts";

export type Key = string | number;

/** What the host spends on a string and its place, beyond its characters. */
const ENTRY_BYTES = 64;

export const bytesOfText = (text: string | undefined): number =>
  text === undefined ? 0 : ENTRY_BYTES + 2 * text.length;

/** FNV-1, over signed bytes. */
function hashOf(key: string): number {
  const bytes = asBytes(key);
  let hash = 2166136261;
  for (let at = 0; at < bytes.length; at++) hash = Math.imul(hash, 16777619) ^ ((bytes.charCodeAt(at) << 24) >> 24);
  return hash;
}

/** Scripts print associative arrays without sorting them, so the order is that of bash's hash table. */
function inHashOrder(keys: string[]): string[] {
  let buckets = 1024;
  while (keys.length > 2 * buckets) buckets *= 4;
  const places = Float64Array.from(keys, (key, index) => ((hashOf(key) & (buckets - 1)) + 1) * keys.length - 1 - index);
  return Array.from(places.sort(), (place) => keys[keys.length - 1 - (place % keys.length)] as string);
}

/** An indexed array, which may be sparse, or an associative one. */
export class ShellArray {
  readonly isAssociative: boolean;
  bytes = 0;
  #items = new Map<Key, string>();
  /** The index after the last, or undefined until it is worked out again. */
  #end: number | undefined = 0;
  #isInOrder = true;

  constructor(isAssociative: boolean, values: readonly string[] = []) {
    this.isAssociative = isAssociative;
    for (const [index, value] of values.entries()) this.set(isAssociative ? String(index) : index, value);
  }

  get size(): number {
    return this.#items.size;
  }

  get end(): number {
    this.#end ??= ((this.keys().at(-1) as number | undefined) ?? -1) + 1;
    return this.#end;
  }

  /** The key that the array's bare name stands for. */
  get firstKey(): Key {
    return this.isAssociative ? "0" : 0;
  }

  get(key: Key): string | undefined {
    return this.#items.get(key);
  }

  set(key: Key, value: string): void {
    const old = this.#items.get(key);
    if (typeof key === "string") this.bytes += old === undefined ? bytesOfText(key) : 0;
    else if (key >= this.end) this.#end = key + 1;
    else if (old === undefined) this.#isInOrder = false;
    this.bytes += bytesOfText(value) - bytesOfText(old);
    this.#items.set(typeof key === "string" && old === undefined ? compacted(key) : key, value);
  }

  delete(key: Key): void {
    const old = this.#items.get(key);
    if (!this.#items.delete(key)) return;
    this.bytes -= bytesOfText(old) + (typeof key === "string" ? bytesOfText(key) : 0);
    if (typeof key === "number" && key + 1 === this.#end) this.#end = this.#items.has(key - 1) ? key : undefined;
  }

  keys(): Key[] {
    const keys = [...this.#items.keys()];
    if (this.isAssociative) return inHashOrder(keys as string[]);
    return this.#isInOrder ? keys : [...Float64Array.from(keys as number[]).sort()];
  }

  values(): string[] {
    if (this.#isInOrder && !this.isAssociative) return [...this.#items.values()];
    return this.keys().map((key) => this.#items.get(key) as string);
  }

  clone(): ShellArray {
    const copy = new ShellArray(this.isAssociative);
    copy.bytes = this.bytes;
    copy.#items = new Map(this.#items);
    copy.#end = this.#end;
    copy.#isInOrder = this.#isInOrder;
    return copy;
  }
}
