import { bufferClass } from "../core/bytes.ts";
import { invalidArgValue, outOfRange } from "../core/errors.ts";
import { validateInteger, validateObject, validateString } from "../core/validate.ts";
import { codedError } from "../util/validate.ts";
import { callBack, host, requireHash, toBytes } from "./input.ts";
import { createSecretKey, type KeyObject, keyBytes } from "./keys.ts";
import { fresh } from "./random.ts";

const MAX_INT32 = 2 ** 31 - 1;

function outputOf(length: unknown, name: string): Buffer {
  validateInteger(length, name, 0, MAX_INT32);
  return bufferClass().alloc(length);
}

export function pbkdf2Sync(...[password, salt, iterations, length, digest]: unknown[]): Buffer {
  validateString(digest, "digest");
  const [secret, saltBytes] = [toBytes(password, "password"), toBytes(salt, "salt")];
  validateInteger(iterations, "iterations", 1, MAX_INT32);
  const output = outputOf(length, "keylen");
  host.pbkdf2(requireHash(digest), secret, saltBytes, iterations, output);
  return output;
}

export function hkdfSync(...[digest, key, salt, info, length]: unknown[]): ArrayBuffer {
  validateString(digest, "digest");
  const [secret, saltBytes, infoBytes] = [keyBytes(key, "ikm"), toBytes(salt, "salt"), toBytes(info, "info")];
  validateInteger(length, "length", 0, MAX_INT32);
  if (infoBytes.length > 1024) throw outOfRange("info", "must not contain more than 1024 bytes", infoBytes.length);
  const output = new Uint8Array(length);
  if (host.hkdf(requireHash(digest), secret, saltBytes, infoBytes, output)) return output.buffer;
  throw codedError(RangeError, "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
}

export function scryptSync(...[password, salt, length, options]: unknown[]): Buffer {
  const [secret, saltBytes] = [toBytes(password, "password"), toBytes(salt, "salt")];
  const output = outputOf(length, "keylen");
  const given = (options ?? {}) as Record<string, unknown>;
  const setting = (name: string, alias: string, fallback: number): number => {
    const value = given[name] ?? given[alias] ?? 0;
    validateInteger(value, name, 0);
    return value || fallback;
  };
  const [N, r, p] = [setting("N", "cost", 16384), setting("r", "blockSize", 8), setting("p", "parallelization", 1)];
  const isPowerOfTwo = N > 1 && 2 ** Math.round(Math.log2(N)) === N;
  if (!isPowerOfTwo || N >= 2 ** (16 * r) || 128 * r * (N + p + 2) > setting("maxmem", "maxmem", 32 << 20)) {
    const cause = isPowerOfTwo ? ": error:030000AC:digital envelope routines::memory limit exceeded" : "";
    throw codedError(RangeError, "ERR_CRYPTO_INVALID_SCRYPT_PARAMS", `Invalid scrypt params${cause}`);
  }
  host.scrypt(secret, saltBytes, [N, r, p], output);
  return output;
}

export function generateKeySync(...[type, options]: unknown[]): KeyObject {
  validateString(type, "type");
  validateObject(options, "options");
  const { length } = options as { length?: unknown };
  if (type !== "aes" && type !== "hmac") throw invalidArgValue("type", type, "must be a supported key type");
  if (type === "aes" && ![128, 192, 256].includes(length as number)) {
    throw invalidArgValue("options.length", length, "must be one of: 128, 192, 256");
  }
  validateInteger(length, "options.length", 8, MAX_INT32);
  return createSecretKey(fresh(length >> 3));
}

/** The other arguments are checked before the callback is. */
const withCallback =
  (work: (...args: unknown[]) => unknown) =>
  (...args: unknown[]): void => {
    const callback = typeof args.at(-1) === "function" ? args.pop() : undefined;
    const result = work(...args);
    callBack(callback, () => result);
  };

export const pbkdf2 = withCallback(pbkdf2Sync);
export const hkdf = withCallback(hkdfSync);
export const scrypt = withCallback(scryptSync);
export const generateKey = withCallback(generateKeySync);
