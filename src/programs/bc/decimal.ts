import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import type { Tool } from "../kit/tool.ts";

/** digits × 10^-scale. `size` is at least the number of digits, which is all that costs need to know. */
export interface Decimal {
  readonly digits: bigint;
  readonly scale: number;
  readonly size: number;
}

/** The host's arithmetic cannot pause, and this many digits keep one operation to some milliseconds. */
export const MAX_DIGITS = 100_000;

/** An error after which bc goes on with its next line. */
export class RuntimeError extends Error {}

export function checkSize(size: number): void {
  if (!(size <= MAX_DIGITS)) throw new Failure(`a number would have over ${MAX_DIGITS} digits`);
}

export function tenTo(power: number): bigint {
  checkSize(power);
  return 10n ** BigInt(power);
}

export const abs = (digits: bigint): bigint => (digits < 0 ? -digits : digits);

export function decimal(digits: bigint, scale = 0): Decimal {
  const rough = Math.abs(Number(digits));
  const size = Math.ceil(rough === Infinity ? digits.toString(16).length * Math.log10(16) : Math.log10(rough + 1));
  checkSize(Math.max(size, scale));
  return { digits, scale, size };
}

export const ZERO = decimal(0n);

/** About what multiplying or dividing numbers of so many digits costs. */
export const unitsFor = (size: number): number => 200 + size ** 1.5;

/** The digits at another scale, cut off and not rounded. */
export const digitsAt = ({ digits, scale }: Decimal, wanted: number): bigint =>
  wanted === scale ? digits : wanted > scale ? digits * tenTo(wanted - scale) : digits / tenTo(scale - wanted);

const atScale = (number: Decimal, scale: number): Decimal => decimal(digitsAt(number, scale), scale);

export function add(left: Decimal, right: Decimal, sign = 1n): Decimal {
  const scale = Math.max(left.scale, right.scale);
  return decimal(digitsAt(left, scale) + sign * digitsAt(right, scale), scale);
}

export function multiply(left: Decimal, right: Decimal, scale: number): Decimal {
  const exact = { digits: left.digits * right.digits, scale: left.scale + right.scale, size: 0 };
  return atScale(exact, Math.min(exact.scale, Math.max(scale, left.scale, right.scale)));
}

export function divide(left: Decimal, right: Decimal, scale: number): Decimal {
  if (right.digits === 0n) throw new RuntimeError("Divide by zero");
  return decimal(digitsAt(left, scale + right.scale) / right.digits, scale);
}

export function remainder(left: Decimal, right: Decimal, scale: number): Decimal {
  if (right.digits === 0n) throw new RuntimeError("Modulo by zero");
  return add(left, multiply(divide(left, right, scale), right, scale + right.scale), -1n);
}

export function power(base: Decimal, exponent: bigint, scale: number): Decimal {
  const count = abs(exponent);
  const length = base.size < 300 ? Math.log10(Math.abs(Number(base.digits)) || 1) : base.size;
  checkSize(Math.max(length, base.scale) * Number(count));
  const exact = decimal(base.digits ** count, base.scale * Number(count));
  return exponent < 0
    ? divide(decimal(1n), exact, scale)
    : atScale(exact, Math.min(exact.scale, Math.max(scale, base.scale)));
}

/** Newton's method, from the root of the number's upper half. */
export function wholeRoot(number: bigint): bigint {
  if (number < 2n ** 52n) return BigInt(Math.floor(Math.sqrt(Number(number))));
  const shift = BigInt(number.toString(16).length - 1);
  const guess = (wholeRoot(number >> (2n * shift)) + 1n) << shift;
  let root = (guess + number / guess) >> 1n;
  while (root * root > number) root = (root + number / root) >> 1n;
  return root;
}

export function squareRoot(number: Decimal, wanted: number): Decimal {
  if (number.digits < 0) throw new RuntimeError("Square root of a negative number");
  if (number.digits === 0n || number.digits === tenTo(number.scale)) return atScale(number, 0);
  const scale = Math.max(wanted, number.scale);
  return decimal(wholeRoot(digitsAt(number, 2 * scale)), scale);
}

/** A digit that is too large for the base counts as its largest, unless it stands alone. */
export function parseNumber(text: string, base: number): Decimal {
  checkSize(text.length);
  const [whole = "", fraction = ""] = text.split(".");
  if (text.length === 1) return decimal(BigInt(Number.parseInt(text, 36)));
  if (base === 10 && !/[A-Z]/.test(text)) return decimal(BigInt(whole + fraction), fraction.length);
  const read = (part: string): bigint => {
    if (part.length <= 1) return BigInt(Math.min(Number.parseInt(part || "0", 36), base - 1));
    const half = part.length >> 1;
    return read(part.slice(0, -half)) * BigInt(base) ** BigInt(half) + read(part.slice(-half));
  };
  return decimal(
    (read(whole + fraction) * tenTo(fraction.length)) / BigInt(base) ** BigInt(fraction.length),
    fraction.length,
  );
}

export function* formatNumber(tool: Tool, { digits, scale, size }: Decimal, base: number): Task<string> {
  if (digits === 0n) return "0";
  const [radix, unit, width] = [BigInt(base), tenTo(scale), String(base - 1).length];
  const spell = (digit: bigint): string =>
    base > 16 ? ` ${String(digit).padStart(width, "0")}` : digit.toString(base);
  let [whole, rest, text, fraction] = [abs(digits) / unit, abs(digits) % unit, "", ""];
  if (base <= 16) text = whole > 0 ? whole.toString(base) : "";
  for (; base > 16 && whole > 0; whole /= radix) {
    text = spell(whole % radix) + text;
    if (tool.spend(200 + size)) yield* tool.pause();
  }
  if (base === 10 && scale > 0) fraction = String(rest).padStart(scale, "0");
  for (let weight = 1n; base !== 10 && weight < unit; weight *= radix) {
    fraction += spell((rest * radix) / unit);
    rest = (rest * radix) % unit;
    if (tool.spend(200 + 4 * scale)) yield* tool.pause();
  }
  return `${digits < 0 ? "-" : ""}${text}${scale > 0 ? "." : ""}${fraction.trimStart()}`.toUpperCase();
}
