import { loadBuiltin } from "./lazy.ts";

let loaded: typeof Buffer | undefined;

/** Loaded on demand, so that a program that only handles text never pays for it. */
export function bufferClass(): typeof Buffer {
  loaded ??= loadBuiltin<typeof import("node:buffer")>("buffer").Buffer;
  return loaded;
}

/** Shares memory with its argument. */
export function asBytes(data: ArrayBufferView | ArrayBufferLike): Uint8Array {
  if (data instanceof Uint8Array) return data;
  return ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data);
}

/** Shares memory with its argument. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return bufferClass().from(bytes.buffer, bytes.byteOffset, bytes.length);
}

export const isUtf8Name = (encoding: unknown): boolean => encoding === "utf8" || encoding === "utf-8";

/** A Buffer, or text when there is an encoding. */
export function inEncoding(bytes: Uint8Array, encoding: string | null | undefined): string | Buffer {
  return !encoding || encoding === "buffer" ? asBuffer(bytes) : asBuffer(bytes).toString(encoding as BufferEncoding);
}
