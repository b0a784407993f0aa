import { invalidArgType } from "../core/errors.ts";
import { defineInterface, guardMembers } from "./interface.ts";

type Sink<Chunk> = TransformStreamDefaultController<Chunk>;

export class TextEncoderStream {
  readonly #transform: TransformStream;

  constructor() {
    const encoder = new TextEncoder();
    let halfPair = "";
    this.#transform = new TransformStream({
      transform(chunk: unknown, sink: Sink<Uint8Array>): void {
        const text = `${halfPair}${chunk}`;
        halfPair = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : "";
        if (text !== halfPair) sink.enqueue(encoder.encode(halfPair ? text.slice(0, -1) : text));
      },
      flush(sink: Sink<Uint8Array>): void {
        if (halfPair) sink.enqueue(encoder.encode(halfPair));
      },
    });
  }

  get encoding(): string {
    return "utf-8";
  }

  get readable(): ReadableStream {
    return this.#transform.readable;
  }

  get writable(): WritableStream {
    return this.#transform.writable;
  }
}

export class TextDecoderStream {
  readonly #decoder: TextDecoder;
  readonly #transform: TransformStream;

  constructor(label?: string, options?: TextDecoderOptions) {
    if (typeof (options ?? {}) !== "object") throw invalidArgType("options", "of type object", options);
    const decoder = new TextDecoder(label, options);
    const pass = (text: string, sink: Sink<string>): void => {
      if (text) sink.enqueue(text);
    };
    this.#decoder = decoder;
    this.#transform = new TransformStream({
      transform: (chunk: Uint8Array, sink: Sink<string>): void => pass(decoder.decode(chunk, { stream: true }), sink),
      flush: (sink: Sink<string>): void => pass(decoder.decode(), sink),
    });
  }

  get encoding(): string {
    return this.#decoder.encoding;
  }

  get fatal(): boolean {
    return this.#decoder.fatal;
  }

  get ignoreBOM(): boolean {
    return this.#decoder.ignoreBOM;
  }

  get readable(): ReadableStream {
    return this.#transform.readable;
  }

  get writable(): WritableStream {
    return this.#transform.writable;
  }
}

defineInterface(TextEncoderStream, ["encoding", "readable", "writable"]);
defineInterface(TextDecoderStream, ["encoding", "fatal", "ignoreBOM", "readable", "writable"]);
for (const Class of [TextEncoderStream, TextDecoderStream]) guardMembers(Class);
