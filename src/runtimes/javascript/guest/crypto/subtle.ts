import { Buffer } from "node:buffer";
import { invalidArgValue, notProvided } from "../core/errors.ts";
import { queueIo } from "../core/event-loop.ts";
import { loadLazy } from "../core/lazy.ts";
import { Aes, type Mode } from "./aes.ts";
import { hkdfSync, pbkdf2Sync } from "./derive.ts";
import { Hash, Hmac } from "./hash.ts";
import { keyBytes } from "./keys.ts";
import {
  type Algorithm,
  CryptoKey,
  checkJwk,
  exportSecret,
  generateKey,
  hasPairs,
  importedBytes,
  keyBits,
  secretAlgorithm,
  secretKey,
  toAlgorithm,
  toHashName,
  toSource,
  unlock,
} from "./web-keys.ts";

export { CryptoKey };

type Usages = Iterable<string>;

const pairs = (): typeof import("../keys/web-pairs.ts") => loadLazy("keys/web-pairs");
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
  const data = toSource(given, "The data");
  if (hasPairs(algorithm)) return toArrayBuffer(pairs().crypt(algorithm, key as CryptoKey, data, usage));
  const secret = keyBytes(unlock(key, algorithm, usage));
  const mode = algorithm.name.slice(4).toLowerCase() as Mode;
  const iv = mode === "ctr" ? toSource(algorithm.counter, "The counter") : toSource(algorithm.iv, "The iv");
  if (mode === "cbc" && iv.length !== 16) throw failed("algorithm.iv must contain exactly 16 bytes");
  if (mode === "ctr" && !(Number(algorithm.length) >= 1 && Number(algorithm.length) <= 128))
    throw failed("AES-CTR algorithm.length must be between 1 and 128");
  const tagBits = Number(algorithm.tagLength ?? 128);
  if (![32, 64, 96, 104, 112, 120, 128].includes(tagBits)) throw failed(`${tagBits} is not a valid AES-GCM tag length`);
  if (mode === "ctr" && iv.length === 16) {
    const start = BigInt.asUintN(Number(algorithm.length), BigInt(`0x${Buffer.from(iv).toString("hex")}`));
    const wraps = start + BigInt(Math.ceil(data.length / 16)) > 1n << BigInt(Number(algorithm.length));
    if (wraps && algorithm.length !== 128) throw notProvided("An AES-CTR counter that wraps around");
  }
  const associated = algorithm.additionalData && toSource(algorithm.additionalData, "The additional data");
  const decrypts = usage === "decrypt" || usage === "unwrapKey";
  if (decrypts && mode === "gcm" && data.length < tagBits / 8) throw failed("The provided data is too small.");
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

function derive(algorithm: Algorithm, key: unknown, bits: number | null, usage: string): Uint8Array {
  if (hasPairs(algorithm)) return pairs().derive(algorithm, key, bits ?? null, usage);
  const secret = keyBytes(unlock(key, algorithm, usage));
  if (typeof bits !== "number" || bits % 8 !== 0) throw failed("length must be a multiple of 8");
  const [hash, salt] = [toHashName(algorithm.hash), toSource(algorithm.salt, "The salt")];
  if (algorithm.name === "PBKDF2") return pbkdf2Sync(secret, salt, algorithm.iterations, bits / 8, hash);
  return new Uint8Array(hkdfSync(hash, secret, salt, toSource(algorithm.info, "The info"), bits / 8));
}

function importKey(
  format: string,
  data: unknown,
  algorithm: Algorithm,
  extractable: unknown,
  usages: Usages,
): CryptoKey {
  if (typeof format !== "string" || !/^(raw|jwk|spki|pkcs8)$/.test(format)) throw invalidArgValue("format", format);
  if (hasPairs(algorithm)) return pairs().importKey(format, data, algorithm, extractable, usages);
  const [bytes, list] = [importedBytes(format, data), [...usages]];
  if (list.length === 0) throw new DOMException("Usages cannot be empty when importing a secret key.", "SyntaxError");
  const key = secretKey(bytes, algorithm, extractable, list);
  if (format === "jwk") checkJwk(data as Algorithm, algorithm, secretAlgorithm(key.algorithm), extractable, list);
  return key;
}

function exportKey(format: string, key: CryptoKey): ArrayBuffer | JsonWebKey {
  const object = unlock(key);
  if (!key.extractable) throw new DOMException("key is not extractable", "InvalidAccessException");
  const exported = hasPairs(key.algorithm) ? pairs().exportKey(format, object, key) : exportSecret(format, key);
  return exported instanceof Uint8Array ? toArrayBuffer(exported) : { key_ops: key.usages, ext: true, ...exported };
}

export class SubtleCrypto {
  digest(algorithm: unknown, data: unknown): Promise<ArrayBuffer> {
    return later(
      (): ArrayBuffer => toArrayBuffer(new Hash(toHashName(algorithm)).update(toSource(data, "The data")).digest()),
    );
  }

  generateKey(given: unknown, extractable: unknown, usages: Usages): Promise<object> {
    return later((): object => {
      const algorithm = toAlgorithm(given);
      return (hasPairs(algorithm) ? pairs().generatePair : generateKey)(algorithm, extractable, usages);
    });
  }

  async importKey(
    format: string,
    data: unknown,
    given: unknown,
    extractable: unknown,
    usages: Usages,
  ): Promise<CryptoKey> {
    return importKey(format, data, toAlgorithm(given), extractable, usages);
  }

  async exportKey(format: string, key: CryptoKey): Promise<ArrayBuffer | JsonWebKey> {
    return exportKey(format, key);
  }

  sign(given: unknown, key: CryptoKey, data: unknown): Promise<ArrayBuffer> {
    return later((): ArrayBuffer => {
      const [algorithm, message] = [toAlgorithm(given), toSource(data, "The data")];
      return toArrayBuffer(
        hasPairs(algorithm) ? pairs().sign(algorithm, key, message) : mac(algorithm, key, message, "sign"),
      );
    });
  }

  verify(given: unknown, key: CryptoKey, signature: unknown, data: unknown): Promise<boolean> {
    return later((): boolean => {
      const [algorithm, message] = [toAlgorithm(given), toSource(data, "The data")];
      const claimed = toSource(signature, "The signature");
      if (hasPairs(algorithm)) return pairs().verify(algorithm, key, claimed, message);
      return mac(algorithm, key, message, "verify").equals(claimed);
    });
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
      // A key that only derives others takes the whole of a shared secret.
      const bits = /^(HKDF|PBKDF2)$/.test(toAlgorithm(type).name) ? null : keyBits(toAlgorithm(type));
      const bytes = derive(toAlgorithm(algorithm), key, bits, "deriveKey");
      return secretKey(bytes, toAlgorithm(type), extractable, usages);
    });
  }

  wrapKey(format: string, key: CryptoKey, wrapper: unknown, algorithm: unknown): Promise<ArrayBuffer> {
    return later((): ArrayBuffer => {
      const exported = exportKey(format, key);
      const bytes = format === "jwk" ? Buffer.from(JSON.stringify(exported)) : exported;
      return crypt(toAlgorithm(algorithm), wrapper, bytes, "wrapKey");
    });
  }

  unwrapKey(
    format: string,
    data: unknown,
    wrapper: unknown,
    algorithm: unknown,
    type: unknown,
    extractable: unknown,
    usages: Usages,
  ): Promise<CryptoKey> {
    return later((): CryptoKey => {
      const bytes = crypt(toAlgorithm(algorithm), wrapper, data, "unwrapKey");
      const key = format === "jwk" ? JSON.parse(Buffer.from(bytes).toString()) : bytes;
      return importKey(format, key, toAlgorithm(type), extractable, usages);
    });
  }
}

export const subtle = new SubtleCrypto();
