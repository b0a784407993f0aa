import { invalidArgType, invalidArgValue, notProvided, outOfRange } from "../core/errors.ts";
import { queueIo } from "../core/event-loop.ts";
import { validateFunction, validateInteger, validateObject, validateString } from "../core/validate.ts";
import { callBack, isBinary, toBytes } from "../crypto/input.ts";
import { codedError, validateBoolean } from "../util/validate.ts";
import { encoderFor, type Options, opensslError, publicPartOf, wrapMaterial } from "./key-objects.ts";
import { ecCurveNamed, findCurve, type Material, newCurveKey, newRsaKey } from "./material.ts";
import { bitsOf, bytesOfNumber, isPrime, numberOf, randomPrime } from "./numbers.ts";
import { limitsFrom } from "./pss.ts";

const UINT32_MAX = 2 ** 32 - 1;

function generatorFor(type: string, options: unknown): () => Material {
  const plainCurve = findCurve(({ name }, curve) => !name && curve.toLowerCase() === type);
  if (plainCurve) return () => newCurveKey(plainCurve);
  if (!["rsa", "ec", "rsa-pss", "dsa", "dh"].includes(type))
    throw invalidArgValue("type", type, "must be a supported key type");
  validateObject(options, "options");
  const { modulusLength, publicExponent = 0x10001, namedCurve, paramEncoding } = options as Options;
  if (type.startsWith("rsa")) {
    validateInteger(modulusLength, "options.modulusLength", 0, UINT32_MAX);
    validateInteger(publicExponent, "options.publicExponent", 0, UINT32_MAX);
    const pss = type === "rsa" ? undefined : limitsFrom(options as Options);
    return (): Material => {
      if (modulusLength < 512)
        throw opensslError("KEY_SIZE_TOO_SMALL", "1C8000AB:Provider routines::key size too small");
      if (publicExponent < 3 || publicExponent % 2 === 0)
        throw opensslError("RSA_PUB_EXPONENT_OUT_OF_RANGE", "020000B2:rsa routines::invalid exponent");
      return { ...newRsaKey(modulusLength, BigInt(publicExponent)), pss };
    };
  }
  if (type !== "ec") throw notProvided(`A key of type ${type}`);
  validateString(namedCurve, "options.namedCurve");
  if (paramEncoding === "explicit") throw notProvided("A key with explicit parameters");
  if ((paramEncoding ?? "named") !== "named") throw invalidArgValue("options.paramEncoding", paramEncoding);
  const curve = ecCurveNamed(namedCurve);
  if (curve) return () => newCurveKey(curve);
  if (/^(sec[pt]|prime|brainpool|[PKB]-)/.test(namedCurve)) throw notProvided(`The curve ${namedCurve}`);
  throw codedError(TypeError, "ERR_CRYPTO_INVALID_CURVE", "Invalid EC curve name");
}

/** Checks the arguments, and gives the function that makes the pair. */
function planPair(type: unknown, options: unknown = undefined): () => { publicKey: unknown; privateKey: unknown } {
  validateString(type, "type");
  if (options !== undefined) validateObject(options, "options");
  const [encodePublic, encodePrivate] = ["publicKeyEncoding", "privateKeyEncoding"].map((name, index) => {
    const encoding = (options as Options | undefined)?.[name];
    if (encoding === undefined || encoding === null) return wrapMaterial;
    if (typeof encoding !== "object") throw invalidArgValue(`options.${name}`, encoding);
    return encoderFor(encoding, type, index === 1, `options.${name}`);
  });
  const generate = generatorFor(type, options);
  return () => {
    const key = generate();
    return { publicKey: encodePublic?.(publicPartOf(key)), privateKey: encodePrivate?.(key) };
  };
}

export const generateKeyPairSync = (type: unknown, options?: unknown): object => planPair(type, options)();

export function generateKeyPair(type: unknown, ...rest: unknown[]): void {
  const [options, callback] = typeof rest[0] === "function" ? [undefined, rest[0]] : rest;
  validateFunction(callback, "callback");
  const generate = planPair(type, options);
  try {
    const { publicKey, privateKey } = generate();
    queueIo(() => callback(null, publicKey, privateKey));
  } catch (error) {
    queueIo(() => callback(error));
  }
}

function toNumber(value: unknown, name: string): bigint {
  if (isBinary(value)) return numberOf(toBytes(value, name));
  if (typeof value !== "bigint")
    throw invalidArgType(name, "of type bigint or an instance of ArrayBuffer, TypedArray, Buffer, or DataView", value);
  if (value < 0n) throw outOfRange(name, ">= 0", value);
  return value;
}

export function generatePrimeSync(bits: unknown, options: unknown = {}): bigint | ArrayBuffer {
  validateInteger(bits, "size", 1, 2 ** 31 - 1);
  validateObject(options, "options");
  const { safe = false, bigint = false, add, rem } = options as Options;
  validateBoolean(safe, "options.safe");
  validateBoolean(bigint, "options.bigint");
  const divisor = add === undefined ? undefined : toNumber(add, "options.add");
  const remainder = rem === undefined ? (safe ? 3n : 1n) : toNumber(rem, "options.rem");
  if (divisor !== undefined && bitsOf(divisor) > bits)
    throw codedError(RangeError, "ERR_OUT_OF_RANGE", "invalid options.add");
  if (divisor !== undefined && divisor <= remainder)
    throw codedError(RangeError, "ERR_OUT_OF_RANGE", "invalid options.rem");
  if (bits < (safe && !divisor ? 6 : 2))
    throw opensslError("BN_BITS_TOO_SMALL", "01800076:bignum routines::bits too small");
  const prime = divisor ? randomPrime(bits, safe, divisor, remainder) : randomPrime(bits, safe);
  return bigint ? prime : new Uint8Array(bytesOfNumber(prime)).buffer;
}

export function checkPrimeSync(candidate: unknown, options: unknown = {}): boolean {
  const number = toNumber(candidate, "candidate");
  validateObject(options, "options");
  validateInteger((options as Options).checks ?? 0, "options.checks", 0, 2 ** 31 - 1);
  return isPrime(number);
}

export const generatePrime = (bits: unknown, ...rest: unknown[]): void =>
  callBack(rest.pop(), () => generatePrimeSync(bits, ...rest));
export const checkPrime = (value: unknown, ...rest: unknown[]): void =>
  callBack(rest.pop(), () => checkPrimeSync(value, ...rest));
