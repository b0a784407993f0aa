// The algorithms of `crypto.subtle` that have key pairs.

import { Buffer } from "node:buffer";
import type { CurveName } from "../../services/keys.ts";
import { constants } from "../crypto/constants.ts";
import {
  type Algorithm,
  CryptoKey,
  checkJwk,
  checkUsages,
  required,
  toHashName,
  toSource,
  unlock,
} from "../crypto/web-keys.ts";
import { agree } from "./agreement.ts";
import { cryptWith } from "./encryption.ts";
import { readDer, readJwk, writeDer, writeJwk } from "./formats.ts";
import { materialOf, type Options, publicPartOf, wrapMaterial } from "./key-objects.ts";
import { fromPoint, type Material, newCurveKey, newRsaKey } from "./material.ts";
import { bitsOf, bytesOfNumber, numberOf } from "./numbers.ts";
import { signWith, verifyWith } from "./signatures.ts";

const PUBLIC_USAGES = ["verify", "encrypt", "wrapKey"];
const JWK_PREFIXES: Readonly<Record<string, string>> = {
  "RSASSA-PKCS1-v1_5": "RS",
  "RSA-PSS": "PS",
  "RSA-OAEP": "RSA-OAEP-",
};

const dataError = (message: string): DOMException => new DOMException(message, "DataError");

/** Undefined stands for RSA. */
function curveOf({ name, namedCurve }: Algorithm): CurveName | undefined {
  if (name.startsWith("RSA")) return undefined;
  if (!name.startsWith("EC")) return name as CurveName;
  if (/^P-(256|384|521)$/.test(`${namedCurve}`)) return namedCurve as CurveName;
  throw new DOMException("Unrecognized namedCurve", "NotSupportedError");
}

function toCryptoKey(
  key: Material,
  { name, hash }: Algorithm,
  extractable: unknown,
  usages: readonly string[],
): CryptoKey {
  const details = key.curve
    ? name.startsWith("EC") && { namedCurve: key.curve }
    : {
        modulusLength: bitsOf(key.n),
        publicExponent: new Uint8Array(bytesOfNumber(key.e)),
        hash: { name: toHashName(hash).replace("sha", "SHA-") },
      };
  return new CryptoKey(wrapMaterial(key), { name, ...details }, extractable, usages);
}

export function generatePair(algorithm: Algorithm, extractable: unknown, given: Iterable<string>): object {
  const usages = checkUsages(algorithm, given);
  const curve = curveOf(algorithm);
  if (!curve) toHashName(algorithm.hash);
  const exponent = curve ? 3n : numberOf(toSource(algorithm.publicExponent, "The public exponent"));
  if (exponent < 3n || exponent % 2n === 0n || !(curve || Number(algorithm.modulusLength) >= 512))
    throw new DOMException("The operation failed for an operation-specific reason", "OperationError");
  const key = curve ? newCurveKey(curve) : newRsaKey(Number(algorithm.modulusLength), exponent);
  return {
    publicKey: toCryptoKey(
      publicPartOf(key),
      algorithm,
      true,
      usages.filter((usage) => PUBLIC_USAGES.includes(usage)),
    ),
    privateKey: toCryptoKey(
      key,
      algorithm,
      extractable,
      usages.filter((usage) => !PUBLIC_USAGES.includes(usage)),
    ),
  };
}

function jwkAlgorithm({ curve }: Material, { name, hash }: Algorithm): string | undefined {
  if (!curve) return `${JWK_PREFIXES[name]}${toHashName(hash).slice(3)}`.replace(/-1$/, "");
  return name === "ECDSA" ? `ES${curve.slice(2).replace("521", "512")}` : undefined;
}

export function importKey(
  format: string,
  data: unknown,
  algorithm: Algorithm,
  extractable: unknown,
  given: Iterable<string>,
): CryptoKey {
  const curve = curveOf(algorithm);
  const isPrivate = format === "pkcs8" || (format === "jwk" && "d" in Object(data));
  const usages = checkUsages(algorithm, given, (usage) => PUBLIC_USAGES.includes(usage) !== isPrivate);
  if (format === "raw" && !curve)
    throw new DOMException("Unable to import RSA key with format raw", "NotSupportedError");
  const bytes = format === "jwk" ? undefined : Buffer.from(toSource(data, "The key data"));
  if (!bytes && curve && Object(data).kty !== "RSA" && Object(data).crv !== curve)
    throw dataError('JWK "crv" does not match the requested algorithm');
  if (isPrivate && usages.length === 0)
    throw new DOMException("Usages cannot be empty when importing a private key.", "SyntaxError");
  let key: Material;
  try {
    if (!bytes) key = readJwk(data as Options, isPrivate);
    else key = curve && format === "raw" ? fromPoint(curve, bytes) : readDer(format as "spki" | "pkcs8", bytes);
  } catch {
    throw dataError("Invalid keyData");
  }
  if (!bytes) checkJwk(data as Options, algorithm, jwkAlgorithm(key, algorithm), extractable, usages);
  if (key.curve !== curve || (!key.curve && key.pss))
    throw dataError(key.curve && algorithm.name.startsWith("EC") ? "Named curve mismatch" : "Invalid key type");
  return toCryptoKey(key, algorithm, extractable, usages);
}

export function exportKey(format: string, object: object, { type, algorithm }: CryptoKey): Uint8Array | object {
  const key = materialOf(object);
  const { name } = algorithm;
  if (format === "jwk") {
    const alg = key.curve ? undefined : jwkAlgorithm(key, algorithm);
    return { ...(alg && { alg }), ...writeJwk(key) };
  }
  if (format === (type === "public" ? "spki" : "pkcs8")) return writeDer(format, key);
  if (format === "raw" && key.curve && type === "public") return key.point;
  throw new DOMException(`Unable to export a ${format} ${name} ${type} key`, "InvalidAccessError");
}

/** The key, the hash and the options, as `node:crypto` takes them. */
function signatureOf(
  algorithm: Algorithm,
  key: CryptoKey,
  usage: string,
): [Material, ReturnType<typeof toHashName> | undefined, Options] {
  const material = materialOf(unlock(key, algorithm, usage));
  const { name, saltLength, context } = algorithm;
  if (context && toSource(context, "The context").length > 0)
    throw new DOMException("Non zero-length context is not yet supported.", "NotSupportedError");
  const hash = name.startsWith("Ed") ? undefined : toHashName((name === "ECDSA" ? algorithm : key.algorithm).hash);
  const pss = name === "RSA-PSS" && { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength };
  return [material, hash, { dsaEncoding: "ieee-p1363", ...pss }];
}

export function sign(algorithm: Algorithm, key: CryptoKey, data: Uint8Array): Buffer {
  const [material, hash, options] = signatureOf(algorithm, key, "sign");
  return signWith(material, hash, data, options);
}

export function verify(algorithm: Algorithm, key: CryptoKey, signature: Uint8Array, data: Uint8Array): boolean {
  const [material, hash, options] = signatureOf(algorithm, key, "verify");
  return verifyWith(material, hash, data, signature, options);
}

export function crypt(algorithm: Algorithm, key: CryptoKey, data: Uint8Array, usage: string): Buffer {
  const material = materialOf(unlock(key, algorithm, usage));
  const options = { oaepHash: toHashName(key.algorithm.hash), oaepLabel: algorithm.label };
  try {
    return cryptWith(material, !PUBLIC_USAGES.includes(usage), data, options);
  } catch {
    throw new DOMException("The operation failed for an operation-specific reason", "OperationError");
  }
}

export function derive(algorithm: Algorithm, key: unknown, bits: number | null, usage: string): Uint8Array {
  const other = required(algorithm, "public") as CryptoKey;
  const theirs = materialOf(unlock(other));
  const own = materialOf(unlock(key, algorithm, usage));
  const problem =
    (other.type !== "public" && "algorithm.public must be a public key") ||
    (!/^(ECDH|X)/.test(other.algorithm.name) && "Keys must be ECDH, X25519, or X448 keys") ||
    (other.algorithm.name !== algorithm.name && "The public and private keys must be of the same type") ||
    (theirs.curve !== own.curve && "Named curve mismatch");
  if (problem) throw new DOMException(problem, "InvalidAccessError");
  const secret = agree(own, theirs);
  if (bits !== null && bits > secret.length * 8)
    throw new DOMException("derived bit length is too small", "OperationError");
  return secret.subarray(0, Math.ceil((bits ?? secret.length * 8) / 8));
}
