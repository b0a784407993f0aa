/** A growing buffer in the WebAssembly binary format. */
export class Writer {
  #buffer: Uint8Array<ArrayBuffer>;
  length = 0;

  constructor(capacity = 256) {
    this.#buffer = new Uint8Array(capacity);
  }

  #reserve(extra: number): void {
    if (this.length + extra <= this.#buffer.length) return;
    const larger = new Uint8Array(Math.max(this.#buffer.length * 2, this.length + extra));
    larger.set(this.#buffer);
    this.#buffer = larger;
  }

  byte(byte: number): this {
    this.#reserve(1);
    this.#buffer[this.length++] = byte;
    return this;
  }

  bytes(bytes: ArrayLike<number>): this {
    this.#reserve(bytes.length);
    this.#buffer.set(bytes, this.length);
    this.length += bytes.length;
    return this;
  }

  unsigned(value: number): this {
    let rest = value;
    for (; rest >= 0x80; rest >>>= 7) this.byte((rest & 0x7f) | 0x80);
    return this.byte(rest);
  }

  /** An `i32.const` operand that is not negative. */
  signed(value: number): this {
    let rest = value;
    for (; rest >= 0x40; rest >>>= 7) this.byte((rest & 0x7f) | 0x80);
    return this.byte(rest);
  }

  sized(bytes: ArrayLike<number>): this {
    return this.unsigned(bytes.length).bytes(bytes);
  }

  name(name: string): this {
    return this.sized(new TextEncoder().encode(name));
  }

  /** A view that is good until the next write. */
  view(): Uint8Array<ArrayBuffer> {
    return this.#buffer.subarray(0, this.length);
  }
}
