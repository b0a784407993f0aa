import { invalidArgValue } from "../core/errors.ts";
import { defineInterface, guardMembers } from "../web/interface.ts";
import { Codec, type Format, toInput } from "./codec.ts";
import { constants } from "./constants.ts";

const FORMATS = new Map<unknown, [compress: Format, decompress: Format]>([
  ["deflate", ["Deflate", "Inflate"]],
  ["deflate-raw", ["DeflateRaw", "InflateRaw"]],
  ["gzip", ["Gzip", "Gunzip"]],
]);

class CodecStream {
  readonly #pair: TransformStream<unknown, Uint8Array>;

  constructor(name: unknown, direction: 0 | 1) {
    const format = FORMATS.get(name)?.[direction];
    if (!format) throw invalidArgValue("format", name);
    const codec = new Codec(format, {});
    const feed = (data: unknown, flush: number, output: TransformStreamDefaultController<Uint8Array>): void => {
      try {
        for (const chunk of codec.process(toInput(data, "chunk"), flush)) output.enqueue(new Uint8Array(chunk));
      } catch (error) {
        codec.close();
        throw error;
      }
    };
    this.#pair = new TransformStream({
      transform: (chunk, output): void => feed(chunk, constants.Z_NO_FLUSH, output),
      flush(output): void {
        feed(new Uint8Array(), constants.Z_FINISH, output);
        codec.close();
      },
    });
  }

  get readable(): ReadableStream<Uint8Array> {
    return this.#pair.readable;
  }

  get writable(): WritableStream<unknown> {
    return this.#pair.writable;
  }
}

export class CompressionStream extends CodecStream {
  constructor(format: unknown) {
    super(format, 0);
  }
}

export class DecompressionStream extends CodecStream {
  constructor(format: unknown) {
    super(format, 1);
  }
}

guardMembers(CodecStream);
defineInterface(CompressionStream);
defineInterface(DecompressionStream);
