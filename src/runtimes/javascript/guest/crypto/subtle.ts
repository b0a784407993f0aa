import { Buffer } from "node:buffer";
import { notProvided } from "../core/errors.ts";
import { queueIo } from "../core/event-loop.ts";
import { Aes, type Mode } from "./aes.ts";
import { hkdfSync, pbkdf2Sync } from "./derive.ts";
import { Hash, Hmac } from "./hash.ts";
import {
  type Algorithm,
  CryptoKey,
  exportKey,
  generateKey,
  importedBytes,
  keyBits,
  toAlgorithm,
  toHashName,
  toSource,
  unlock,
} from "./web-keys.ts";

export { CryptoKey };

type Usages = Iterable<string>;

const toArrayBuffer = (bytes: Uint8Array | string): ArrayBuffer => new Uint8Array(bytes as Uint8Array).buffer;
const failed = (message = "The operation failed for an operation-specific reason"): DOMException =>
  new DOMException(message, "OperationError");

/** Does the work now, and settles from the event loop. */
async function later<Result>(work: () => Result): Promise<Result> {
  const result = work();
  await new Promise<void>(queueIo);
  return result;
}

function runCipher(aes: Aes, data: Uint8Array, tagLength: number, decrypts: boolean): Uint8Array {
  if (aes.mode !== "gcm") return Buffer.concat([aes.update(data), aes.finish()]);
  if (!decrypts) return Buffer.concat([aes.update(data), aes.tag(tagLength)]);
  const plain = aes.update(data.subarray(0, -tagLength));
  if (!aes.tag(tagLength).equals(data.subarray(-tagLength))) throw failed();
  return plain;
}

function crypt(algorithm: Algorithm, key: unknown, given: unknown, usage: string): ArrayBuffer {
  const [secret, data] = [unlock(key, algorithm, usage), toSource(given, "The data")];
  const mode = algorithm.name.slice(4).toLowerCase() as Mode;
  const iv = mode === "ctr" ? toSource(algorithm.counter, "The counter") : toSource(algorithm.iv, "The iv");
  const tagBits = Number(algorithm.tagLength ?? 128);
  if (![32, 64, 96, 104, 112, 120, 128].includes(tagBits)) throw failed(`${tagBits} is not a valid AES-GCM tag length`);
  if (mode === "ctr" && iv.length === 16) {
    const start = BigInt.asUintN(Number(algorithm.length), BigInt(`0x${Buffer.from(iv).toString("hex")}`));
    const wraps = start + BigInt(Math.ceil(data.length / 16)) > 1n << BigInt(Number(algorithm.length));
    if (wraps && algorithm.length !== 128) throw notProvided("An AES-CTR counter that wraps around");
  }
  const associated = algorithm.additionalData && toSource(algorithm.additionalData, "The additional data");
  const decrypts = usage === "decrypt";
  try {
    const aes = new Aes(mode, secret, iv, decrypts);
    if (associated) aes.associated.push(associated as Uint8Array);
    return toArrayBuffer(runCipher(aes, data, tagBits / 8, decrypts));
  } catch (error) {
    throw error instanceof RangeError ? error : failed();
  }
}

function mac(algorithm: unknown, key: CryptoKey, data: unknown, usage: string): Buffer {
  const secret = unlock(key, toAlgorithm(algorithm), usage);
  return new Hmac(toHashName(key.algorithm.hash), secret).update(toSource(data, "The data")).digest() as Buffer;
}

function derive(algorithm: Algorithm, key: unknown, bits: number, usage: string): Uint8Array {
  const secret = unlock(key, algorithm, usage);
  if (typeof bits !== "number" || bits % 8 !== 0) throw failed("length must be a multiple of 8");
  const [hash, salt] = [toHashName(algorithm.hash), toSource(algorithm.salt, "The salt")];
  if (algorithm.name === "PBKDF2") return pbkdf2Sync(secret, salt, algorithm.iterations, bits / 8, hash);
  return new Uint8Array(hkdfSync(hash, secret, salt, toSource(algorithm.info, "The info"), bits / 8));
}

export class SubtleCrypto {
  digest(algorithm: unknown, data: unknown): Promise<ArrayBuffer> {
    return later(
      (): ArrayBuffer => toArrayBuffer(new Hash(toHashName(algorithm)).update(toSource(data, "The data")).digest()),
    );
  }

  generateKey(algorithm: unknown, extractable: unknown, usages: Usages): Promise<CryptoKey> {
    return later((): CryptoKey => generateKey(toAlgorithm(algorithm), extractable, usages));
  }

  async importKey(
    format: string,
    data: unknown,
    given: unknown,
    extractable: unknown,
    usages: Usages,
  ): Promise<CryptoKey> {
    const algorithm = toAlgorithm(given);
    return new CryptoKey(importedBytes(format, data), algorithm, extractable, usages);
  }

  async exportKey(format: string, key: CryptoKey): Promise<ArrayBuffer | JsonWebKey> {
    return exportKey(format, key);
  }

  sign(algorithm: unknown, key: CryptoKey, data: unknown): Promise<ArrayBuffer> {
    return later((): ArrayBuffer => toArrayBuffer(mac(algorithm, key, data, "sign")));
  }

  verify(algorithm: unknown, key: CryptoKey, signature: unknown, data: unknown): Promise<boolean> {
    return later((): boolean => mac(algorithm, key, data, "verify").equals(toSource(signature, "The signature")));
  }

  encrypt(algorithm: unknown, key: unknown, data: unknown): Promise<ArrayBuffer> {
    return later((): ArrayBuffer => crypt(toAlgorithm(algorithm), key, data, "encrypt"));
  }

  decrypt(algorithm: unknown, key: unknown, data: unknown): Promise<ArrayBuffer> {
    return later((): ArrayBuffer => crypt(toAlgorithm(algorithm), key, data, "decrypt"));
  }

  deriveBits(algorithm: unknown, key: unknown, bits: number): Promise<ArrayBuffer> {
    return later((): ArrayBuffer => toArrayBuffer(derive(toAlgorithm(algorithm), key, bits, "deriveBits")));
  }

  deriveKey(algorithm: unknown, key: unknown, type: unknown, extractable: unknown, usages: Usages): Promise<CryptoKey> {
    return later((): CryptoKey => {
      const bytes = derive(toAlgorithm(algorithm), key, keyBits(toAlgorithm(type)), "deriveKey");
      return new CryptoKey(bytes, toAlgorithm(type), extractable, usages);
    });
  }

  async wrapKey(): Promise<never> {
    throw notProvided("subtle.wrapKey");
  }

  async unwrapKey(): Promise<never> {
    throw notProvided("subtle.unwrapKey");
  }
}

export const subtle = new SubtleCrypto();
