import { INITIAL_PAGES, JsObject, MAXIMUM_PAGES, PAGE_BYTES } from "./layout.ts";
import type { Value } from "./value.ts";

/** An engine's memory, with views that stay good as it grows. Only the host grows it. */
export class Heap {
  /** It has no maximum, since a host may reserve all of one at once. */
  readonly memory = new WebAssembly.Memory({ initial: INITIAL_PAGES });
  bytes: Uint8Array<ArrayBuffer> = new Uint8Array(this.memory.buffer);
  view: DataView = new DataView(this.memory.buffer);

  /** Makes the memory reach `end`, with room to spare up to `most`. False if the host has no more. */
  reach(end: number, most: number): boolean {
    const size = this.bytes.length;
    if (end <= size) return true;
    const goal = Math.min(Math.max(end, Math.min(size * 1.5, most)), MAXIMUM_PAGES * PAGE_BYTES);
    try {
      this.memory.grow(Math.ceil((goal - size) / PAGE_BYTES));
    } catch {
      return false;
    }
    this.bytes = new Uint8Array(this.memory.buffer);
    this.view = new DataView(this.memory.buffer);
    return end <= this.bytes.length;
  }

  word(address: number): number {
    return this.view.getUint32(address, true);
  }

  setWord(address: number, word: number): void {
    this.view.setUint32(address, word, true);
  }

  value(address: number): Value {
    return this.view.getBigInt64(address, true);
  }

  setValue(address: number, value: Value): void {
    this.view.setBigInt64(address, value, true);
  }

  classId(object: number): number {
    return this.view.getUint16(object + JsObject.classId, true);
  }

  cString(address: number): string {
    return new TextDecoder().decode(this.bytes.subarray(address, this.bytes.indexOf(0, address)));
  }
}
