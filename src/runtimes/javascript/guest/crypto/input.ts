import type { CryptoService, HashName } from "../../services/crypto.ts";
import { asBytes, bufferClass } from "../core/bytes.ts";
import { invalidArgType, invalidArgValue, nodeError, notProvided } from "../core/errors.ts";
import { queueIo } from "../core/event-loop.ts";
import { service } from "../core/host.ts";
import { validateFunction } from "../core/validate.ts";
import { types } from "../util/types.ts";

export const host = service<CryptoService>("crypto");

export const HASH_NAMES: readonly HashName[] = [
  "blake2b512",
  "blake2s256",
  "md5",
  "ripemd160",
  "sha1",
  "sha224",
  "sha256",
  "sha3-224",
  "sha3-256",
  "sha3-384",
  "sha3-512",
  "sha384",
  "sha512",
  "sha512-224",
  "sha512-256",
  "shake128",
  "shake256",
];

/** Also takes OpenSSL's other spellings, such as "SHA-256" and "RSA-SHA256". */
export function findHash(name: string): HashName | undefined {
  if (HASH_NAMES.includes(name as HashName)) return name as HashName;
  const plain = name
    .toLowerCase()
    .replace(/^rsa-|withrsaencryption$/, "")
    .replace(/^sha2?-/, "sha")
    .replace("/", "-")
    .replace(/^(rmd160|ripemd(-160)?)$/, "ripemd160");
  if (plain === "sm3" || plain === "md5-sha1") throw notProvided(`The hash ${name}`);
  return HASH_NAMES.find((known): boolean => known === plain);
}

/** For HMAC and what is built on it. */
export function requireHash(name: string): HashName {
  const found = findHash(name);
  if (found && !found.startsWith("shake")) return found;
  throw nodeError(TypeError, "ERR_CRYPTO_INVALID_DIGEST", `Invalid digest: ${name}`);
}

export const isBinary = (value: unknown): value is ArrayBufferView | ArrayBuffer =>
  ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value);

/** Shares memory with binary input. */
export function toBytes(value: unknown, name: string, encoding?: unknown): Uint8Array {
  if (isBinary(value)) return asBytes(value);
  if (typeof value === "string") return bufferClass().from(value, encoding as BufferEncoding);
  throw invalidArgType(name, "of type string or an instance of ArrayBuffer, Buffer, TypedArray, or DataView", value);
}

/** The data of an `update`. */
export function toChunk(data: unknown, encoding: unknown): Uint8Array {
  if (ArrayBuffer.isView(data)) return asBytes(data);
  if (typeof data !== "string") {
    throw invalidArgType("data", "of type string or an instance of Buffer, TypedArray, or DataView", data);
  }
  if (encoding === "hex" && data.length % 2) {
    throw invalidArgValue("encoding", encoding, `is invalid for data of length ${data.length}`);
  }
  return bufferClass().from(data, bufferClass().isEncoding(encoding as string) ? (encoding as BufferEncoding) : "utf8");
}

/** Does the work now, and calls back from the event loop. */
export function callBack(callback: unknown, work: () => unknown): void {
  validateFunction(callback, "callback");
  const result = work();
  queueIo((): unknown => callback(null, result));
}
