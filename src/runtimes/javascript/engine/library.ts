import { Reader } from "../../../limits/wasm/reader.ts";
import { Writer } from "../../../limits/wasm/writer.ts";

/** The guest's Node library: each file's bytecode, by name. It is empty for a file that is in a later asset. */
export type Library = ReadonlyMap<string, Uint8Array>;

export function packLibrary(library: Library): Uint8Array {
  const writer = new Writer().unsigned(library.size);
  for (const [name, bytecode] of library) writer.name(name).sized(bytecode);
  return writer.view();
}

export function unpackLibrary(bytes: Uint8Array): Library {
  const reader = new Reader(bytes);
  return new Map(reader.list(() => [reader.name(), reader.sized()] as const));
}
