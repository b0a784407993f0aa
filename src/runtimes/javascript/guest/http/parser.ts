// HTTP/1.1 as llhttp reads it, with its error codes, since servers and clients show those.

import { Buffer } from "node:buffer";
import { FIELD_VALUE, TOKEN } from "../../../../http/message.ts";
import { flags } from "../process/given-flags.ts";
import { METHODS } from "./status-codes.ts";

export const MAX_HEADER_BYTES = Number(flags.get("max-http-header-size")?.at(-1) ?? 16_384);
const MAX_EXTENSION_BYTES = 16_384;
const NEWLINE = 10;

export interface Head {
  readonly major: number;
  readonly minor: number;
  readonly method: string | null;
  readonly url: string;
  readonly statusCode: number | null;
  readonly statusMessage: string | null;
  /** Names and values by turns. */
  readonly rawHeaders: string[];
  readonly upgrade: boolean;
  readonly shouldKeepAlive: boolean;
}

export type Part = { readonly head: Head } | { readonly data: Buffer } | { readonly trailers: string[] };

export interface ParserOptions {
  readonly maxHeaderSize?: number | undefined;
  readonly insecureHTTPParser?: boolean | undefined;
}

type State = "start" | "headers" | "body" | "size" | "chunk" | "chunk-end" | "trailers" | "rest" | "closed";
type StartLine = Omit<Head, "rawHeaders" | "upgrade" | "shouldKeepAlive">;

const lists = (value: string | undefined, word: string): boolean =>
  value?.split(",").some((item) => item.trim().toLowerCase() === word) ?? false;

/** Reads the requests or the responses of one connection, in pieces of any size. */
export class HttpParser {
  /** When the message under way began, by `performance.now()`. */
  startedMs: number | undefined;
  readonly #readsRequests: boolean;
  readonly #maxHeaderBytes: number;
  readonly #isLenient: boolean;
  #packet: Buffer = Buffer.alloc(0);
  #at = 0;
  #lineStart = 0;
  #state: State = "start";
  #line = "";
  #startLine: StartLine | undefined;
  #fields: string[] = [];
  #headerBytes = 0;
  #left = 0;
  #staysOpen = true;

  constructor(readsRequests: boolean, { maxHeaderSize, insecureHTTPParser }: ParserOptions) {
    this.#readsRequests = readsRequests;
    this.#maxHeaderBytes = maxHeaderSize || MAX_HEADER_BYTES;
    this.#isLenient = insecureHTTPParser ?? flags.has("insecure-http-parser");
  }

  get isInHead(): boolean {
    return this.#state === "start" || this.#state === "headers";
  }

  push(bytes: Buffer): void {
    this.#packet = this.#at < this.#packet.length ? Buffer.concat([this.takeRest(), bytes]) : bytes;
    this.#at = 0;
  }

  /** What has not been read, for a connection that goes on in another protocol. */
  takeRest(): Buffer {
    const rest = this.#packet.subarray(this.#at);
    this.#at = this.#packet.length;
    return rest;
  }

  /** Just after a head, for a message that has no body whatever its headers say. */
  skipBody(): void {
    this.#state = "body";
    this.#left = 0;
  }

  /** At the end of the connection. */
  finish(): Part | undefined {
    if (this.#state === "rest") return this.#end();
    if (this.#state === "closed" || (this.#state === "start" && !this.#line)) return undefined;
    throw this.#error("INVALID_EOF_STATE", "Invalid EOF state");
  }

  /** Undefined when it needs more input. */
  next(): Part | undefined {
    for (;;) {
      if (this.#state === "body" && this.#left === 0) return this.#end();
      if (this.#at >= this.#packet.length) return undefined;
      if (this.#state === "body" || this.#state === "chunk" || this.#state === "rest") {
        const data = this.#packet.subarray(this.#at, this.#state === "rest" ? undefined : this.#at + this.#left);
        this.#at += data.length;
        this.#left -= data.length;
        if (this.#state === "chunk" && this.#left === 0) this.#state = "chunk-end";
        return { data };
      }
      const line = this.#takeLine();
      const part = line === undefined ? undefined : this.#readLine(line);
      if (part) return part;
    }
  }

  #error(code: string, reason: string, column?: number): Error {
    const bytesParsed = column === undefined ? this.#at : Math.max(0, this.#lineStart + column);
    const rawPacket = this.#packet;
    this.#state = "closed";
    this.#at = this.#packet.length;
    return Object.assign(new Error(`Parse Error: ${reason}`), { bytesParsed, code: `HPE_${code}`, reason, rawPacket });
  }

  #takeLine(): string | undefined {
    const end = Uint8Array.prototype.indexOf.call(this.#packet, NEWLINE, this.#at) + 1 || this.#packet.length;
    this.#lineStart = this.#at - this.#line.length;
    const line = this.#line + this.#packet.toString("latin1", this.#at, end);
    const isWhole = line.endsWith("\n");
    this.#at = end;
    this.#line = isWhole ? "" : line;
    if (this.#state === "start" || this.#state === "closed") {
      if (!/[^\r\n]/.test(line)) {
        this.#line = "";
        return undefined;
      }
      if (this.#state === "closed") throw this.#error("CLOSED_CONNECTION", "Data after `Connection: close`", 0);
      this.startedMs ??= performance.now();
      this.#checkOpening(line);
    }
    // As in Node, only names, values and the target count, and not what is between them.
    const counted = this.#state === "start" ? line.length - 15 : line.length - (isWhole ? 4 : 2);
    if (this.#state === "size" && line.length > MAX_EXTENSION_BYTES + 20)
      throw this.#error("CHUNK_EXTENSIONS_OVERFLOW", "Chunk extensions overflow");
    if (this.#state !== "size" && this.#headerBytes + counted >= this.#maxHeaderBytes)
      throw this.#error("HEADER_OVERFLOW", "Header overflow");
    if (!isWhole) return undefined;
    if (this.isInHead || this.#state === "trailers") this.#headerBytes += Math.max(0, counted);
    if (line.endsWith("\r\n")) return line.slice(0, -2);
    if (this.#isLenient) return line.slice(0, -1);
    throw this.#error("CR_EXPECTED", "Missing expected CR after header value", line.length - 1);
  }

  /** What is not HTTP is refused at once, since it may never have a whole line. */
  #checkOpening(line: string): void {
    const openings = this.#readsRequests ? METHODS.map((method) => `${method} `) : ["HTTP/"];
    if (openings.some((opening) => line.startsWith(opening) || opening.startsWith(line))) return;
    let column = 0;
    while (openings.some((opening) => opening.startsWith(line.slice(0, column + 1)))) column++;
    throw this.#readsRequests
      ? this.#error("INVALID_METHOD", "Invalid method encountered", column)
      : this.#error("INVALID_CONSTANT", "Expected HTTP/", column);
  }

  #readLine(line: string): Part | undefined {
    if (this.#state === "start") {
      this.#startLine = this.#readsRequests ? this.#readRequestLine(line) : this.#readStatusLine(line);
      this.#state = "headers";
    } else if (this.#state === "headers" || this.#state === "trailers") {
      if (!line) return this.#state === "headers" ? { head: this.#finishHead() } : this.#end();
      this.#readField(line);
    } else if (this.#state === "chunk-end") {
      if (line) throw this.#error("STRICT", "Expected LF after chunk data", 0);
      this.#state = "size";
    } else {
      const size = /^([\da-f]{1,13})(;[\t\x20-\x7e\x80-\xff]*)?$/i.exec(this.#isLenient ? line.trimEnd() : line)?.[1];
      if (size === undefined) throw this.#error("INVALID_CHUNK_SIZE", "Invalid character in chunk size", 0);
      this.#left = Number.parseInt(size, 16);
      this.#state = this.#left > 0 ? "chunk" : "trailers";
    }
    return undefined;
  }

  #readRequestLine(line: string): StartLine {
    const [, method = "", url = "", version = "HTTP/0.9"] = /^(\S+) +([^ ]*)(?: +(.*))?$/s.exec(line) ?? [];
    if (!/^[/*\w[][\x21-\x7e\x80-\xff]*$/.test(url))
      throw this.#error("INVALID_URL", "Invalid characters in url", method.length + 1);
    if (!version.startsWith("HTTP/"))
      throw this.#error("INVALID_CONSTANT", "Expected HTTP/", line.length - version.length);
    return { ...this.#readVersion(version), method, url, statusCode: null, statusMessage: null };
  }

  #readStatusLine(line: string): StartLine {
    const [, version = "", status, statusMessage = ""] = /^(\S+)(?: (\d{3})(?: ([^\r]*))?$)?/.exec(line) ?? [];
    const numbers = this.#readVersion(version);
    if (!status) throw this.#error("INVALID_STATUS", "Invalid status code", version.length + 1);
    return { ...numbers, method: null, url: "", statusCode: Number(status), statusMessage };
  }

  #readVersion(version: string): { major: number; minor: number } {
    if (!/^HTTP\/(0\.9|1\.[01]|2\.0)$/.test(version)) throw this.#error("INVALID_VERSION", "Invalid HTTP version", 5);
    return { major: Number(version[5]), minor: Number(version[7]) };
  }

  #readField(line: string): void {
    if (this.#isLenient && /^[ \t]/.test(line) && this.#fields.length > 0) {
      this.#fields[this.#fields.length - 1] += line;
      return;
    }
    const colon = line.indexOf(":");
    const name = line.slice(0, Math.max(0, colon));
    if (!TOKEN.test(name))
      throw this.#error("INVALID_HEADER_TOKEN", "Invalid header token", line.search(/[^\w!#$%&'*+.^`|~-]|$/));
    let [start, end] = [colon + 1, line.length];
    while (line[start] === " " || line[start] === "\t") start++;
    while (end > start && (line[end - 1] === " " || line[end - 1] === "\t")) end--;
    const value = line.slice(start, end);
    if (value.includes("\r"))
      throw this.#error("LF_EXPECTED", "Missing expected LF after header value", line.indexOf("\r") + 1);
    if (!this.#isLenient && !FIELD_VALUE.test(value))
      throw this.#error("INVALID_HEADER_TOKEN", "Invalid header value char", start);
    this.#fields.push(name, value);
  }

  #finishHead(): Head {
    const rawHeaders = this.#fields.splice(0);
    const start = this.#startLine as StartLine;
    const found = new Map<string, string>();
    for (let at = 0; at < rawHeaders.length; at += 2) {
      const name = (rawHeaders[at] as string).toLowerCase().replace("proxy-connection", "connection");
      if (name === "content-length" && found.has(name))
        throw this.#error("UNEXPECTED_CONTENT_LENGTH", "Duplicate Content-Length");
      found.set(name, found.has(name) ? `${found.get(name)},${rawHeaders[at + 1]}` : (rawHeaders[at + 1] as string));
    }
    const { method, statusCode, major, minor } = start;
    const connection = found.get("connection");
    const asksToSwitch = found.has("upgrade") && lists(connection, "upgrade");
    const upgrade = method === "CONNECT" || (asksToSwitch && (statusCode ?? 101) === 101);
    this.#chooseFraming(found.get("content-length"), found.get("transfer-encoding") || undefined);
    if (statusCode !== null && (statusCode < 200 || statusCode === 204 || statusCode === 304)) this.skipBody();
    const isWilling = major > 0 && minor > 0 ? !lists(connection, "close") : lists(connection, "keep-alive");
    const shouldKeepAlive = isWilling && this.#state !== "rest";
    this.#staysOpen = shouldKeepAlive || this.#isLenient || (statusCode ?? 200) < 200;
    this.#headerBytes = 0;
    return { ...start, rawHeaders, upgrade, shouldKeepAlive };
  }

  #chooseFraming(length: string | undefined, codings: string | undefined): void {
    if (length !== undefined && !/^\d{1,15}$/.test(length))
      throw this.#error("INVALID_CONTENT_LENGTH", "Invalid character in Content-Length");
    if (length !== undefined && codings && !this.#isLenient)
      throw this.#error("INVALID_TRANSFER_ENCODING", "Transfer-Encoding can't be present with Content-Length");
    const isChunked = /(^|,)\s*chunked$/i.test(codings ?? "");
    if (codings && this.#readsRequests && !this.#isLenient && (!isChunked || /chunked\s*,/i.test(codings)))
      throw this.#error("INVALID_TRANSFER_ENCODING", "Request has invalid `Transfer-Encoding`");
    this.#left = Number(length ?? 0);
    const endsWithConnection = codings ? true : length === undefined && !this.#readsRequests;
    this.#state = isChunked ? "size" : endsWithConnection ? "rest" : "body";
  }

  #end(): Part {
    this.#state = this.#staysOpen ? "start" : "closed";
    this.#headerBytes = 0;
    this.startedMs = undefined;
    return { trailers: this.#fields.splice(0) };
  }
}
