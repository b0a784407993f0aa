import { notProvided } from "../core/errors.ts";
import { types } from "../util/types.ts";
import { encodeMultipart, FormData } from "./form-data.ts";
import { Headers } from "./headers.ts";

/** A body stays a Blob until its stream is asked for, so that most programs never load web streams. */
type Content = Blob | ReadableStream | null;

function extract(source: unknown): [content: Content, type: string] {
  if (source === null || source === undefined) return [null, ""];
  if (source instanceof FormData) return extract(encodeMultipart(source));
  if (source instanceof Blob) return [source, source.type];
  if (ArrayBuffer.isView(source) || types.isAnyArrayBuffer(source)) return [new Blob([source as ArrayBuffer]), ""];
  if (typeof source === "object" && Symbol.asyncIterator in source) {
    const { from } = ReadableStream as unknown as { from(source: unknown): ReadableStream };
    return [source instanceof ReadableStream ? source : from(source), ""];
  }
  const isForm = typeof source === "object" && source instanceof URLSearchParams;
  return [new Blob([`${source}`]), `${isForm ? "application/x-www-form-urlencoded" : "text/plain"};charset=UTF-8`];
}

/** What a request and a response have in common. */
export class Body {
  readonly #headers: Headers;
  #content: Content;
  #wasRead = false;

  constructor(source: unknown, headers: object | undefined) {
    const [content, type] = extract(source);
    this.#content = content;
    this.#headers = new Headers(headers);
    if (type && !this.#headers.has("content-type")) this.#headers.set("content-type", type);
  }

  /** The content for a copy of a message, leaving the original readable. */
  protected static share(message: Body): Content {
    if (message.bodyUsed) throw new TypeError(`${message.constructor.name}.clone: Body has already been consumed.`);
    if (message.#content === null || message.#content instanceof Blob) return message.#content;
    const [kept, given] = message.#content.tee();
    message.#content = kept;
    return given;
  }

  get headers(): Headers {
    return this.#headers;
  }

  get body(): ReadableStream | null {
    if (this.#content instanceof Blob) this.#content = this.#content.stream();
    return this.#content;
  }

  get bodyUsed(): boolean {
    return this.#wasRead || Reflect.get(this.#content ?? {}, "_disturbed") === true;
  }

  async blob(): Promise<Blob> {
    if (this.bodyUsed) throw new TypeError("Body is unusable: Body has already been read");
    const content = this.#content;
    const parts: BlobPart[] = [];
    this.#wasRead = content !== null;
    if (content instanceof Blob) parts.push(content);
    else if (content) for await (const chunk of content) parts.push(chunk);
    return new Blob(parts, { type: this.#headers.get("content-type")?.replaceAll("; ", ";") ?? "" });
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return (await this.blob()).arrayBuffer();
  }

  async bytes(): Promise<Uint8Array> {
    return new Uint8Array(await this.arrayBuffer());
  }

  async text(): Promise<string> {
    return (await this.blob()).text();
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }

  async formData(): Promise<FormData> {
    const type = this.#headers.get("content-type")?.toLowerCase() ?? "";
    if (type.startsWith("multipart/form-data")) throw notProvided("Parsing multipart/form-data");
    if (!type.startsWith("application/x-www-form-urlencoded")) {
      throw new TypeError('Content-Type was not one of "multipart/form-data" or "application/x-www-form-urlencoded".');
    }
    const form = new FormData();
    for (const [name, value] of new URLSearchParams(await this.text())) form.append(name, value);
    return form;
  }
}
