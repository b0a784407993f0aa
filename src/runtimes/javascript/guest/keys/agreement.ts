// Diffie-Hellman, on curves and on integers.

import { Buffer } from "node:buffer";
import type { CurveName } from "../../services/keys.ts";
import { inEncoding } from "../core/bytes.ts";
import { withoutNew } from "../core/callable.ts";
import { invalidArgType, invalidArgValue, nodeError } from "../core/errors.ts";
import { validateInteger, validateObject, validateString } from "../core/validate.ts";
import { isBinary, toBytes } from "../crypto/input.ts";
import { KeyObject } from "../crypto/keys.ts";
import { codedError } from "../util/validate.ts";
import { materialOf, type Options, opensslError, wrongKeyType } from "./key-objects.ts";
import {
  CURVES,
  type CurveMaterial,
  ecCurveNamed,
  fromPoint,
  fromSecret,
  type Material,
  newCurveKey,
  onCurve,
  typeOf,
} from "./material.ts";
import { bitsOf, bytesOfNumber, host, isPrime, numberOf, power, randomBits, randomPrime } from "./numbers.ts";

type Encoded = string | Buffer;

export const getCurves = (): string[] =>
  Object.values(CURVES)
    .flatMap(({ name }) => name ?? [])
    .sort();

export function agree(own: Material, other: Material): Buffer {
  if (!own.curve || own.curve !== other.curve || typeOf(own).startsWith("ed")) {
    const message = `Incompatible key types for Diffie-Hellman: ${typeOf(own)} and ${typeOf(other)}`;
    throw nodeError(Error, "ERR_CRYPTO_INCOMPATIBLE_KEY", message);
  }
  return onCurve(own.curve, "agree", own.secret as Buffer, other.point);
}

export function diffieHellman(options: unknown): Buffer {
  validateObject(options, "options");
  const { privateKey, publicKey } = options as Options;
  if (!(privateKey instanceof KeyObject)) throw invalidArgValue("options.privateKey", privateKey);
  if (!(publicKey instanceof KeyObject)) throw invalidArgValue("options.publicKey", publicKey);
  if (privateKey.type !== "private") throw wrongKeyType(privateKey.type, "private");
  if (publicKey.type === "secret") throw wrongKeyType(publicKey.type, "private or public");
  return agree(materialOf(privateKey), materialOf(publicKey));
}

function curveOf(name: unknown): CurveName {
  validateString(name, "curve");
  const curve = ecCurveNamed(name);
  if (!curve) throw codedError(TypeError, "ERR_CRYPTO_INVALID_CURVE", "Invalid EC curve name");
  return curve;
}

function inFormat(point: Buffer, format: unknown = "uncompressed"): Buffer {
  const parity = (point.at(-1) as number) & 1;
  if (format === "compressed")
    return Buffer.concat([Uint8Array.of(2 + parity), point.subarray(1, (point.length + 1) / 2)]);
  if (format === "hybrid") return Buffer.concat([Uint8Array.of(6 + parity), point.subarray(1)]);
  if (format === "uncompressed") return Buffer.from(point);
  throw nodeError(TypeError, "ERR_CRYPTO_ECDH_INVALID_FORMAT", `Invalid ECDH format: ${format}`);
}

function readPoint(curve: CurveName, given: Uint8Array, failure: () => Error): CurveMaterial {
  try {
    return fromPoint(curve, (given[0] ?? 0) >> 1 === 3 ? given.with(0, 4) : given);
  } catch {
    throw failure();
  }
}

const failed = (message: string): Error => codedError(Error, "ERR_CRYPTO_OPERATION_FAILED", message);

export const ECDH = withoutNew(
  class ECDH {
    readonly #curve: CurveName;
    #key: CurveMaterial | undefined;

    constructor(curve: unknown) {
      this.#curve = curveOf(curve);
    }

    static convertKey(key: unknown, curve: unknown, from?: string, to?: string, format?: string): Encoded {
      const bytes = toBytes(key, "key", from);
      const { point } = readPoint(curveOf(curve), bytes, () => failed("Failed to convert Buffer to EC_POINT"));
      return inEncoding(inFormat(point, format), to);
    }

    generateKeys(encoding?: string, format?: string): Encoded {
      this.#key = newCurveKey(this.#curve);
      return this.getPublicKey(encoding, format);
    }

    computeSecret(key: unknown, from?: string, to?: string): Encoded {
      const invalid = (): Error =>
        nodeError(Error, "ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY", "Public key is not valid for specified curve");
      const other = readPoint(this.#curve, toBytes(key, "key", from), invalid);
      if (!this.#key) throw codedError(RangeError, "ERR_CRYPTO_INVALID_KEYPAIR", "Invalid key pair");
      return inEncoding(agree(this.#key, other), to);
    }

    getPublicKey(encoding?: string, format?: string): Encoded {
      if (!this.#key) throw failed("Failed to get ECDH public key");
      return inEncoding(inFormat(this.#key.point, format), encoding);
    }

    getPrivateKey(encoding?: string): Encoded {
      if (!this.#key?.secret) throw failed("Failed to get ECDH private key");
      return inEncoding(bytesOfNumber(numberOf(this.#key.secret)), encoding);
    }

    setPrivateKey(key: unknown, encoding?: string): this {
      const bytes = toBytes(key, "key", encoding);
      try {
        this.#key = fromSecret(this.#curve, bytes);
      } catch {
        throw codedError(RangeError, "ERR_CRYPTO_INVALID_KEYTYPE", "Private key is not valid for specified curve.");
      }
      return this;
    }
  },
);

class Exchange {
  readonly #prime: bigint;
  readonly #generator: bigint;
  readonly #keys: { private?: bigint; public?: bigint } = {};

  constructor(prime: bigint, generator: bigint) {
    if (generator < 2n) throw opensslError("DH_BAD_GENERATOR", "02800072:Diffie-Hellman routines::bad generator");
    this.#prime = prime;
    this.#generator = generator;
  }

  protected static setKey(exchange: Exchange, kind: "private" | "public", key: unknown, encoding?: string): void {
    exchange.#keys[kind] = numberOf(toBytes(key, "key", encoding));
  }

  /** OpenSSL's flags: 1 for a number that is not prime, and 2 for a prime that is not safe. */
  get verifyError(): number {
    return isPrime(this.#prime) ? (isPrime(this.#prime >> 1n) ? 0 : 2) : 1;
  }

  generateKeys(encoding?: string): Encoded {
    this.#keys.private ??= randomBits(bitsOf(this.#prime) - 1) | 2n;
    this.#keys.public = power(this.#generator, this.#keys.private, this.#prime);
    return this.getPublicKey(encoding);
  }

  computeSecret(key: unknown, from?: string, to?: string): Encoded {
    const other = numberOf(toBytes(key, "key", from));
    if (this.#keys.private === undefined)
      throw codedError(Error, "ERR_CRYPTO_INVALID_STATE", "Cannot compute shared secret without a private key");
    if (other < 2n || other > this.#prime - 2n)
      throw codedError(
        RangeError,
        "ERR_CRYPTO_INVALID_KEYLEN",
        `Supplied key is too ${other < 2n ? "small" : "large"}`,
      );
    return inEncoding(
      bytesOfNumber(power(other, this.#keys.private, this.#prime), Math.ceil(bitsOf(this.#prime) / 8)),
      to,
    );
  }

  getPrime(encoding?: string): Encoded {
    return inEncoding(bytesOfNumber(this.#prime), encoding);
  }

  getGenerator(encoding?: string): Encoded {
    return inEncoding(bytesOfNumber(this.#generator), encoding);
  }

  getPublicKey(encoding?: string): Encoded {
    return this.#key("public", encoding);
  }

  getPrivateKey(encoding?: string): Encoded {
    return this.#key("private", encoding);
  }

  #key(kind: "private" | "public", encoding?: string): Encoded {
    const key = this.#keys[kind];
    if (key === undefined)
      throw codedError(Error, "ERR_CRYPTO_INVALID_STATE", `No ${kind} key - did you forget to generate one?`);
    return inEncoding(bytesOfNumber(key), encoding);
  }
}

function groupOf(size: unknown, rest: unknown[]): [prime: bigint, generator: bigint] {
  const hasEncoding = !rest[0] || Buffer.isEncoding(rest[0] as string) || rest[0] === "buffer";
  const [encoding, given = 2, generatorEncoding] = hasEncoding ? rest : [undefined, ...rest];
  if (typeof given === "number") validateInteger(given, "generator");
  const generator =
    typeof given === "number" ? BigInt(given) : numberOf(toBytes(given, "generator", generatorEncoding));
  if (typeof size === "string" || isBinary(size)) return [numberOf(toBytes(size, "sizeOrKey", encoding)), generator];
  if (typeof size !== "number")
    throw invalidArgType(
      "sizeOrKey",
      "one of type number or string or an instance of ArrayBuffer, Buffer, TypedArray, or DataView",
      size,
    );
  validateInteger(size, "sizeOrKey", -(2 ** 31), 2 ** 31 - 1);
  if (size < 512) throw opensslError("DH_MODULUS_TOO_SMALL", "0280007E:Diffie-Hellman routines::modulus too small");
  return [randomPrime(size, true, 24n, 23n), generator];
}

export const DiffieHellman = withoutNew(
  class DiffieHellman extends Exchange {
    constructor(size: unknown, ...rest: unknown[]) {
      super(...groupOf(size, rest));
    }

    setPublicKey(key: unknown, encoding?: string): this {
      Exchange.setKey(this, "public", key, encoding);
      return this;
    }

    setPrivateKey(key: unknown, encoding?: string): this {
      Exchange.setKey(this, "private", key, encoding);
      return this;
    }
  },
);

export const DiffieHellmanGroup = withoutNew(
  class DiffieHellmanGroup extends Exchange {
    constructor(name: unknown) {
      const prime = host.groupPrime(`${name}`);
      if (!prime) throw codedError(Error, "ERR_CRYPTO_UNKNOWN_DH_GROUP", "Unknown DH group");
      super(BigInt(`0x${prime}`), 2n);
    }
  },
);

export const createECDH = (curve: unknown): object => new ECDH(curve);
export const createDiffieHellman = (size: unknown, ...rest: unknown[]): object => new DiffieHellman(size, ...rest);
export const getDiffieHellman = (name: unknown): object => new DiffieHellmanGroup(name);
