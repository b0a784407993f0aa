import { Buffer } from "node:buffer";
import { codedError } from "../util/validate.ts";
import { host } from "./input.ts";

export const MODES = ["cbc", "ctr", "ecb", "gcm"] as const;
export type Mode = (typeof MODES)[number];

const BLOCK = 16;

function opensslError(number: string, code: string, reason: string): Error {
  const error = new Error(`error:${number}:Provider routines::${reason}`);
  return Object.assign(error, { library: "Provider routines", reason, code });
}

function unpad(block: Buffer): Buffer {
  const count = block[BLOCK - 1] as number;
  if (count < 1 || count > BLOCK || block.subarray(-count).some((byte): boolean => byte !== count)) {
    throw opensslError("1C800064", "ERR_OSSL_BAD_DECRYPT", "bad decrypt");
  }
  return block.subarray(0, -count);
}

/** One message, encrypted or decrypted a part at a time. */
export class Aes {
  pads = true;
  readonly mode: Mode;
  /** GCM's additional data. */
  readonly associated: Uint8Array[] = [];
  readonly #key: Uint8Array;
  readonly #iv: Uint8Array;
  readonly #decrypts: boolean;
  readonly #ciphertext: Uint8Array[] = [];
  #waiting: Buffer = Buffer.alloc(0);
  #offset = 0;

  constructor(mode: Mode, key: Uint8Array, iv: Uint8Array, decrypts: boolean) {
    const fits = mode === "gcm" ? iv.length > 0 && iv.length <= 128 : iv.length === (mode === "ecb" ? 0 : BLOCK);
    if (!fits) throw codedError(TypeError, "ERR_CRYPTO_INVALID_IV", "Invalid initialization vector");
    this.mode = mode;
    this.#key = new Uint8Array(key);
    this.#iv = new Uint8Array(iv);
    this.#decrypts = decrypts;
  }

  get hasData(): boolean {
    return this.#offset > 0;
  }

  update(input: Uint8Array): Buffer {
    const data = Buffer.concat([this.#waiting, input]);
    if (this.mode === "ctr" || this.mode === "gcm") {
      host.cryptStream(this.mode, this.#key, this.#iv, this.#offset, data);
      this.#offset += data.length;
      if (this.mode === "gcm") this.#ciphertext.push(new Uint8Array(this.#decrypts ? input : data));
      return data;
    }
    // The last block of a padded message cannot be given out until it is known to be the last.
    const held = data.length % BLOCK || (this.#decrypts && this.pads ? Math.min(BLOCK, data.length) : 0);
    this.#waiting = Buffer.from(data.subarray(data.length - held));
    return this.#cryptBlocks(data.subarray(0, data.length - held));
  }

  finish(): Buffer {
    const rest = this.#waiting;
    if (this.mode === "ctr" || this.mode === "gcm" || (!this.pads && rest.length === 0)) return rest;
    if (this.pads && !this.#decrypts) {
      const block = Buffer.alloc(BLOCK, BLOCK - rest.length);
      block.set(rest);
      return this.#cryptBlocks(block);
    }
    if (rest.length !== BLOCK) {
      throw opensslError("1C80006B", "ERR_OSSL_WRONG_FINAL_BLOCK_LENGTH", "wrong final block length");
    }
    return this.pads ? unpad(this.#cryptBlocks(rest)) : this.#cryptBlocks(rest);
  }

  tag(length: number): Buffer {
    const tag = host.gcmTag(this.#key, this.#iv, Buffer.concat(this.associated), Buffer.concat(this.#ciphertext));
    return Buffer.from(tag.subarray(0, length));
  }

  #cryptBlocks(blocks: Buffer): Buffer {
    host.cryptBlocks(this.#key, this.mode === "cbc" ? this.#iv : null, this.#decrypts, blocks);
    return blocks;
  }
}
