import { textService } from "../buffer/encodings.ts";
import { invalidArgType } from "../core/errors.ts";
import { bytesOf, types } from "../util/types.ts";
import { missingArgs } from "../util/validate.ts";
import { defineInterface, toUsv } from "./interface.ts";

export let contentsOf: (blob: Blob) => Uint8Array;

export class Blob {
  readonly #bytes: Uint8Array;
  readonly #type: string;

  static {
    contentsOf = (blob: Blob): Uint8Array => blob.#bytes;
  }

  constructor(parts: Iterable<unknown> = [], options: BlobPropertyBag = {}) {
    if (typeof parts !== "object" || !parts?.[Symbol.iterator]) throw invalidArgType("sources", "a sequence", parts);
    const pieces = Array.from(parts, (part: unknown): Uint8Array => {
      if (part instanceof Blob) return part.#bytes;
      if (ArrayBuffer.isView(part) || types.isAnyArrayBuffer(part)) return bytesOf(part);
      return textService.encode(options?.endings === "native" ? `${part}`.replaceAll("\r\n", "\n") : `${part}`, "utf8");
    });
    const type = `${options?.type ?? ""}`;
    this.#bytes = bytesOf(Buffer.concat(pieces));
    this.#type = /[^ -~]/.test(type) ? "" : type.toLowerCase();
  }

  get size(): number {
    return this.#bytes.length;
  }

  get type(): string {
    return this.#type;
  }

  slice(start?: number, end?: number, type = ""): Blob {
    return new Blob([this.#bytes.subarray(start, end)], { type });
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return this.#bytes.slice().buffer;
  }

  async bytes(): Promise<Uint8Array> {
    return this.#bytes.slice();
  }

  async text(): Promise<string> {
    return textService.decodeWhole(this.#bytes, "utf-8", false, false) as string;
  }

  stream(): ReadableStream {
    const start = (controller: ReadableByteStreamController): void => {
      if (this.size > 0) controller.enqueue(this.#bytes.slice());
      controller.close();
    };
    return new ReadableStream({ type: "bytes", start });
  }
}

export class File extends Blob {
  readonly #name: string;
  readonly #lastModified: number;

  constructor(...args: [parts?: Iterable<unknown>, name?: unknown, options?: FilePropertyBag]) {
    if (args.length < 2) throw missingArgs("fileBits", "fileName");
    const [parts, name, options] = args;
    super(parts, options);
    this.#name = toUsv(name);
    const { lastModified = Date.now() } = options ?? {};
    this.#lastModified = +lastModified || 0;
  }

  get name(): string {
    return this.#name;
  }

  get lastModified(): number {
    return this.#lastModified;
  }
}

defineInterface(Blob, ["size", "type"]);
defineInterface(File, ["size", "type", "name", "lastModified"]);

export const objectUrls = new Map<string, Blob>();

export const resolveObjectURL = (url: unknown): Blob | undefined => objectUrls.get(`${url}`);
