import { defineInterface } from "./interface.ts";
import { byName, definePairIteration, type Pair, valuesNamed, withOnly } from "./pair-list.ts";

function checkedName(name: unknown, method: string): string {
  if (/^[\w!#$%&'*+.^`|~-]+$/.test(`${name}`)) return `${name}`.toLowerCase();
  throw new TypeError(`Headers.${method}: "${name}" is an invalid header name.`);
}

function checkedValue(value: unknown, method: string): string {
  const text = `${value}`.replace(/^[\t\n\r ]+|[\t\n\r ]+$/g, "");
  if (!/[\0\n\r\u0100-\uffff]/.test(text)) return text;
  throw new TypeError(`Headers.${method}: "${text}" is an invalid header value.`);
}

export class Headers {
  #pairs: Pair[] = [];
  /** Each name as it was first written, which is how it prints. */
  readonly #spellings = new Map<string, string>();

  static {
    definePairIteration(Headers, (headers: Headers): Pair[] => headers.#combined().sort(byName));
    defineInterface(Headers, (headers: Headers): object =>
      Object.fromEntries(
        headers.#pairs.map(([name]: Pair): unknown[] => [headers.#spellings.get(name), headers.get(name)]),
      ),
    );
  }

  constructor(init: object = {}) {
    if (typeof init !== "object" || init === null) throw new TypeError("Headers constructor: expected an object");
    for (const pair of Symbol.iterator in init ? (init as Iterable<Pair>) : Object.entries(init)) {
      if (pair.length !== 2) {
        throw new TypeError(`Headers constructor: expected name/value pair to be length 2, found ${pair.length}.`);
      }
      this.append(pair[0], pair[1]);
    }
  }

  append(name: string, value: unknown): void {
    const key = checkedName(name, "append");
    this.#pairs.push([key, checkedValue(value, "append")]);
    if (!this.#spellings.has(key)) this.#spellings.set(key, name);
  }

  set(name: string, value: unknown): void {
    const key = checkedName(name, "set");
    this.#pairs = withOnly(this.#pairs, [key, checkedValue(value, "set")]);
    this.#spellings.set(key, name);
  }

  delete(name: string): void {
    const key = checkedName(name, "delete");
    this.#pairs = this.#pairs.filter((pair: Pair): boolean => pair[0] !== key);
    this.#spellings.delete(key);
  }

  get(name: string): string | null {
    const key = checkedName(name, "get");
    return this.#spellings.has(key) ? valuesNamed(this.#pairs, key).join(key === "cookie" ? "; " : ", ") : null;
  }

  has(name: string): boolean {
    return this.#spellings.has(checkedName(name, "has"));
  }

  getSetCookie(): string[] {
    return valuesNamed(this.#pairs, "set-cookie");
  }

  #combined(): Pair[] {
    return [...this.#spellings.keys()].flatMap((name: string): Pair[] =>
      (name === "set-cookie" ? this.getSetCookie() : [this.get(name) as string]).map(
        (value: string): Pair => [name, value],
      ),
    );
  }
}
