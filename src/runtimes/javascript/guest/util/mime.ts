import { nodeError } from "../core/errors.ts";

const NOT_IN_TOKEN = /[^\w!#$%&'*+.^`|~-]/;
const NOT_IN_VALUE = /[^\t -~\u0080-\u00ff]/;
const PARAMETER = /;[\t\n\r ]*([^;=]*)(?:=(?:"((?:\\.|[^"\\])*\\?)"?[^;]*|([^;]*)))?/gs;

const trimEnd = (text: string): string => text.replace(/[\t\n\r ]+$/, "");

function invalid(part: string, source: string, index: number): Error {
  const message = `The MIME syntax for a ${part} in "${source}" is invalid${index < 0 ? "" : ` at ${index}`}`;
  return nodeError(TypeError, "ERR_INVALID_MIME_SYNTAX", message);
}

function checkedToken(text: string, part: string, source = text): string {
  if (!text || NOT_IN_TOKEN.test(text)) throw invalid(part, source, text.search(NOT_IN_TOKEN));
  return text;
}

export class MIMEParams {
  readonly #values = new Map<string, string>();

  get(name: string): string | null {
    return this.#values.get(name) ?? null;
  }

  has(name: string): boolean {
    return this.#values.has(name);
  }

  set(name: unknown, value: unknown): void {
    const key = checkedToken(`${name}`, "parameter name");
    if (NOT_IN_VALUE.test(`${value}`)) throw invalid("parameter value", `${value}`, `${value}`.search(NOT_IN_VALUE));
    this.#values.set(key, `${value}`);
  }

  delete(name: string): void {
    this.#values.delete(name);
  }

  entries(): Iterator<[string, string]> {
    return this.#values.entries();
  }

  keys(): Iterator<string> {
    return this.#values.keys();
  }

  values(): Iterator<string> {
    return this.#values.values();
  }

  [Symbol.iterator](): Iterator<[string, string]> {
    return this.entries();
  }

  toString(): string {
    const written = (value: string): string =>
      value && !NOT_IN_TOKEN.test(value) ? value : `"${value.replace(/["\\]/g, "\\$&")}"`;
    return Array.from(this.#values, ([name, value]: string[]): string => `${name}=${written(`${value}`)}`).join(";");
  }

  toJSON(): string {
    return this.toString();
  }
}

export class MIMEType {
  #type: string;
  #subtype: string;
  readonly #params = new MIMEParams();

  constructor(input: unknown) {
    const source = `${input}`;
    const [, type, subtype = "", rest = ""] = /^[\t\n\r ]*([^/]*)\/([^;]*)(.*)$/s.exec(source) ?? [];
    if (type === undefined) throw invalid("type", source, source.trimStart().search(NOT_IN_TOKEN));
    this.#type = checkedToken(type, "type", source).toLowerCase();
    this.#subtype = checkedToken(trimEnd(subtype), "subtype", source).toLowerCase();
    for (const [, written = "", quoted, bare = ""] of trimEnd(rest).matchAll(PARAMETER)) {
      const name = written.toLowerCase();
      const value = quoted?.replace(/\\(.)/gs, "$1") ?? (trimEnd(bare) || undefined);
      if (!name || value === undefined || NOT_IN_TOKEN.test(name) || NOT_IN_VALUE.test(value)) continue;
      if (!this.#params.has(name)) this.#params.set(name, value);
    }
  }

  get type(): string {
    return this.#type;
  }

  set type(value: unknown) {
    this.#type = checkedToken(`${value}`, "type").toLowerCase();
  }

  get subtype(): string {
    return this.#subtype;
  }

  set subtype(value: unknown) {
    this.#subtype = checkedToken(`${value}`, "subtype").toLowerCase();
  }

  get essence(): string {
    return `${this.#type}/${this.#subtype}`;
  }

  get params(): MIMEParams {
    return this.#params;
  }

  toString(): string {
    return [this.essence, `${this.#params}`].filter(Boolean).join(";");
  }

  toJSON(): string {
    return this.toString();
  }
}
