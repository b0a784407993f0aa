// HTTP/1.1 as RFC 9112 has it. This runs on the page, in the kernel and in the JavaScript guest, so it needs no host.

export type Header = readonly [name: string, value: string];

export interface Head {
  /** Method, target and version, or version, status and reason. */
  readonly start: readonly [string, string, string];
  readonly headers: readonly Header[];
}

export type Part = { readonly head: Head } | { readonly data: Uint8Array } | { readonly end: true };

export class HttpError extends Error {
  readonly code: string = "HPE_INVALID_MESSAGE";
}

export const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
export const FIELD_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;

const LONGEST_HEAD = 65_536;
const NEWLINE = 10;
const REQUEST_LINE = /^([\w!#$%&'*+.^`|~-]+) ([\x21-\x7e\x80-\xff]+) (HTTP\/1\.[01])$/;
const STATUS_LINE = /^(HTTP\/1\.[01]) ([1-9]\d\d)(?: ([\t\x20-\x7e\x80-\xff]*))?$/;

/** A head is Latin-1: one character for each byte. */
export function bytesOfText(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

export function valuesOf(headers: readonly Header[], name: string): string[] {
  return headers.filter(([other]) => other.toLowerCase() === name).map(([, value]) => value);
}

/** Whether a header that holds a list, such as Connection, has this word. */
export function lists(headers: readonly Header[], name: string, word: string): boolean {
  return valuesOf(headers, name).some((value) => value.split(",").some((item) => item.trim().toLowerCase() === word));
}

export function staysOpen({ start, headers }: Head): boolean {
  return start.includes("HTTP/1.0")
    ? lists(headers, "connection", "keep-alive")
    : !lists(headers, "connection", "close");
}

export const hasNoBody = (status: number): boolean => status < 200 || status === 204 || status === 304;

/** Throws on a name or value that would be read as something else. */
export function encodeHead({ start, headers }: Head): Uint8Array {
  const line = start.join(" ");
  if (!REQUEST_LINE.test(line) && !STATUS_LINE.test(line))
    throw new HttpError(`Invalid first line: ${JSON.stringify(line)}`);
  const bad = headers.find(([name, value]) => !TOKEN.test(name) || !FIELD_VALUE.test(value));
  if (bad) throw new HttpError(`Invalid header: ${JSON.stringify(bad[0])}`);
  return bytesOfText(`${line}\r\n${headers.map(([name, value]) => `${name}: ${value}\r\n`).join("")}\r\n`);
}

/** One piece of a chunked body. No bytes are its end. */
export function encodeChunk(data: Uint8Array): Uint8Array {
  const size = bytesOfText(`${data.length.toString(16)}\r\n`);
  const chunk = new Uint8Array(size.length + data.length + 2);
  chunk.set(size);
  chunk.set(data, size.length);
  chunk.set([13, NEWLINE], chunk.length - 2);
  return chunk;
}

type State = "head" | "body" | "size" | "chunk" | "chunk-end" | "trailers" | "rest";

/** Reads the requests or the responses of one connection, in pieces of any size. */
export class MessageReader {
  /** Set by a client whose request was HEAD. */
  expectsNoBody = false;
  readonly #kind: "request" | "response";
  #input: Uint8Array[] = [];
  #state: State = "head";
  #line = "";
  #lines: string[] = [];
  #headBytes = 0;
  #left = 0;
  #isClosed = false;

  constructor(kind: "request" | "response") {
    this.#kind = kind;
  }

  /** The bytes are kept, not copied. No bytes are the end of the connection. */
  push(bytes: Uint8Array): void {
    if (bytes.length > 0) this.#input.push(bytes);
    else this.#isClosed = true;
  }

  /** What has not been read, for a connection that goes on in another protocol. */
  takeRest(): Uint8Array[] {
    return this.#input.splice(0);
  }

  /** Undefined when it needs more input, or the connection has ended between two messages. */
  next(): Part | undefined {
    for (;;) {
      if (this.#state === "body" && this.#left === 0) return this.#end();
      const [bytes] = this.#input;
      if (!bytes) return this.#starve();
      if (this.#state === "body" || this.#state === "chunk" || this.#state === "rest") {
        const data = this.#take(bytes, this.#state === "rest" ? bytes.length : this.#left);
        this.#left -= data.length;
        if (this.#state === "chunk" && this.#left === 0) this.#state = "chunk-end";
        return { data };
      }
      const piece = this.#take(bytes, Math.min(bytes.indexOf(NEWLINE) + 1 || bytes.length, 4096));
      this.#line += String.fromCharCode(...piece);
      this.#headBytes += piece.length;
      if (this.#headBytes > LONGEST_HEAD) throw new HttpError("The headers are too long");
      if (!this.#line.endsWith("\n")) continue;
      const line = this.#line.replace(/\r?\n$/, "");
      this.#line = "";
      const part = this.#readLine(line);
      if (part) return part;
    }
  }

  #take(bytes: Uint8Array, count: number): Uint8Array {
    if (count >= bytes.length) this.#input.shift();
    else this.#input[0] = bytes.subarray(count);
    return bytes.subarray(0, count);
  }

  #starve(): Part | undefined {
    if (!this.#isClosed) return undefined;
    if (this.#state === "rest") return this.#end();
    if (this.#state === "head" && !this.#line && this.#lines.length === 0) return undefined;
    throw new HttpError("The connection ended in the middle of a message");
  }

  #end(): Part {
    this.#state = "head";
    this.#headBytes = 0;
    return { end: true };
  }

  #readLine(line: string): Part | undefined {
    if (this.#state === "trailers") return line ? undefined : this.#end();
    if (this.#state === "head") {
      if (line) this.#lines.push(line);
      return line || this.#lines.length === 0 ? undefined : { head: this.#readHead() };
    }
    this.#headBytes = 0;
    const size = /^([\da-f]{1,12})[ \t]*(;.*)?$/i.exec(line)?.[1];
    if (this.#state === "size" ? size === undefined : line !== "") throw new HttpError("A chunk is malformed");
    this.#left = Number.parseInt(size ?? "0", 16);
    this.#state = this.#state === "chunk-end" ? "size" : this.#left > 0 ? "chunk" : "trailers";
    return undefined;
  }

  #readHead(): Head {
    const [first = "", ...rest] = this.#lines.splice(0);
    const [, one, two = "", three = ""] = (this.#kind === "request" ? REQUEST_LINE : STATUS_LINE).exec(first) ?? [];
    if (one === undefined) throw new HttpError(`This is not an HTTP ${this.#kind}`);
    const headers = rest.map((line): Header => {
      const colon = line.indexOf(":");
      let [start, end] = [colon + 1, line.length];
      while (line[start] === " " || line[start] === "\t") start++;
      while (end > start && (line[end - 1] === " " || line[end - 1] === "\t")) end--;
      const header = [line.slice(0, Math.max(colon, 0)), line.slice(start, end)] as const;
      if (!TOKEN.test(header[0]) || !FIELD_VALUE.test(header[1])) throw new HttpError("A header is malformed");
      return header;
    });
    this.#chooseFraming(headers, this.#kind === "response" && (this.expectsNoBody || hasNoBody(Number(two))));
    return { start: [one, two, three], headers };
  }

  #chooseFraming(headers: readonly Header[], isEmpty: boolean): void {
    const lengths = new Set(valuesOf(headers, "content-length"));
    const [length] = lengths;
    const isChunked = lists(headers, "transfer-encoding", "chunked");
    const isUnclear = lengths.size > 1 || !/^\d{1,15}$/.test(length ?? "0") || (isChunked && length !== undefined);
    if (isUnclear && !isEmpty) throw new HttpError("The body's length is unclear");
    this.#left = isEmpty ? 0 : Number(length ?? 0);
    this.#state = isEmpty
      ? "body"
      : isChunked
        ? "size"
        : length === undefined && this.#kind === "response"
          ? "rest"
          : "body";
  }
}
