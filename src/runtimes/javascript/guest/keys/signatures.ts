import { Buffer } from "node:buffer";
import { Writable, type WritableOptions } from "node:stream";
import type { HashName } from "../../services/crypto.ts";
import type { SignatureScheme } from "../../services/keys/rsa.ts";
import { inEncoding } from "../core/bytes.ts";
import { withoutNew } from "../core/callable.ts";
import { invalidArgType, invalidArgValue, nodeError } from "../core/errors.ts";
import { validateString } from "../core/validate.ts";
import { constants } from "../crypto/constants.ts";
import { Hash } from "../crypto/hash.ts";
import { callBack, findHash, toBytes, toChunk } from "../crypto/input.ts";
import { codedError } from "../util/validate.ts";
import * as der from "./der.ts";
import { type Options, opensslError, toMaterial } from "./key-objects.ts";
import { CURVES, type Material, onCurve, type RsaMaterial, typeOf } from "./material.ts";
import { bitsOf, bytesOfNumber, hexOf, host } from "./numbers.ts";

export const wireKey = ({ n, e, secret }: RsaMaterial, isPrivate: boolean): [string, string] => [
  hexOf(n),
  hexOf(isPrivate ? (secret?.[0] as bigint) : e),
];

export const unsupportedKey = (): Error =>
  opensslError(
    "EVP_OPERATION_NOT_SUPPORTED_FOR_THIS_KEYTYPE",
    "03000096:digital envelope routines::operation not supported for this keytype",
  );

function hashOf(algorithm: unknown): HashName {
  validateString(algorithm, "algorithm");
  const name = findHash(algorithm.replace(/^(ecdsa-with-|dsa-)/i, ""));
  if (!name) throw codedError(TypeError, "ERR_CRYPTO_INVALID_DIGEST", "Invalid digest");
  return name;
}

const digestOf = (hash: HashName, message: Uint8Array): Buffer => new Hash(hash).update(message).digest() as Buffer;

function rsaScheme({ n, pss }: RsaMaterial, hash: HashName, options: Options, signs: boolean): SignatureScheme {
  const usual = pss ? constants.RSA_PKCS1_PSS_PADDING : constants.RSA_PKCS1_PADDING;
  const { padding = usual, saltLength = pss?.saltLength ?? constants.RSA_PSS_SALTLEN_AUTO } = options;
  if (pss?.hashAlgorithm && pss.hashAlgorithm !== hash)
    throw opensslError("DIGEST_NOT_ALLOWED", "1C8000AE:Provider routines::digest not allowed");
  if (Number(saltLength) >= 0 && Number(saltLength) < (pss?.saltLength ?? 0))
    throw opensslError("PSS_SALTLEN_TOO_SMALL", "1C8000AC:Provider routines::pss saltlen too small");
  const maskHash = pss?.mgf1HashAlgorithm as HashName | undefined;
  for (const [name, value] of Object.entries({ padding, saltLength }))
    if (value !== Number(value) >> 0) throw invalidArgValue(`options.${name}`, value);
  if (padding === constants.RSA_PKCS1_PADDING && !pss) return { hash };
  if (padding !== constants.RSA_PKCS1_PSS_PADDING)
    throw opensslError(
      "ILLEGAL_OR_UNSUPPORTED_PADDING_MODE",
      "1C8000A5:Provider routines::illegal or unsupported padding mode",
    );
  const hashLength = digestOf(hash, new Uint8Array()).length;
  if (saltLength === constants.RSA_PSS_SALTLEN_DIGEST) return { hash, maskHash, saltLength: hashLength };
  if (Number(saltLength) >= 0) return { hash, maskHash, saltLength: Number(saltLength) };
  return { hash, maskHash, saltLength: signs ? Math.ceil((bitsOf(n) - 1) / 8) - hashLength - 2 : -1 };
}

const usualHash = ({ pss }: RsaMaterial): HashName => (pss?.hashAlgorithm ?? "sha256") as HashName;

function isDer({ dsaEncoding = "der" }: Options): boolean {
  if (dsaEncoding !== "der" && dsaEncoding !== "ieee-p1363") throw invalidArgValue("options.dsaEncoding", dsaEncoding);
  return dsaEncoding === "der";
}

/** What a curve signs: ECDSA a digest, and EdDSA the message itself. */
function signedBytes(key: Material, hash: HashName | undefined, message: Uint8Array): Uint8Array {
  if (typeOf(key) === "ec") return digestOf(hash ?? "sha256", message);
  if (!typeOf(key).startsWith("ed")) throw unsupportedKey();
  if (hash) throw opensslError("INVALID_DIGEST", "1C80007A:Provider routines::invalid digest");
  return message;
}

export function signWith(key: Material, hash: HashName | undefined, message: Uint8Array, options: Options): Buffer {
  const wantsDer = isDer(options);
  if (!key.curve) {
    const scheme = rsaScheme(key, hash ?? usualHash(key), options, true);
    try {
      return Buffer.from(host.signRsa(wireKey(key, true), scheme, message));
    } catch (error) {
      if ((error as Error).constructor !== Error || "code" in (error as Error)) throw error;
      throw opensslError("RSA_DIGEST_TOO_BIG_FOR_RSA_KEY", "02000070:rsa routines::digest too big for rsa key");
    }
  }
  const pair = onCurve(key.curve, "sign", signedBytes(key, hash, message), key.secret as Buffer);
  if (!wantsDer || typeOf(key) !== "ec") return pair;
  const halves = [pair.subarray(0, pair.length / 2), pair.subarray(pair.length / 2)];
  return der.sequence(...halves.map((half) => der.integer(BigInt(`0x${half.toString("hex")}`))));
}

export function verifyWith(
  key: Material,
  hash: HashName | undefined,
  message: Uint8Array,
  signature: Uint8Array,
  options: Options,
): boolean {
  const hasDer = isDer(options) && typeOf(key) === "ec";
  if (!key.curve)
    return host.verifyRsa(
      wireKey(key, false),
      rsaScheme(key, hash ?? usualHash(key), options, false),
      message,
      signature,
    );
  const signed = signedBytes(key, hash, message);
  const { bytes } = CURVES[key.curve];
  try {
    const numbers = hasDer ? der.readSequence(Buffer.from(signature)).map(der.integerOf) : undefined;
    // Only the one right encoding counts.
    if (numbers && !der.sequence(...numbers.map(der.integer)).equals(signature)) return false;
    const pair = numbers ? Buffer.concat(numbers.map((number) => bytesOfNumber(number, bytes))) : signature;
    return host.onCurve(key.curve, "verify", pair, signed, key.point) === true;
  } catch {
    return false;
  }
}

function privateKeyOf(key: unknown): Material {
  if (!key) throw nodeError(Error, "ERR_CRYPTO_SIGN_KEY_REQUIRED", "No key provided to sign");
  return toMaterial(key, true);
}

const optionalHash = (algorithm: unknown): HashName | undefined =>
  algorithm === null || algorithm === undefined ? undefined : hashOf(algorithm);
const answer = <Result>(callback: unknown, work: () => Result): Result | undefined =>
  callback === undefined ? work() : void callBack(callback, work);

export function sign(algorithm: unknown, data: unknown, key: unknown, callback?: unknown): Buffer | undefined {
  const [hash, message] = [optionalHash(algorithm), toBytes(data, "data")];
  return answer(callback, () => signWith(privateKeyOf(key), hash, message, Object(key)));
}

export function verify(
  algorithm: unknown,
  data: unknown,
  key: unknown,
  signature: unknown,
  callback?: unknown,
): boolean | undefined {
  const [hash, message] = [optionalHash(algorithm), toBytes(data, "data")];
  if (!ArrayBuffer.isView(signature))
    throw invalidArgType("signature", "an instance of Buffer, TypedArray, or DataView", signature);
  return answer(callback, () =>
    verifyWith(toMaterial(key, false), hash, message, toBytes(signature, "signature"), Object(key)),
  );
}

class Gatherer extends Writable {
  readonly #hash: HashName;
  #chunks: Uint8Array[] | undefined = [];

  constructor(algorithm: unknown, options?: WritableOptions) {
    super(options);
    this.#hash = hashOf(algorithm);
  }

  update(data: unknown, encoding?: unknown): this {
    this.#open().push(new Uint8Array(toChunk(data, encoding)));
    return this;
  }

  override _write(chunk: unknown, encoding: string, done: () => void): void {
    this.update(chunk, encoding);
    done();
  }

  protected take(key: Material): [Material, HashName, Buffer] {
    if (typeOf(key).startsWith("ed"))
      throw codedError(Error, "ERR_CRYPTO_UNSUPPORTED_OPERATION", "Unsupported crypto operation");
    const message = Buffer.concat(this.#open());
    this.#chunks = undefined;
    return [key, this.#hash, message];
  }

  #open(): Uint8Array[] {
    if (!this.#chunks) throw codedError(Error, "ERR_CRYPTO_INVALID_STATE", "Not initialised");
    return this.#chunks;
  }
}

export const Sign = withoutNew(
  class Sign extends Gatherer {
    sign(key: unknown, encoding?: string): string | Buffer {
      return inEncoding(signWith(...this.take(privateKeyOf(key)), Object(key)), encoding);
    }
  },
);

export const Verify = withoutNew(
  class Verify extends Gatherer {
    verify(key: unknown, signature: unknown, encoding?: string): boolean {
      return verifyWith(...this.take(toMaterial(key, false)), toBytes(signature, "signature", encoding), Object(key));
    }
  },
);

export const createSign = (algorithm: unknown, options?: WritableOptions): object => new Sign(algorithm, options);
export const createVerify = (algorithm: unknown, options?: WritableOptions): object => new Verify(algorithm, options);
