import type { InspectOptions } from "node:util";
import { nodeError } from "../core/errors.ts";
import { inspect } from "../inspect/inspect.ts";
import { CUSTOM_INSPECT } from "../inspect/options.ts";
import { stripTerminalCodes } from "../inspect/width.ts";
import { isObjectLike } from "../util/types.ts";
import { missingArgs } from "../util/validate.ts";
import { defineInterface, guardMembers, toUsv } from "../web/interface.ts";
import { byName, definePairIteration, type Pair, withOnly } from "../web/pair-list.ts";
import { escapeAscii, percentDecode } from "./percent.ts";

const decode = (text: string): string => percentDecode(text.replaceAll("+", " "));
const encode = (text: string): string =>
  encodeURIComponent(text)
    .replace(/[!'()~]/g, escapeAscii)
    .replaceAll("%20", "+");

function parseQuery(query: string): Pair[] {
  const fields = query.replace(/^\?/, "").split("&").filter(Boolean);
  return fields.map((field: string): Pair => {
    const equals = field.includes("=") ? field.indexOf("=") : field.length;
    return [decode(field.slice(0, equals)), decode(field.slice(equals + 1))];
  });
}

function toPair(item: unknown): Pair {
  const pair = isObjectLike(item) && Symbol.iterator in item ? Array.from(item as Iterable<unknown>, toUsv) : [];
  if (pair.length === 2) return pair as Pair;
  throw nodeError(TypeError, "ERR_INVALID_TUPLE", "Each query pair must be an iterable [name, value] tuple");
}

function pairsIn(init: object): Iterable<unknown> {
  const iterate = Reflect.get(init, Symbol.iterator) ?? undefined;
  if (typeof iterate === "function") return init as Iterable<unknown>;
  if (iterate !== undefined) throw nodeError(TypeError, "ERR_ARG_NOT_ITERABLE", "Query pairs must be iterable");
  const keys = Reflect.ownKeys(init).filter((key) => Object.prototype.propertyIsEnumerable.call(init, key));
  return new Map(keys.map((key) => [toUsv(key), Reflect.get(init, key)]));
}

function nameAndValue(args: unknown[]): Pair {
  if (args.length < 2) throw missingArgs("name", "value");
  return [toUsv(args[0]), toUsv(args[1])];
}

function matcher(args: unknown[]): (pair: Pair) => boolean {
  if (args.length === 0) throw missingArgs("name");
  const name = toUsv(args[0]);
  const value = args[1] === undefined ? undefined : toUsv(args[1]);
  return (pair: Pair): boolean => pair[0] === name && (value === undefined || pair[1] === value);
}

/** Makes `params` show a URL's query, and report each change to it. */
export let attach: (params: URLSearchParams, query: string, onChange: () => void) => void;

export class URLSearchParams {
  #pairs: Pair[];
  #onChange: (() => void) | undefined;

  static {
    attach = (params: URLSearchParams, query: string, onChange: () => void): void => {
      params.#pairs = parseQuery(query);
      params.#onChange = onChange;
    };
    definePairIteration(URLSearchParams, (params: URLSearchParams): Pair[] => params.#pairs);
    defineInterface(URLSearchParams);
    guardMembers(URLSearchParams);
  }

  constructor(init: unknown = "") {
    if (!isObjectLike(init)) this.#pairs = parseQuery(toUsv(init ?? ""));
    else this.#pairs = Array.from(pairsIn(init), toPair);
  }

  get size(): number {
    return this.#pairs.length;
  }

  append(...args: unknown[]): void {
    this.#pairs.push(nameAndValue(args));
    this.#onChange?.();
  }

  delete(...args: unknown[]): void {
    const matches = matcher(args);
    this.#pairs = this.#pairs.filter((pair: Pair): boolean => !matches(pair));
    this.#onChange?.();
  }

  get(...args: unknown[]): string | null {
    return this.#pairs.find(matcher(args.slice(0, 1)))?.[1] ?? null;
  }

  getAll(...args: unknown[]): string[] {
    return this.#pairs.filter(matcher(args.slice(0, 1))).map((pair: Pair): string => pair[1]);
  }

  has(...args: unknown[]): boolean {
    return this.#pairs.some(matcher(args));
  }

  set(...args: unknown[]): void {
    this.#pairs = withOnly(this.#pairs, nameAndValue(args));
    this.#onChange?.();
  }

  sort(): void {
    this.#pairs.sort(byName);
    this.#onChange?.();
  }

  toString(): string {
    return this.#pairs.map((pair: Pair): string => pair.map(encode).join("=")).join("&");
  }

  [CUSTOM_INSPECT](depth: number | null, options: InspectOptions): string {
    if ((depth ?? 0) < 0) return "[Object]";
    const { name } = this.constructor;
    const shown = this.#pairs.map(
      ([key, value]: Pair): string => `${inspect(key, options)} => ${inspect(value, options)}`,
    );
    const line = shown.join(", ");
    if (stripTerminalCodes(line).length > (options.breakLength as number))
      return `${name} {\n  ${shown.join(",\n  ")} }`;
    return line ? `${name} { ${line} }` : `${name} {}`;
  }
}
