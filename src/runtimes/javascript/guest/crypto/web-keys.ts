import { Buffer } from "node:buffer";
import type { HashName } from "../../services/crypto.ts";
import { asBytes } from "../core/bytes.ts";
import { notProvided } from "../core/errors.ts";
import { codedError, illegalConstructor } from "../util/validate.ts";
import { copiers } from "../web/cloning.ts";
import { defineInterface } from "../web/interface.ts";
import { isBinary } from "./input.ts";
import { createSecretKey, KeyObject, keyBytes, webKeys } from "./keys.ts";
import { fresh } from "./random.ts";

/** The parameters of all algorithms together. */
export type Algorithm = { name: string } & Record<string, unknown>;

const CIPHER_USAGES = ["encrypt", "decrypt", "wrapKey", "unwrapKey"];
const DERIVE_USAGES = ["deriveKey", "deriveBits"];
const SIGN_USAGES = ["sign", "verify"];
const USAGES: Record<string, string[]> = {
  "AES-CBC": CIPHER_USAGES,
  "AES-CTR": CIPHER_USAGES,
  "AES-GCM": CIPHER_USAGES,
  HMAC: SIGN_USAGES,
  HKDF: DERIVE_USAGES,
  PBKDF2: DERIVE_USAGES,
  "RSASSA-PKCS1-v1_5": SIGN_USAGES,
  "RSA-PSS": SIGN_USAGES,
  "RSA-OAEP": CIPHER_USAGES,
  ECDSA: SIGN_USAGES,
  Ed25519: SIGN_USAGES,
  Ed448: SIGN_USAGES,
  ECDH: DERIVE_USAGES,
  X25519: DERIVE_USAGES,
  X448: DERIVE_USAGES,
};

export const hasPairs = ({ name }: Algorithm): boolean => name in USAGES && /^(RSA|E|X)/.test(name);

export const unrecognized = (): DOMException => new DOMException("Unrecognized algorithm name", "NotSupportedError");

export function toAlgorithm(given: unknown): Algorithm {
  const fields = (typeof given === "string" ? { name: given } : { ...(given as object) }) as Algorithm;
  const name = String(fields.name).toUpperCase();
  if (name === "AES-KW") throw notProvided(`The algorithm ${fields.name}`);
  return { ...fields, name: Object.keys(USAGES).find((known) => known.toUpperCase() === name) ?? name };
}

export function required(algorithm: Partial<Algorithm>, member: string): unknown {
  if (algorithm[member] !== undefined) return algorithm[member];
  throw codedError(TypeError, "ERR_MISSING_OPTION", `The algorithm lacks '${member}', which is required.`);
}

/** A JWK may say what it is for. */
export function checkJwk(
  jwk: Record<string, unknown>,
  { name }: Algorithm,
  alg: string | undefined,
  extractable: unknown,
  usages: readonly string[],
): void {
  const problem =
    (jwk.use !== undefined &&
      usages.length > 0 &&
      jwk.use !== (USAGES[name] === SIGN_USAGES ? "sig" : "enc") &&
      'Invalid JWK "use" Parameter') ||
    (Array.isArray(jwk.key_ops) &&
      usages.some((usage) => !(jwk.key_ops as string[]).includes(usage)) &&
      "Key operations and usage mismatch") ||
    (jwk.ext === false && extractable && 'JWK "ext" Parameter and extractable mismatch') ||
    (alg && jwk.alg !== undefined && jwk.alg !== alg && 'JWK "alg" does not match the requested algorithm');
  if (problem) throw new DOMException(problem as string, "DataError");
}

export function toHashName(given: unknown): HashName {
  required({ hash: given }, "hash");
  const { name } = toAlgorithm(given);
  if (!/^SHA-(1|256|384|512)$/.test(name)) throw unrecognized();
  return name.replace("SHA-", "sha") as HashName;
}

export function toSource(data: unknown, name: string): Uint8Array {
  if (isBinary(data)) return asBytes(data);
  const message = `${name} is not instance of ArrayBuffer, Buffer, TypedArray, or DataView.`;
  throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", message);
}

export class CryptoKey {
  readonly #extractable: boolean;
  readonly #algorithm: Algorithm;
  readonly #usages: readonly string[];

  constructor(key: KeyObject, algorithm: Algorithm, extractable: unknown, usages: readonly string[]) {
    if (!(key instanceof KeyObject)) throw illegalConstructor();
    if (usages.length === 0 && key.type !== "public")
      throw new DOMException("Usages cannot be empty when creating a key.", "SyntaxError");
    this.#extractable = Boolean(extractable);
    this.#algorithm = algorithm;
    this.#usages = usages;
    webKeys.set(this, key);
    copiers.set(this, () => new CryptoKey(key, algorithm, extractable, usages));
  }

  get type(): string {
    return KeyObject.from(this).type;
  }

  get extractable(): boolean {
    return this.#extractable;
  }

  get algorithm(): Algorithm {
    return this.#algorithm;
  }

  get usages(): string[] {
    return [...this.#usages];
  }
}

defineInterface(CryptoKey, ["type", "extractable", "algorithm", "usages"]);

export function checkUsages(
  { name }: Algorithm,
  given: Iterable<string>,
  suits = (_usage: string): boolean => true,
): string[] {
  const allowed = USAGES[name];
  if (!allowed) throw unrecognized();
  const usages = [...new Set(given)];
  if (usages.every((usage) => allowed.includes(usage) && suits(usage))) return usages;
  throw new DOMException(
    `Unsupported key usage for ${name.startsWith("AES") ? "an AES" : `a${name === "HMAC" ? "n" : ""} ${name}`} key`,
    "SyntaxError",
  );
}

export function secretKey(
  bytes: Uint8Array,
  given: Algorithm,
  extractable: unknown,
  usages: Iterable<string>,
): CryptoKey {
  const { name } = given;
  if (name === "HMAC") toHashName(given.hash);
  const checked = checkUsages(given, usages);
  if (name === "HMAC" && (given.length === 0 || bytes.length === 0))
    throw new DOMException("Zero-length key is not supported", "DataError");
  const derives = USAGES[name] === DERIVE_USAGES;
  if (derives && extractable) throw new DOMException(`${name} keys are not extractable`, "SyntaxError");
  const algorithm: Algorithm = { name };
  if (name === "HMAC") algorithm.hash = { name: toHashName(given.hash).replace("sha", "SHA-") };
  if (!derives) algorithm.length = bytes.length * 8;
  const fits = name.startsWith("AES")
    ? [16, 24, 32].includes(bytes.length)
    : derives || Math.ceil(Number(given.length ?? bytes.length * 8) / 8) === bytes.length;
  if (!fits) throw new DOMException("Invalid key length", "DataError");
  return new CryptoKey(createSecretKey(bytes), algorithm, extractable, checked);
}

/** What a key stands for, if it may be used in this way. */
export function unlock(key: unknown, algorithm?: Algorithm, usage = ""): KeyObject {
  if (!(key instanceof CryptoKey))
    throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", "The key is not of type CryptoKey.");
  if (algorithm && !USAGES[algorithm.name]?.includes(usage)) throw unrecognized();
  if (algorithm && (key.algorithm.name !== algorithm.name || !key.usages.includes(usage))) {
    const derives = usage.startsWith("derive");
    const message = SIGN_USAGES.includes(usage)
      ? `Unable to use this key to ${usage}`
      : derives
        ? key.usages.includes(usage)
          ? "Key algorithm mismatch"
          : `baseKey does not have ${usage} usage`
        : "The requested operation is not valid for the provided key";
    throw new DOMException(message, "InvalidAccessError");
  }
  return KeyObject.from(key);
}

/** How many bits a new key for this algorithm has. */
export function keyBits({ name, length, hash }: Algorithm): number {
  if (name === "HMAC") return Number(length ?? (/384|512/.test(toHashName(hash)) ? 1024 : 512));
  if (USAGES[name] !== CIPHER_USAGES) throw unrecognized();
  if (length === 128 || length === 192 || length === 256) return length;
  throw new DOMException("AES key length must be 128, 192, or 256 bits", "OperationError");
}

export function generateKey(algorithm: Algorithm, extractable: unknown, usages: Iterable<string>): CryptoKey {
  return secretKey(fresh(Math.ceil(keyBits(algorithm) / 8)), algorithm, extractable, usages);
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

export const secretAlgorithm = ({ name, length, hash }: Algorithm): string =>
  name === "HMAC" ? toHashName(hash).replace("sha", "HS") : `A${length}${name.slice(4)}`;

export function exportSecret(format: string, key: CryptoKey): Uint8Array | JsonWebKey {
  if (format === "raw") return keyBytes(key);
  if (format !== "jwk") throw unknownFormat(format);
  const alg = secretAlgorithm(key.algorithm);
  return { kty: "oct", k: Buffer.from(keyBytes(key)).toString("base64url"), alg };
}
