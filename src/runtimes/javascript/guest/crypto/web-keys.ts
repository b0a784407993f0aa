import { Buffer } from "node:buffer";
import type { HashName } from "../../services/crypto.ts";
import { asBytes } from "../core/bytes.ts";
import { notProvided } from "../core/errors.ts";
import { isBinary, nativeError } from "./input.ts";
import { keepSecret, keyBytes } from "./keys.ts";
import { fresh } from "./random.ts";

/** The parameters of all algorithms together. */
export type Algorithm = { name: string } & Record<string, unknown>;

const CIPHER_USAGES = ["encrypt", "decrypt", "wrapKey", "unwrapKey"];
const DERIVE_USAGES = ["deriveKey", "deriveBits"];
const USAGES: Record<string, string[]> = {
  "AES-CBC": CIPHER_USAGES,
  "AES-CTR": CIPHER_USAGES,
  "AES-GCM": CIPHER_USAGES,
  HMAC: ["sign", "verify"],
  HKDF: DERIVE_USAGES,
  PBKDF2: DERIVE_USAGES,
};

export const unrecognized = (): DOMException => new DOMException("Unrecognized algorithm name", "NotSupportedError");

export function toAlgorithm(given: unknown): Algorithm {
  const fields = (typeof given === "string" ? { name: given } : { ...(given as object) }) as Algorithm;
  const name = String(fields.name).toUpperCase();
  if (/^(RSA|EC|ED|X\d|AES-KW)/.test(name)) throw notProvided(`The algorithm ${fields.name}`);
  return { ...fields, name };
}

export function toHashName(given: unknown): HashName {
  const { name } = toAlgorithm(given);
  if (!/^SHA-(1|256|384|512)$/.test(name)) throw unrecognized();
  return name.replace("SHA-", "sha") as HashName;
}

export function toSource(data: unknown, name: string): Uint8Array {
  if (isBinary(data)) return asBytes(data);
  const message = `${name} is not instance of ArrayBuffer, Buffer, TypedArray, or DataView.`;
  throw nativeError(TypeError, "ERR_INVALID_ARG_TYPE", message);
}

export class CryptoKey {
  readonly type: string = "secret";
  readonly extractable: boolean;
  readonly algorithm: Algorithm;
  readonly usages: string[];

  constructor(bytes: Uint8Array, algorithm: Algorithm, extractable: unknown, usages: Iterable<string>) {
    const { name } = algorithm;
    const allowed = USAGES[name];
    if (!allowed) throw unrecognized();
    this.extractable = Boolean(extractable);
    this.algorithm = { name };
    this.usages = [...new Set(usages)];
    if (this.usages.some((usage): boolean => !allowed.includes(usage))) {
      throw new DOMException(
        `Unsupported key usage for ${name.startsWith("AES") ? "an AES" : `a ${name}`} key`,
        "SyntaxError",
      );
    }
    if (this.usages.length === 0) throw new DOMException("Usages cannot be empty when creating a key.", "SyntaxError");
    if (allowed === DERIVE_USAGES && extractable)
      throw new DOMException(`${name} keys are not extractable`, "SyntaxError");
    if (name === "HMAC") this.algorithm.hash = { name: toHashName(algorithm.hash).replace("sha", "SHA-") };
    if (allowed !== DERIVE_USAGES) this.algorithm.length = bytes.length * 8;
    const fits = allowed === CIPHER_USAGES ? [16, 24, 32].includes(bytes.length) : name !== "HMAC" || bytes.length > 0;
    if (!fits) throw new DOMException("Invalid key length", "DataError");
    keepSecret(this, bytes);
  }
}

/** The bytes of a key, if it may be used in this way. */
export function unlock(key: unknown, { name }: Algorithm, usage: string): Uint8Array {
  if (!(key instanceof CryptoKey))
    throw nativeError(TypeError, "ERR_INVALID_ARG_TYPE", "The key is not of type CryptoKey.");
  if (!USAGES[name]?.includes(usage)) throw unrecognized();
  if (key.algorithm.name !== name || !key.usages.includes(usage)) {
    throw new DOMException("The requested operation is not valid for the provided key", "InvalidAccessError");
  }
  return keyBytes(key);
}

/** How many bits a new key for this algorithm has. */
export function keyBits({ name, length, hash }: Algorithm): number {
  if (name === "HMAC") return Number(length ?? (/384|512/.test(toHashName(hash)) ? 1024 : 512));
  if (USAGES[name] !== CIPHER_USAGES) throw unrecognized();
  if (length === 128 || length === 192 || length === 256) return length;
  throw new DOMException("AES key length must be 128, 192, or 256 bits", "OperationError");
}

export function generateKey(algorithm: Algorithm, extractable: unknown, usages: Iterable<string>): CryptoKey {
  return new CryptoKey(fresh(Math.ceil(keyBits(algorithm) / 8)), algorithm, extractable, usages);
}

const unknownFormat = (format: string): DOMException =>
  new DOMException(`A secret key cannot be in ${format} format`, "NotSupportedError");

export function importedBytes(format: string, data: unknown): Uint8Array {
  if (format === "raw") return toSource(data, "The key data");
  if (format !== "jwk") throw unknownFormat(format);
  const { kty, k } = (data ?? {}) as JsonWebKey;
  if (kty !== "oct" || typeof k !== "string") throw new DOMException("Invalid keyData", "DataError");
  return Buffer.from(k, "base64url");
}

export function exportKey(format: string, key: CryptoKey): ArrayBuffer | JsonWebKey {
  if (!key.extractable) throw new DOMException("key is not extractable", "InvalidAccessException");
  if (format === "raw") return new Uint8Array(keyBytes(key)).buffer;
  if (format !== "jwk") throw unknownFormat(format);
  const { name, length, hash } = key.algorithm;
  const alg = name === "HMAC" ? toHashName(hash).replace("sha", "HS") : `A${length}${name.slice(4)}`;
  return { key_ops: [...key.usages], ext: true, kty: "oct", k: Buffer.from(keyBytes(key)).toString("base64url"), alg };
}
