import { ModuleError, type Reader } from "./reader.ts";

export const I32 = 0x7f;
export const I64 = 0x7e;
export const EXNREF = 0x69;
export const FUNCREF = 0x70;
export const FUNCTION_TYPE = 0x60;
export const EMPTY_BLOCK = 0x40;

// i32, i64, f32, f64, v128, funcref, externref, exnref.
const VALUE_TYPES = new Set([I32, I64, 0x7d, 0x7c, 0x7b, FUNCREF, 0x6f, EXNREF]);

export function unsupportedFeature(feature: string): ModuleError {
  return new ModuleError(`the module uses ${feature}, which this sandbox does not support`);
}

/** A module that only the optional WASIX runtime can run. */
export class NeedsWasix extends ModuleError {
  constructor(feature: string) {
    super(`the module uses ${feature}, which needs the option runtimes: [wasix()], from "sandglass/wasix"`);
  }
}

export function readValueType(reader: Reader): number {
  const type = reader.byte();
  if (VALUE_TYPES.has(type)) return type;
  if (type === 0x63 || type === 0x64) throw unsupportedFeature("typed references");
  if (type >= 0x6a && type <= 0x74) throw unsupportedFeature("garbage collection");
  throw unsupportedFeature(`the unknown type 0x${type.toString(16)}`);
}

/** A block's type is empty, one value type (both are one-byte negative numbers), or a type's index. */
export function skipBlockType(reader: Reader): void {
  const first = reader.peek();
  if (first > EMPTY_BLOCK && first < 0x80) readValueType(reader);
  else reader.skipNumber();
}

/** In pages for a memory, in slots for a table. */
export interface Size {
  readonly minimum: number;
  readonly maximum: number | undefined;
}

export function readSize(reader: Reader): Size {
  const flags = reader.byte();
  if (flags & 2) throw new NeedsWasix("threads (shared memory)");
  if (flags & 4) throw unsupportedFeature("64-bit addresses (memory64)");
  if (flags > 1) throw unsupportedFeature("custom page sizes");
  return { minimum: reader.unsigned(), maximum: flags ? reader.unsigned() : undefined };
}

export function readTable(reader: Reader): Size {
  if (reader.peek() === EMPTY_BLOCK) throw unsupportedFeature("typed references");
  // Exceptions live on the host's heap, where the memory limit cannot see them.
  if (readValueType(reader) === EXNREF) throw unsupportedFeature("a table of exceptions");
  return readSize(reader);
}
