import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { parseCount } from "../kit/options.ts";
import type { Reader } from "../kit/reader.ts";
import { encode } from "../kit/text.ts";
import { type Main, type Tool, utility } from "../kit/tool.ts";

const [NEWLINE, PADDING] = [10, 61];

/** Turns bytes into digits of so many bits, or back, a chunk at a time. */
class Codec {
  readonly #digits: Uint8Array;
  readonly #values = new Int8Array(256).fill(-1);
  readonly #bits: number;
  readonly #groupSize: number;
  #held = 0;
  #heldBits = 0;
  /** How many digits and padding characters have gone by. */
  #count = 0;
  #isPadding = false;
  isValid = true;

  constructor(alphabet: string) {
    this.#digits = encode(alphabet);
    this.#bits = Math.log2(alphabet.length);
    this.#groupSize = this.#bits === 6 ? 4 : 8;
    for (const [value, digit] of this.#digits.entries()) this.#values[digit] = value;
  }

  get isMidGroup(): boolean {
    return this.#count % this.#groupSize !== 0;
  }

  /** Without bytes, it ends the text. */
  encode(bytes: Uint8Array | undefined, width: number): Uint8Array {
    const output = new Uint8Array(4 * (bytes?.length ?? 0) + 20);
    const [bits, mask] = [this.#bits, this.#digits.length - 1];
    let used = 0;
    const put = (digit: number): void => {
      output[used++] = digit;
      if (++this.#count % width === 0) output[used++] = NEWLINE;
    };
    for (const byte of bytes ?? []) {
      this.#held = (this.#held << 8) | byte;
      for (this.#heldBits += 8; this.#heldBits >= bits; ) {
        this.#heldBits -= bits;
        put(this.#digits[(this.#held >> this.#heldBits) & mask] as number);
      }
    }
    if (!bytes) {
      if (this.#heldBits > 0) put(this.#digits[(this.#held << (bits - this.#heldBits)) & mask] as number);
      while (this.isMidGroup) put(PADDING);
      if (this.#count % width > 0) output[used++] = NEWLINE;
    }
    return output.subarray(0, used);
  }

  /** Stops at what is not valid. */
  decode(text: Uint8Array, ignoresGarbage: boolean): Uint8Array {
    let used = 0;
    for (const character of text) {
      const value = this.#values[character] as number;
      if (character === NEWLINE || (value < 0 && character !== PADDING && ignoresGarbage)) continue;
      this.isValid =
        character === PADDING
          ? this.#count % this.#groupSize >= 2
          : value >= 0 && !(this.#isPadding && this.isMidGroup);
      if (!this.isValid) break;
      this.#count++;
      this.#isPadding = character === PADDING;
      this.#held = (this.#held << this.#bits) | value;
      this.#heldBits = this.#isPadding ? 0 : this.#heldBits + this.#bits;
      if (this.#heldBits < 8) continue;
      this.#heldBits -= 8;
      text[used++] = this.#held >> this.#heldBits;
    }
    return text.subarray(0, used);
  }
}

const coding = (alphabet: string): Main =>
  function* (tool: Tool): Task<void> {
    const options = tool.options("d|decode i|ignore-garbage w|wrap=");
    const width = parseCount(options.get("w") ?? "76", "invalid wrap size");
    const reader: Reader = tool.mustOpen(options.expectOperands(0, 1)[0] ?? "-");
    const codec = new Codec(alphabet);
    for (let bytes = yield* reader.bytes(); bytes && codec.isValid; bytes = yield* reader.bytes()) {
      tool.spend(10 * bytes.length);
      yield* tool.out.writeBytes(options.has("d") ? codec.decode(bytes, options.has("i")) : codec.encode(bytes, width));
    }
    if (!options.has("d")) yield* tool.out.writeBytes(codec.encode(undefined, width));
    else if (!codec.isValid || codec.isMidGroup) throw new Failure("invalid input");
  };

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

export const base64 = utility(coding(`${LETTERS}${LETTERS.toLowerCase()}0123456789+/`));
export const base32 = utility(coding(`${LETTERS}234567`));
