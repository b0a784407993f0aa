import { DHGroups } from "micro-rsa-dsa-dh/dh.js";
import { invert, pow } from "micro-rsa-dsa-dh/utils.js";
import type { Task } from "../../../worker/syscalls.ts";
import { checkBytes } from "./crypto/work.ts";
import { CURVES, type Curve, type CurveName } from "./keys/curves.ts";
import { bytesToHex, drawFrom, randomBytes } from "./keys/noble-utils.ts";
import { isPrime, passesFermat, passSieve } from "./keys/primes.ts";
import * as rsa from "./keys/rsa.ts";
import type { ProcessContext } from "./service.ts";

export type { CurveName };

type Bytes = Uint8Array;
type CurveCall = Exclude<keyof Curve, "cost">;

/** A number crosses as hexadecimal text. */
type Hex = string;
type WireKey = readonly [n: Hex, exponent: Hex];

/** One operation cannot be paused, and takes about a second at this size. */
const MAX_BITS = 8192;
const HASH_COST = 2;
const SIEVE_COST = 2000;
/** A full test takes about as long as this many powers. */
const PRIME_TEST_POWERS = 8;

/** Only the arithmetic. The guest reads and writes the formats of keys. */
export interface KeysService {
  onCurve(name: CurveName, call: CurveCall, ...args: Bytes[]): Bytes | boolean;
  signRsa(key: WireKey, scheme: rsa.SignatureScheme, message: Bytes): Bytes;
  verifyRsa(key: WireKey, scheme: rsa.SignatureScheme, message: Bytes, signature: Bytes): Task<boolean>;
  cryptRsa(key: WireKey, scheme: rsa.CipherScheme, decrypts: boolean, data: Bytes): Bytes;
  power(base: Hex, exponent: Hex, modulus: Hex): Hex;
  invert(value: Hex, modulus: Hex): Hex;
  isPrime(value: Hex): boolean;
  /** One of this many bits that leaves `remainder` when divided by `divisor`. Half of a safe one, rounded down, is prime too. */
  findPrime(bits: number, divisor: Hex, remainder: Hex, isSafe: boolean): Task<Hex>;
  /** The prime of one of the Diffie-Hellman groups of RFC 2409 and RFC 3526. */
  groupPrime(name: string): Hex | undefined;
}

function checkSize(bits: number): void {
  if (!(bits <= MAX_BITS)) throw new RangeError(`A key or a prime can have at most ${MAX_BITS} bits in this sandbox`);
}

function numberOf(hex: Hex): bigint {
  checkSize(hex.length * 4);
  return BigInt(`0x${hex}`);
}

const keyOf = ([n, exponent]: WireKey): rsa.RsaKey => ({ n: numberOf(n), exponent: numberOf(exponent) });
const powerCost = ({ n, exponent }: rsa.RsaKey): number => 1000 + (rsa.bitsOf(n) ** 2 * rsa.bitsOf(exponent)) / 512;

export default function createKeysService({ process, fillRandom }: ProcessContext): KeysService {
  function work<Result>(units: number, inputs: readonly Bytes[], action: () => Result): Result {
    drawFrom(fillRandom);
    const length = inputs.reduce((sum, bytes) => sum + checkBytes(bytes).length, 0);
    return process.work(Math.ceil(units) + length * HASH_COST, length, action);
  }

  function arePrime(values: readonly bigint[]): boolean {
    if (!work(SIEVE_COST, [], () => passSieve(values))) return false;
    const costOf = (value: bigint): number => powerCost({ n: value, exponent: value });
    return (
      values.every((value) => work(costOf(value), [], () => passesFermat(value))) &&
      values.every((value) => work(PRIME_TEST_POWERS * costOf(value), [], () => isPrime(value)))
    );
  }

  return {
    onCurve(name, call, ...args): Bytes | boolean {
      const curve = Object.hasOwn(CURVES, name) ? CURVES[name] : undefined;
      const action = curve && Object.hasOwn(curve, call) ? curve[call] : undefined;
      if (!curve || !action) throw new TypeError("The curve has no such operation");
      return work(curve.cost, args, () => Reflect.apply(action, undefined, args));
    },
    signRsa: (key, scheme, message): Bytes =>
      work(powerCost(keyOf(key)), [message], () => rsa.sign(keyOf(key), scheme, message)),
    *verifyRsa(wire, scheme, message, signature): Task<boolean> {
      const key = keyOf(wire);
      const holds = (tried: rsa.SignatureScheme): boolean =>
        work(powerCost(key), [message, signature], () => rsa.verify(key, tried, message, signature));
      if (scheme.saltLength !== -1) return holds(scheme);
      // The library must be told the length.
      for (let saltLength = rsa.bitsOf(key.n) >> 3; saltLength >= 0; saltLength--) {
        if (holds({ ...scheme, saltLength })) return true;
        yield;
      }
      return false;
    },
    cryptRsa: (key, scheme, decrypts, data): Bytes =>
      work(powerCost(keyOf(key)), [data, scheme.label ?? data], () => rsa.crypt(keyOf(key), scheme, decrypts, data)),
    power(base, exponent, modulus): Hex {
      const key = keyOf([modulus, exponent]);
      return work(powerCost(key), [], () => pow(numberOf(base), key.exponent, key.n).toString(16));
    },
    invert: (value, modulus): Hex =>
      work(modulus.length ** 2, [], () => invert(numberOf(value), numberOf(modulus)).toString(16)),
    isPrime: (value): boolean => arePrime([numberOf(value)]),
    *findPrime(bits, divisor, remainder, isSafe): Task<Hex> {
      checkSize(bits);
      const [step, rest] = [numberOf(divisor), numberOf(remainder)];
      // With its two highest bits set, the product of two has all of its bits.
      const top = BigInt(step > 2n ? 2 : 3) << BigInt(bits - 2);
      for (;;) {
        const drawn =
          BigInt.asUintN(bits, BigInt(`0x${bytesToHex(work(bits, [], () => randomBytes(Math.ceil(bits / 8))))}`)) | top;
        const candidate = drawn - (drawn % step) + rest;
        if (rsa.bitsOf(candidate) === bits && arePrime(isSafe ? [candidate, candidate >> 1n] : [candidate]))
          return candidate.toString(16);
        if (process.spend(SIEVE_COST)) yield;
      }
    },
    groupPrime: (name): Hex | undefined => (Object.hasOwn(DHGroups, name) ? DHGroups[name]?.p.toString(16) : undefined),
  };
}
