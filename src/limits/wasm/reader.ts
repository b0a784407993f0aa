/** A module that is damaged, or that uses something the meter cannot account for. */
export class ModuleError extends Error {}

/** No engine takes a longer list of anything that is kept here. */
const LONGEST_LIST = 1_000_000;

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** A cursor over the WebAssembly binary format. */
export class Reader {
  position = 0;
  readonly source: Uint8Array;

  constructor(source: Uint8Array) {
    this.source = source;
  }

  get done(): boolean {
    return this.position >= this.source.length;
  }

  peek(): number {
    const byte = this.source[this.position];
    if (byte === undefined) throw new ModuleError("the module ends too soon");
    return byte;
  }

  byte(): number {
    const byte = this.peek();
    this.position++;
    return byte;
  }

  unsigned(): number {
    let value = 0;
    for (let scale = 1; scale <= 2 ** 28; scale *= 128) {
      const byte = this.byte();
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
    throw new ModuleError("the module holds a number that is too long");
  }

  /** Passes over a LEB128 number of any width and sign. */
  skipNumber(): void {
    while (this.byte() >= 0x80);
  }

  bytes(length: number): Uint8Array {
    if (length > this.source.length - this.position) throw new ModuleError("the module ends too soon");
    this.position += length;
    return this.source.subarray(this.position - length, this.position);
  }

  sized(): Uint8Array {
    return this.bytes(this.unsigned());
  }

  name(): string {
    return decoder.decode(this.sized());
  }

  rest(): Uint8Array {
    return this.bytes(this.source.length - this.position);
  }

  each(readItem: () => void): void {
    const length = this.unsigned();
    if (length > LONGEST_LIST) throw new ModuleError(`the module holds a list of ${length} items, which is too long`);
    for (let left = length; left > 0; left--) readItem();
  }

  list<Item>(readItem: () => Item): Item[] {
    const items: Item[] = [];
    this.each(() => items.push(readItem()));
    return items;
  }
}
