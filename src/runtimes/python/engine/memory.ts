import { ErrnoError } from "../../../fs/errno.ts";
import { MAX_PATH_BYTES } from "../../../fs/paths.ts";
import { CallError } from "../calls/errno.ts";
import { MAXIMUM_PAGES, PAGE_BYTES } from "./layout.ts";

const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** A machine's memory. Pointers come from the guest, so a bad one is EFAULT. */
export class GuestMemory {
  bytes: Uint8Array;
  #view: DataView;
  readonly #memory: WebAssembly.Memory;

  constructor(memory: WebAssembly.Memory) {
    this.#memory = memory;
    this.bytes = new Uint8Array(memory.buffer);
    this.#view = new DataView(memory.buffer);
  }

  /** Grows to hold `end` bytes. Growing is slow, so it takes some more, though never past `most`. */
  reach(end: number, most: number): boolean {
    const size = this.bytes.length;
    if (end <= size) return true;
    if (end > MAXIMUM_PAGES * PAGE_BYTES) return false;
    const roomy = Math.min(Math.floor(Math.min(size * 1.25, most) / PAGE_BYTES), MAXIMUM_PAGES);
    try {
      this.#memory.grow(Math.max(Math.ceil(end / PAGE_BYTES), roomy) - size / PAGE_BYTES);
    } catch {
      return false;
    }
    this.bytes = new Uint8Array(this.#memory.buffer);
    this.#view = new DataView(this.#memory.buffer);
    return true;
  }

  #checked(address: number, length: number): number {
    if (address < 0 || length < 0 || address + length > this.bytes.length) throw new CallError("EFAULT");
    return address;
  }

  slice(address: number, length: number): Uint8Array {
    return this.bytes.subarray(this.#checked(address, length), address + length);
  }

  struct(address: number, length: number): DataView {
    return new DataView(this.#view.buffer, this.#checked(address, length), length);
  }

  word(address: number): number {
    return this.#view.getInt32(this.#checked(address, 4), true);
  }

  setWord(address: number, value: number): void {
    this.#view.setInt32(this.#checked(address, 4), value, true);
  }

  /** Names in the tree are text, so other bytes are refused. */
  path(address: number): string {
    const rest = this.slice(address, Math.max(1, Math.min(MAX_PATH_BYTES + 1, this.bytes.length - address)));
    const end = rest.indexOf(0);
    if (end < 0) throw new ErrnoError("ENAMETOOLONG");
    try {
      return decoder.decode(rest.subarray(0, end));
    } catch {
      throw new CallError("EILSEQ");
    }
  }
}
