import { Buffer } from "node:buffer";
import { invalidArgValue, notProvided } from "../core/errors.ts";
import { validateString } from "../core/validate.ts";
import { constants } from "../crypto/constants.ts";
import { findHash, toBytes } from "../crypto/input.ts";
import { codedError } from "../util/validate.ts";
import { type Options, opensslError, toMaterial } from "./key-objects.ts";
import type { Material, RsaMaterial } from "./material.ts";
import { bitsOf, bytesOfNumber, host, numberOf, power } from "./numbers.ts";
import { unsupportedKey, wireKey } from "./signatures.ts";

const { RSA_NO_PADDING, RSA_PKCS1_OAEP_PADDING, RSA_PKCS1_PADDING } = constants;
/** Two bytes of type, eight of filling at least, and a zero. */
const MIN_PADDING_BYTES = 11;

const sizeOf = ({ n }: RsaMaterial): number => Math.ceil(bitsOf(n) / 8);
const tooLarge = (): Error =>
  opensslError("RSA_DATA_TOO_LARGE_FOR_KEY_SIZE", "0200006E:rsa routines::data too large for key size");

function rsaOf(key: Material): RsaMaterial {
  if (key.curve || key.pss) throw unsupportedKey();
  return key;
}

function unpadded(key: RsaMaterial, isPrivate: boolean, block: Uint8Array): Buffer {
  if (numberOf(block) >= key.n) throw tooLarge();
  return bytesOfNumber(power(numberOf(block), isPrivate ? (key.secret?.[0] as bigint) : key.e, key.n), sizeOf(key));
}

export function cryptWith(given: Material, decrypts: boolean, data: Uint8Array, options: Options): Buffer {
  const { padding = RSA_PKCS1_OAEP_PADDING, oaepHash = "sha1", oaepLabel, encoding } = options;
  validateString(oaepHash, "key.oaepHash");
  const label = oaepLabel === undefined ? undefined : toBytes(oaepLabel, "key.oaepLabel", encoding);
  const hash = findHash(oaepHash);
  if (!hash) throw codedError(Error, "ERR_OSSL_EVP_INVALID_DIGEST", "Invalid digest used");
  const key = rsaOf(given);
  if (padding === RSA_NO_PADDING) return unpadded(key, decrypts, data);
  // As in Node: how long it takes to fail would give the key away.
  if (padding === RSA_PKCS1_PADDING && decrypts)
    throw invalidArgValue("padding", padding, "is no longer supported for private decryption");
  if (padding !== RSA_PKCS1_OAEP_PADDING && padding !== RSA_PKCS1_PADDING)
    throw notProvided(`The RSA padding ${padding}`);
  try {
    const scheme = padding === RSA_PKCS1_PADDING ? {} : { hash, ...(label && { label }) };
    return Buffer.from(host.cryptRsa(wireKey(key, decrypts), scheme, decrypts, data));
  } catch (error) {
    if (error instanceof RangeError) throw error;
    throw decrypts ? opensslError("RSA_OAEP_DECODING_ERROR", "02000079:rsa routines::oaep decoding error") : tooLarge();
  }
}

const dataOf = (key: unknown, data: unknown): Uint8Array => toBytes(data, "buffer", Object(key).encoding);

export const publicEncrypt = (key: unknown, data: unknown): Buffer =>
  cryptWith(toMaterial(key, false), false, dataOf(key, data), Object(key));
export const privateDecrypt = (key: unknown, data: unknown): Buffer =>
  cryptWith(toMaterial(key, true), true, dataOf(key, data), Object(key));

// These two are a signature with no hash, whose padding is fixed: 0, 1, some 255s and 0.

export function privateEncrypt(given: unknown, data: unknown): Buffer {
  const [key, bytes] = [rsaOf(toMaterial(given, true)), dataOf(given, data)];
  if (Object(given).padding === RSA_NO_PADDING) return unpadded(key, true, bytes);
  if (bytes.length > sizeOf(key) - MIN_PADDING_BYTES) throw tooLarge();
  const filling = Buffer.alloc(sizeOf(key) - bytes.length - 3, 255);
  return unpadded(key, true, Buffer.concat([Uint8Array.of(0, 1), filling, Uint8Array.of(0), bytes]));
}

export function publicDecrypt(given: unknown, data: unknown): Buffer {
  const block = unpadded(rsaOf(toMaterial(given, false)), false, dataOf(given, data));
  if (Object(given).padding === RSA_NO_PADDING) return block;
  const padding = /^0001(ff){8,}00/.exec(block.toString("hex"))?.[0];
  if (!padding) throw opensslError("RSA_INVALID_PADDING", "0200008A:rsa routines::invalid padding");
  return block.subarray(padding.length / 2);
}
