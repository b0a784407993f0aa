import { Buffer } from "node:buffer";
import { StringDecoder } from "node:string_decoder";
import { nodeError, notProvided } from "../core/errors.ts";
import { validateString } from "../core/validate.ts";
import { codedError } from "../util/validate.ts";
import { Aes, MODES, type Mode } from "./aes.ts";
import { toBytes, toChunk } from "./input.ts";
import { keyBytes } from "./keys.ts";
import { LazyTransform, type Pushes } from "./lazy-transform.ts";

type Done = (error?: unknown) => void;
type CipherOptions = { authTagLength?: number; encoding?: string } | undefined;

const TAG_LENGTHS = [4, 8, 12, 13, 14, 15, 16];

export const getCiphers = (): string[] =>
  [128, 192, 256].flatMap((bits): string[] => MODES.map((mode): string => `aes-${bits}-${mode}`));

const invalidState = (operation: string): Error =>
  nodeError(Error, "ERR_CRYPTO_INVALID_STATE", `Invalid state for operation ${operation}`);

const invalidTag = (length: number): Error =>
  codedError(TypeError, "ERR_CRYPTO_INVALID_AUTH_TAG", `Invalid authentication tag length: ${length}`);

function parseName(name: string): [keyLength: number, mode: Mode] {
  const match = /^aes(?:(128|192|256)|-(128|192|256)-(cbc|ctr|ecb|gcm))$/.exec(name.toLowerCase());
  if (match) return [Number(match[1] ?? match[2]) / 8, (match[3] ?? "cbc") as Mode];
  const isOpenssls = /^(aes-(128|192|256)-(cfb|ofb|ccm|ocb|xts|cbc-)|id-|aria|camellia|chacha20|des-ede|des3|sm4)/i;
  if (isOpenssls.test(name)) throw notProvided(`The cipher ${name}`);
  throw codedError(Error, "ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher");
}

class Cipher extends LazyTransform {
  readonly #aes: Aes;
  readonly #decrypts: boolean;
  readonly #tagLength: number | undefined;
  #tag: Buffer | undefined;
  #decoder: StringDecoder | undefined;
  #finished = false;

  constructor(decrypts: boolean, name: unknown, key: unknown, iv: unknown, options: CipherOptions) {
    super(options);
    validateString(name, "cipher");
    const secret = keyBytes(key, "key", options?.encoding);
    const nonce = iv === null ? new Uint8Array() : toBytes(iv, "iv");
    const [keyLength, mode] = parseName(name);
    this.#aes = new Aes(mode, secret, nonce, decrypts);
    if (secret.length !== keyLength) throw codedError(RangeError, "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
    this.#decrypts = decrypts;
    this.#tagLength = mode === "gcm" ? options?.authTagLength : undefined;
    if (this.#tagLength !== undefined && !TAG_LENGTHS.includes(this.#tagLength)) throw invalidTag(this.#tagLength);
  }

  update(data: unknown, inputEncoding?: unknown, outputEncoding?: string): string | Buffer {
    const input = toChunk(data, inputEncoding);
    if (this.#finished) throw new Error("Trying to add data in unsupported state");
    const output = this.#aes.update(input);
    return this.#decoderFor(outputEncoding)?.write(output) ?? output;
  }

  final(outputEncoding?: string): string | Buffer {
    if (this.#finished) throw codedError(Error, "ERR_CRYPTO_INVALID_STATE", "Invalid state");
    this.#finished = true;
    const output = this.#aes.finish();
    if (this.#aes.mode === "gcm" && !this.#decrypts) this.#tag = this.#aes.tag(this.#tagLength ?? 16);
    else if (this.#aes.mode === "gcm" && !this.#tag?.equals(this.#aes.tag(this.#tag.length))) {
      throw new Error("Unsupported state or unable to authenticate data");
    }
    return this.#decoderFor(outputEncoding)?.end(output) ?? output;
  }

  setAutoPadding(pads?: unknown): this {
    if (this.#finished) throw invalidState("setAutoPadding");
    this.#aes.pads = Boolean(pads);
    return this;
  }

  setAAD(data: unknown, options?: { encoding?: string }): this {
    const bytes = toBytes(data, "aadbuf", options?.encoding);
    if (this.#aes.mode !== "gcm" || this.#finished || this.#aes.hasData) throw invalidState("setAAD");
    this.#aes.associated.push(new Uint8Array(bytes));
    return this;
  }

  getAuthTag(): Buffer {
    if (this.#decrypts || !this.#tag) throw invalidState("getAuthTag");
    return Buffer.from(this.#tag);
  }

  setAuthTag(tag: unknown, encoding?: string): this {
    const bytes = toBytes(tag, "buffer", encoding);
    if (this.#aes.mode !== "gcm" || !this.#decrypts || this.#finished || this.#tag) throw invalidState("setAuthTag");
    const allowed = this.#tagLength === undefined ? TAG_LENGTHS : [this.#tagLength];
    if (!allowed.includes(bytes.length)) throw invalidTag(bytes.length);
    this.#tag = Buffer.from(bytes);
    return this;
  }

  _transform(this: Cipher & Pushes, chunk: unknown, encoding: string, done: Done): void {
    this.push(this.update(chunk, encoding));
    done();
  }

  _flush(this: Cipher & Pushes, done: Done): void {
    try {
      this.push(this.final());
    } catch (error) {
      done(error);
      return;
    }
    done();
  }

  /** Holds back the bytes of a character, or of a base64 group, that the next part completes. */
  #decoderFor(encoding: string | undefined): StringDecoder | undefined {
    if (!encoding || encoding === "buffer") return undefined;
    const wanted = new StringDecoder(encoding as BufferEncoding);
    this.#decoder ??= wanted;
    if (Reflect.get(wanted, "encoding") !== Reflect.get(this.#decoder, "encoding")) {
      throw new Error("Cannot change encoding");
    }
    return this.#decoder;
  }
}

export class Cipheriv extends Cipher {
  constructor(name: unknown, key: unknown, iv: unknown, options?: CipherOptions) {
    super(false, name, key, iv, options);
  }
}

export class Decipheriv extends Cipher {
  constructor(name: unknown, key: unknown, iv: unknown, options?: CipherOptions) {
    super(true, name, key, iv, options);
  }
}
