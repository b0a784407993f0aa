import { MAX_PATH_BYTES } from "../../fs/paths.ts";
import { Failure } from "./errno.ts";

/** Linux's IOV_MAX. */
const MAX_VECTORS = 1024;
const VECTOR_BYTES = 8;

const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/**
 * A guest's memory, by checked address. A view is good until the system call returns, since only the guest can grow
 * its memory. A call takes the views for its results first, so a bad pointer fails it before it has any effect.
 */
export class GuestMemory {
  readonly #memory: WebAssembly.Memory | undefined;
  #buffer = new ArrayBuffer(0);

  constructor(memory: WebAssembly.Memory | undefined) {
    this.#memory = memory;
  }

  get size(): number {
    // Growing empties the old buffer.
    if (this.#buffer.byteLength === 0 && this.#memory) this.#buffer = this.#memory.buffer;
    return this.#buffer.byteLength;
  }

  #holding(address: number, length: number): ArrayBuffer {
    if (address + length > this.size) throw new Failure("EFAULT");
    return this.#buffer;
  }

  bytes(address: number, length: number): Uint8Array {
    return new Uint8Array(this.#holding(address, length), address, length);
  }

  record(address: number, length: number): DataView {
    return new DataView(this.#holding(address, length), address, length);
  }

  /** The buffers that a list of iovecs names. */
  vectors(address: number, count: number): Uint8Array[] {
    if (count > MAX_VECTORS) throw new Failure("EINVAL");
    const list = this.record(address, count * VECTOR_BYTES);
    const buffers: Uint8Array[] = [];
    for (let at = 0; at < list.byteLength; at += VECTOR_BYTES) {
      const length = list.getUint32(at + 4, true);
      if (length > 0) buffers.push(this.bytes(list.getUint32(at, true), length));
    }
    return buffers;
  }

  path(address: number, length: number): string {
    const bytes = this.bytes(address, length);
    if (length > MAX_PATH_BYTES) throw new Failure("ENAMETOOLONG");
    try {
      return decoder.decode(bytes);
    } catch (error) {
      throw error instanceof TypeError ? new Failure("EILSEQ") : error;
    }
  }
}

/** Zeroes a record that is about to be filled in, so that its padding is the same on every run. */
export function cleared(record: DataView): DataView {
  new Uint8Array(record.buffer, record.byteOffset, record.byteLength).fill(0);
  return record;
}
