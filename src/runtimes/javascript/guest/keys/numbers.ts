import { Buffer } from "node:buffer";
import type { KeysService } from "../../services/keys.ts";
import { service } from "../core/host.ts";
import { fresh } from "../crypto/random.ts";

export const host = service<KeysService>("keys");

export const hexOf = (value: bigint): string => value.toString(16);
export const bitsOf = (value: bigint): number => value.toString(2).length;
export const numberOf = (bytes: Uint8Array): bigint => BigInt(`0x0${Buffer.from(bytes).toString("hex")}`);

/** Big-endian, in at least so many bytes. */
export function bytesOfNumber(value: bigint, length = 1): Buffer {
  const hex = hexOf(value).padStart(2 * length, "0");
  return Buffer.from(hex.length % 2 ? `0${hex}` : hex, "hex");
}

export const power = (base: bigint, exponent: bigint, modulus: bigint): bigint =>
  BigInt(`0x${host.power(hexOf(base), hexOf(exponent), hexOf(modulus))}`);
export const invert = (value: bigint, modulus: bigint): bigint =>
  BigInt(`0x${host.invert(hexOf(value), hexOf(modulus))}`);
export const gcd = (first: bigint, second: bigint): bigint => (second ? gcd(second, first % second) : first);

export const randomBits = (bits: number): bigint => BigInt.asUintN(bits, numberOf(fresh(Math.ceil(bits / 8))));

export const isPrime = (value: bigint): boolean => host.isPrime(hexOf(value));

export const randomPrime = (bits: number, isSafe = false, divisor = 2n, remainder = 1n): bigint =>
  BigInt(`0x${host.findPrime(bits, hexOf(divisor), hexOf(remainder), isSafe)}`);
