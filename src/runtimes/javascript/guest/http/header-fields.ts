// The header fields of a message that is being written.

import { Stream } from "node:stream";
import { FIELD_VALUE, TOKEN } from "../../../../http/message.ts";
import { invalidArgType, nodeError } from "../core/errors.ts";
import { validateString } from "../core/validate.ts";
import { warnOfDeprecation } from "../process/warnings.ts";

export type HeaderValue = string | number | readonly string[];
export type Field = [name: string, value: HeaderValue];

/** By the name in lower case. Null until one is set. */
export const FIELDS = Symbol("kOutHeaders");

export function validateHeaderName(name: unknown, label = "Header name"): void {
  if (typeof name !== "string" || !TOKEN.test(name))
    throw nodeError(TypeError, "ERR_INVALID_HTTP_TOKEN", `${label} must be a valid HTTP token ["${name}"]`);
}

export function validateHeaderValue(name: string, value: unknown, label = "header content"): void {
  if (value === undefined)
    throw nodeError(TypeError, "ERR_HTTP_INVALID_HEADER_VALUE", `Invalid value "undefined" for header "${name}"`);
  if (!FIELD_VALUE.test(`${value}`))
    throw nodeError(TypeError, "ERR_INVALID_CHAR", `Invalid character in ${label} ["${name}"]`);
}

export const headersSent = (verb: string): Error =>
  nodeError(Error, "ERR_HTTP_HEADERS_SENT", `Cannot ${verb} headers after they are sent to the client`);

/** An object, a list of pairs, or names and values by turns. */
export function fieldsOf(headers: object): Field[] {
  if (!Array.isArray(headers)) return Object.entries(headers);
  return Array.isArray(headers[0])
    ? headers
    : headers.flatMap((name, at): Field[] => (at % 2 ? [] : [[name, headers[at + 1]]]));
}

function keyOf(name: unknown): string {
  validateString(name, "name");
  return name.toLowerCase();
}

export class WithHeaders extends Stream {
  declare [FIELDS]: Record<string, Field> | null;
  /** The head, once it is fixed. */
  declare _header: string | null;
  /** The headers that the program has removed, and that are not to be added for it. */
  declare _removed: Set<string>;
  declare sendDate: boolean;

  get headersSent(): boolean {
    return Boolean(this._header);
  }

  /** Node has deprecated this, and packages still read it. */
  get _headers(): Record<string, HeaderValue> {
    return this.getHeaders();
  }

  set _headers(headers: Record<string, HeaderValue> | null) {
    this[FIELDS] = null;
    for (const [name, value] of Object.entries(headers ?? {})) this.setHeader(name, value);
  }

  get _headerNames(): Record<string, string> {
    warnOfDeprecation("DEP0066", "OutgoingMessage.prototype._headerNames is deprecated");
    return Object.setPrototypeOf(
      Object.fromEntries(this.getRawHeaderNames().map((name) => [name.toLowerCase(), name])),
      null,
    );
  }

  set _headerNames(names: Record<string, string> | null) {
    warnOfDeprecation("DEP0066", "OutgoingMessage.prototype._headerNames is deprecated");
    for (const [key, field] of Object.entries(this[FIELDS] ?? {})) field[0] = names?.[key] ?? field[0];
  }

  setHeader(name: string, value: HeaderValue): this {
    if (this._header) throw headersSent("set");
    validateHeaderName(name);
    validateHeaderValue(name, value);
    this[FIELDS] ??= Object.create(null) as Record<string, Field>;
    this[FIELDS][name.toLowerCase()] = [name, value];
    return this;
  }

  setHeaders(headers: Map<string, string> | Headers): this {
    if (this._header) throw headersSent("set");
    if (Array.isArray(headers) || typeof headers?.keys !== "function" || typeof headers.get !== "function")
      throw invalidArgType("headers", "an instance of Headers or Map", headers);
    const cookies: string[] = [];
    for (const [name, value] of headers) {
      if (name === "set-cookie") cookies.push(...[value].flat());
      else this.setHeader(name, value);
    }
    return cookies.length > 0 ? this.setHeader("set-cookie", cookies) : this;
  }

  appendHeader(name: string, value: HeaderValue): this {
    if (this._header) throw headersSent("append");
    validateHeaderName(name);
    validateHeaderValue(name, value);
    const field = this[FIELDS]?.[name.toLowerCase()];
    if (!field) return this.setHeader(name, value);
    field[1] = [field[1], value].flat() as string[];
    return this;
  }

  getHeader(name: string): HeaderValue | undefined {
    const key = keyOf(name);
    return this[FIELDS]?.[key]?.[1];
  }

  getHeaders(): Record<string, HeaderValue> {
    const pairs = Object.entries(this[FIELDS] ?? {}).map(([key, [, value]]) => [key, value]);
    return Object.setPrototypeOf(Object.fromEntries(pairs), null);
  }

  getHeaderNames(): string[] {
    return Object.keys(this[FIELDS] ?? {});
  }

  getRawHeaderNames(): string[] {
    return Object.values(this[FIELDS] ?? {}).map(([name]) => name);
  }

  hasHeader(name: string): boolean {
    return keyOf(name) in (this[FIELDS] ?? Object.create(null));
  }

  removeHeader(name: string): void {
    const key = keyOf(name);
    if (this._header) throw headersSent("remove");
    if (key === "date") this.sendDate = false;
    this._removed.add(key);
    delete this[FIELDS]?.[key];
  }
}
