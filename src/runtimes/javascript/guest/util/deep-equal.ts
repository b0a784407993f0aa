import { textService } from "../buffer/encodings.ts";
import { namedKeys, ownKeys } from "../inspect/keys.ts";
import { BOXED_KINDS, bytesOf, isError, kindOf } from "./types.ts";

type Fields = Record<PropertyKey, unknown>;
type Entry = [unknown, unknown];

const { propertyIsEnumerable: isEnumerable, toString: tagOf } = Object.prototype;
const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;
const isNamed = (key: PropertyKey): boolean => typeof key === "string";

/** One deep comparison, strict or loose, by the rules of Node's assert. */
class Comparison {
  readonly #strict: boolean;
  /** The objects being compared further up, on each side, with their depth. */
  readonly #leftPath = new Map<object, number>();
  readonly #rightPath = new Map<object, number>();

  constructor(strict: boolean) {
    this.#strict = strict;
  }

  equal(left: unknown, right: unknown): boolean {
    if (Object.is(left, right)) return true;
    if (isObject(left) && isObject(right)) return this.#objectsEqual(left, right);
    // biome-ignore lint/suspicious/noDoubleEquals: loose equality is the point
    return !this.#strict && !isObject(left) && !isObject(right) && left == right;
  }

  #objectsEqual(left: object, right: object): boolean {
    if (this.#strict && Object.getPrototypeOf(left) !== Object.getPrototypeOf(right)) return false;
    if (tagOf.call(left) !== tagOf.call(right)) return false;
    const leftDepth = this.#leftPath.get(left);
    const rightDepth = this.#rightPath.get(right);
    if (leftDepth !== undefined && rightDepth !== undefined) return leftDepth === rightDepth;
    const depth = this.#leftPath.size + this.#rightPath.size;
    if (leftDepth === undefined) this.#leftPath.set(left, depth);
    if (rightDepth === undefined) this.#rightPath.set(right, depth);
    const result = this.#contentsEqual(left, right) && this.#propertiesEqual(left as Fields, right as Fields);
    if (leftDepth === undefined) this.#leftPath.delete(left);
    if (rightDepth === undefined) this.#rightPath.delete(right);
    return result;
  }

  #contentsEqual(left: object, right: object): boolean {
    if (Array.isArray(left)) return Array.isArray(right) && this.#elementsEqual(left, right);
    if (isError(left)) return isError(right) && this.#errorsEqual(left, right);
    const [kind, otherKind] = [kindOf(left), kindOf(right)];
    if (kind === "Proxy" || otherKind === "Proxy") return true;
    if (kind !== otherKind) return false;
    if (kind === "Object") return tagOf.call(left) !== "[object URL]" || String(left) === String(right);
    if (kind === "Map" || kind === "Set") return this.#collectionsEqual(left as never, right as never, kind === "Map");
    if (kind === "RegExp") {
      return ["source", "flags", "lastIndex"].every(
        (key: string): boolean => Reflect.get(left, key) === Reflect.get(right, key),
      );
    }
    if (kind === "Date") return Date.prototype.getTime.call(left) === Date.prototype.getTime.call(right);
    if (BOXED_KINDS.includes(kind)) {
      const unbox = Reflect.get(globalThis, kind).prototype.valueOf;
      return Object.is(unbox.call(left), unbox.call(right));
    }
    if (!this.#strict && kind.startsWith("Float")) {
      const [ours, theirs] = [left as Float64Array, right as Float64Array];
      return ours.length === theirs.length && ours.every((item: number, i: number): boolean => item === theirs[i]);
    }
    if (!ArrayBuffer.isView(left) && !kind.endsWith("ArrayBuffer")) return true;
    return textService.compare(bytesOf(left as ArrayBuffer), bytesOf(right as ArrayBuffer)) === 0;
  }

  #elementsEqual(left: unknown[], right: unknown[]): boolean {
    if (left.length !== right.length) return false;
    for (let i = 0; i < left.length; i++) {
      const item = left[i];
      if (item === undefined || right[i] === undefined) {
        if (Object.hasOwn(left, i) !== Object.hasOwn(right, i)) return false;
        // A sparse array may be far longer than the list of what it holds.
        if (!Object.hasOwn(left, i)) return this.#fieldsEqual(left as never, right as never, Object.keys);
      }
      if (!this.equal(item, right[i])) return false;
    }
    return true;
  }

  #errorsEqual(left: Error, right: Error): boolean {
    return ["message", "name", "cause", "errors"].every((key: string): boolean =>
      this.equal(Reflect.get(left, key), Reflect.get(right, key)),
    );
  }

  #collectionsEqual(left: Map<unknown, unknown>, right: Map<unknown, unknown>, isMap: boolean): boolean {
    if (left.size !== right.size) return false;
    const lacking = (source: Map<unknown, unknown>, other: Map<unknown, unknown>): Entry[] =>
      [...source.entries()].filter(
        ([key, value]: Entry): boolean =>
          !other.has(key) || (isMap && !(source === left ? this.equal(value, other.get(key)) : matched.has(key))),
      );
    const wanted = lacking(left, right);
    const matched = new Set(left.keys());
    for (const [key] of wanted) matched.delete(key);
    const spare = lacking(right, left);
    return wanted.every(([key, value]: Entry): boolean => {
      if (this.#strict && !isObject(key)) return false;
      const index = spare.findIndex(
        (other: Entry): boolean => this.equal(key, other[0]) && (!isMap || this.equal(value, other[1])),
      );
      return index >= 0 && spare.splice(index, 1).length > 0;
    });
  }

  #propertiesEqual(left: Fields, right: Fields): boolean {
    const isList = Array.isArray(left) || (ArrayBuffer.isView(left) && kindOf(left) !== "DataView");
    return this.#fieldsEqual(left, right, (value: object): PropertyKey[] => {
      const keys = isList ? namedKeys(value as unknown[], false) : ownKeys(value, false);
      return this.#strict ? keys : keys.filter(isNamed);
    });
  }

  #fieldsEqual(left: Fields, right: Fields, keysOf: (value: object) => PropertyKey[]): boolean {
    const keys = keysOf(left);
    if (keys.length !== keysOf(right).length) return false;
    for (const key of keys) {
      if (!isEnumerable.call(right, key) || !this.equal(left[key], right[key])) return false;
    }
    return true;
  }
}

export const isDeepStrictEqual = (left: unknown, right: unknown): boolean =>
  Object.is(left, right) || new Comparison(true).equal(left, right);

export const isDeepEqual = (left: unknown, right: unknown): boolean => new Comparison(false).equal(left, right);
