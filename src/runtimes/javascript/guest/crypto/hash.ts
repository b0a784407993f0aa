import type { HashName, Input } from "../../services/crypto.ts";
import { bufferClass, inEncoding, isUtf8Name } from "../core/bytes.ts";
import { invalidArgValue, nodeError } from "../core/errors.ts";
import { validateInteger, validateString } from "../core/validate.ts";
import { codedError } from "../util/validate.ts";
import { findHash, host, requireHash, toChunk } from "./input.ts";
import { keyBytes } from "./keys.ts";
import { LazyTransform, type Pushes } from "./lazy-transform.ts";

/** A message up to this size is gathered here and hashed in one call, with no state on the host. */
const GATHER_BYTES = 8192;

interface HashOptions {
  outputLength?: number;
  encoding?: string;
}

class Message {
  outputLength: number | undefined;
  readonly name: HashName;
  readonly #key: Uint8Array | null;
  #parts: Input[] = [];
  #gathered = 0;
  #id: number | undefined;

  constructor(name: HashName, key: Uint8Array | null) {
    this.name = name;
    this.#key = key;
  }

  add(part: Input): void {
    this.#gathered += part.length + 1;
    if (this.#gathered <= GATHER_BYTES) this.#parts.push(typeof part === "string" ? part : new Uint8Array(part));
    else host.updateHash(this.#send(), part);
  }

  copy(): Message {
    const copy = new Message(this.name, this.#key);
    copy.#parts = [...this.#parts];
    copy.#gathered = this.#gathered;
    copy.#id = this.#id && host.copyHash(this.#id);
    return copy;
  }

  finish(encoding: unknown): string | Buffer {
    let digest: Input;
    if (this.outputLength !== undefined) {
      digest = new Uint8Array(this.outputLength);
      host.squeezeHash(this.#send(), digest);
    } else if (this.#id) {
      digest = host.finishHash(this.#send());
    } else {
      digest = host.hash(this.name, this.#key, this.#parts, encoding === "hex");
    }
    if (typeof digest === "string") return digest;
    return inEncoding(digest, bufferClass().isEncoding(encoding as string) ? (encoding as string) : null);
  }

  #send(): number {
    this.#id ??= host.openHash(this.name, this.#key);
    if (this.#parts.length > 0) host.updateHash(this.#id, this.#parts.splice(0));
    return this.#id;
  }
}

function withLength(message: Message, options: HashOptions | undefined): Message {
  const length = options?.outputLength;
  if (length === undefined) return message;
  validateInteger(length, "options.outputLength", 0, 2 ** 32 - 1);
  if (message.name.startsWith("shake")) message.outputLength = length;
  else if (message.copy().finish("buffer").length !== length) {
    throw codedError(
      Error,
      "ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH",
      "error:030000B2:digital envelope routines::not XOF or invalid length",
    );
  }
  return message;
}

const finalized = (): Error => nodeError(Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");

class Digester extends LazyTransform {
  #message: Message | undefined;
  /** What a stream ended with, which `digest` may still ask for. */
  #streamed: Buffer | undefined;

  constructor(message: Message, options: unknown) {
    super(options);
    this.#message = message;
  }

  protected static messageOf(digester: Digester): Message {
    if (!digester.#message) throw finalized();
    return digester.#message;
  }

  update(data: unknown, encoding?: unknown): this {
    const isUtf8 = typeof data === "string" && (!encoding || isUtf8Name(encoding));
    Digester.messageOf(this).add(isUtf8 ? data : toChunk(data, encoding));
    return this;
  }

  digest(given?: unknown): string | Buffer {
    const encoding = given === undefined ? given : `${given}`;
    const [message, streamed] = [this.#message, this.#streamed];
    this.#message = this.#streamed = undefined;
    if (message) return message.finish(encoding);
    if (streamed) return inEncoding(streamed, encoding);
    if (this instanceof Hmac) return inEncoding(new Uint8Array(), encoding);
    throw finalized();
  }

  _transform(chunk: unknown, encoding: string, done: () => void): void {
    this.update(chunk, encoding);
    done();
  }

  _flush(this: Digester & Pushes, done: () => void): void {
    this.#streamed = this.#message?.finish("buffer") as Buffer | undefined;
    this.#message = undefined;
    if (this.#streamed) this.push(this.#streamed);
    done();
  }
}

function startMessage(algorithm: unknown): Message {
  validateString(algorithm, "algorithm");
  const name = findHash(algorithm);
  if (!name) throw new Error("Digest method not supported");
  return new Message(name, null);
}

export class Hash extends Digester {
  constructor(algorithm: unknown, options?: HashOptions) {
    super(withLength(algorithm instanceof Message ? algorithm : startMessage(algorithm), options), options);
  }

  copy(options?: HashOptions): Hash {
    return new Hash(Hash.messageOf(this).copy(), options);
  }
}

export class Hmac extends Digester {
  constructor(algorithm: unknown, key: unknown, options?: HashOptions) {
    validateString(algorithm, "hmac");
    const secret = new Uint8Array(keyBytes(key, "key", options?.encoding));
    super(new Message(requireHash(algorithm), secret), options);
  }
}

export function hash(algorithm: unknown, data: unknown, encoding = "hex"): string | Buffer {
  if (encoding !== "hex" && encoding !== "buffer" && !bufferClass().isEncoding(encoding)) {
    throw invalidArgValue("outputEncoding", encoding);
  }
  return new Hash(algorithm).update(data).digest(encoding);
}
