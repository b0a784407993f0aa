import { Kind, Section } from "./wasm/module.ts";
import { ModuleError, Reader } from "./wasm/reader.ts";
import { FUNCTION_TYPE, readValueType, unsupportedFeature } from "./wasm/types.ts";
import { Writer } from "./wasm/writer.ts";

export const PAGE_BYTES = 65_536;
const MAX_PAGES = 65_536;
const MAX_TABLES = 4;
export const MAX_SLOTS = 1_000_000;
const HEADER_BYTES = 8;
const HAS_MAXIMUM = 1;
const IS_SHARED = 2;

/** A module that starts with more than it may ever have. */
export class OverLimit extends ModuleError {}

export const pagesIn = (bytes: number): number => Math.min(Math.floor(bytes / PAGE_BYTES), MAX_PAGES);

/** Copies the sections that declare memories and tables, and lowers the maximum of each. */
class Capper {
  startBytes = 0;
  readonly #maxPages: number;
  #memories = 0;
  #tables = 0;

  constructor(maxBytes: number) {
    this.#maxPages = pagesIn(maxBytes);
  }

  section(id: number, contents: Uint8Array): Uint8Array {
    const [from, to] = [new Reader(contents), new Writer()];
    const copyAll = (copy: () => void): Uint8Array => {
      to.unsigned(new Reader(contents).unsigned());
      from.each(copy);
      return to.view();
    };
    if (id === Section.import) return copyAll(() => this.#import(from, to));
    if (id === Section.memory) return copyAll(() => this.#memory(from, to));
    if (id === Section.table) return copyAll(() => this.#table(from, to));
    // What a garbage collector holds is outside every memory.
    if (id === Section.type) from.each(() => demandPlainType(from));
    return contents;
  }

  #import(from: Reader, to: Writer): void {
    to.sized(from.sized()).sized(from.sized());
    const kind = from.byte();
    to.byte(kind);
    if (kind === Kind.memory) this.#memory(from, to);
    else if (kind === Kind.table) this.#table(from, to);
    else if (kind === Kind.global) to.byte(readValueType(from)).byte(from.byte());
    else (kind === Kind.tag ? to.byte(from.byte()) : to).unsigned(from.unsigned());
  }

  #memory(from: Reader, to: Writer): void {
    if (++this.#memories > 1) throw unsupportedFeature("multiple memories");
    this.startBytes = copySize(from, to, this.#maxPages) * PAGE_BYTES;
  }

  #table(from: Reader, to: Writer): void {
    if (++this.#tables > MAX_TABLES) throw unsupportedFeature(`over ${MAX_TABLES} tables`);
    copySize(from, to.byte(readValueType(from)), MAX_SLOTS);
  }
}

function demandPlainType(from: Reader): void {
  if (from.byte() !== FUNCTION_TYPE) throw unsupportedFeature("garbage collection");
  for (const _ of ["parameters", "results"]) from.each(() => readValueType(from));
}

/** Returns the minimum. */
function copySize(from: Reader, to: Writer, most: number): number {
  const flags = from.byte();
  if (flags > (HAS_MAXIMUM | IS_SHARED)) throw unsupportedFeature("64-bit addresses or custom page sizes");
  const minimum = from.unsigned();
  const maximum = flags & HAS_MAXIMUM ? from.unsigned() : most;
  if (minimum > most) throw new OverLimit("the module starts with more memory than the limit");
  to.byte(flags | HAS_MAXIMUM)
    .unsigned(minimum)
    .unsigned(Math.min(maximum, most));
  return minimum;
}

/**
 * Rewrites a module, shared memory or not, so that the engine itself refuses to grow it past `maxBytes`. It is for
 * modules that run outside the kernel, and adds no metering.
 */
export function capMemory(bytes: Uint8Array, maxBytes: number): { bytes: Uint8Array<ArrayBuffer>; startBytes: number } {
  const capper = new Capper(maxBytes);
  const from = new Reader(bytes);
  const to = new Writer(bytes.length + 64).bytes(from.bytes(HEADER_BYTES));
  while (!from.done) {
    const id = from.byte();
    to.byte(id).sized(capper.section(id, from.sized()));
  }
  return { bytes: to.view().slice(), startBytes: capper.startBytes };
}
