// Serialized values on a stream: each is its length, in four bytes, and then itself.

import { Buffer } from "node:buffer";

export function frameOf(bytes: Uint8Array): Buffer {
  const frame = Buffer.allocUnsafe(4 + bytes.length);
  frame.writeUInt32BE(bytes.length);
  frame.set(bytes, 4);
  return frame;
}

export class FrameReader {
  #chunks: Uint8Array[] = [];
  #length = 0;
  /** The chunks are joined only when there is this much, so that a large frame is copied once. */
  #needed = 4;

  /** The frames that these bytes complete. */
  take(bytes: Uint8Array): Buffer[] {
    this.#chunks.push(bytes);
    this.#length += bytes.length;
    if (this.#length < this.#needed) return [];
    const frames: Buffer[] = [];
    let rest: Buffer = Buffer.concat(this.#chunks);
    for (;;) {
      this.#needed = 4 + (rest.length < 4 ? 0 : rest.readUInt32BE());
      if (rest.length < this.#needed) break;
      frames.push(rest.subarray(4, this.#needed));
      rest = rest.subarray(this.#needed);
    }
    this.#chunks = [rest];
    this.#length = rest.length;
    return frames;
  }
}
