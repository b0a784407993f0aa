/** One of C's conversions, such as `%-08.3f`. */
export interface Conversion {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly letter: string;
}

/** No double has a digit other than 0 this far after the point. */
const EXACT_DIGITS = 1100;

/** Pads with spaces. The caller checks that there is memory for the width and the precision. */
export function pad({ flags, width }: Pick<Conversion, "flags" | "width">, text: string, length = text.length): string {
  if (length >= width) return text;
  return flags.includes("-") ? text + " ".repeat(width - length) : " ".repeat(width - length) + text;
}

const signOf = (flags: string, isNegative: boolean): string =>
  isNegative ? "-" : flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";

function padNumber(conversion: Conversion, prefix: string, digits: string, allowsZeros: boolean): string {
  const { flags, width } = conversion;
  const hasZeros = allowsZeros && flags.includes("0") && !flags.includes("-");
  return pad(conversion, prefix + (hasZeros ? digits.padStart(width - prefix.length, "0") : digits));
}

/** For d, i, o, u, x and X. The last four wrap a negative number to 64 bits. */
export function formatInteger(conversion: Conversion, value: bigint | number): string {
  const { flags, precision, letter } = conversion;
  const isSigned = letter === "d" || letter === "i";
  const whole = typeof value === "number" && !Number.isSafeInteger(value) ? BigInt(Math.trunc(value)) : value;
  const size = whole >= 0 ? whole : isSigned ? -whole : BigInt.asUintN(64, BigInt(whole));
  const radix = letter === "o" ? 8 : isSigned || letter === "u" ? 10 : 16;
  const isZero = Number(size) === 0;
  let digits = (precision === 0 && isZero ? "" : size.toString(radix)).padStart(precision ?? 0, "0");
  if (flags.includes("#") && radix === 8 && !digits.startsWith("0")) digits = `0${digits}`;
  const prefix = isSigned ? signOf(flags, whole < 0) : flags.includes("#") && radix === 16 && !isZero ? "0x" : "";
  const text = padNumber(conversion, prefix, digits, precision === undefined);
  return letter === "X" ? text.toUpperCase() : text;
}

const bits = new DataView(new ArrayBuffer(8));

/** The number is mantissa × 2^exponent. */
function partsOf(size: number): [mantissa: bigint, exponent: number] {
  bits.setFloat64(0, size);
  const biased = bits.getUint16(0) >> 4;
  const fraction = BigInt.asUintN(52, bits.getBigUint64(0));
  return biased === 0 ? [fraction, -1074] : [fraction | (1n << 52n), biased - 1075];
}

function divideToEven(top: bigint, bottom: bigint): bigint {
  const [quotient, twiceRest] = [top / bottom, 2n * (top % bottom)];
  return twiceRest > bottom || (twiceRest === bottom && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** The parts of the x86 long double, with its mantissa of 64 bits, that is nearest to a decimal numeral. */
function longPartsOf(numeral: string): [mantissa: bigint, exponent: number] {
  const [digits = "", scale = "0"] = numeral.toLowerCase().split("e");
  const [whole = "", fraction = ""] = digits.split(".");
  const power = Number(scale) - fraction.length;
  const top = BigInt(whole + fraction) * 10n ** BigInt(Math.max(power, 0));
  const bottom = 10n ** BigInt(Math.max(-power, 0));
  const mantissaAt = (exponent: number): bigint =>
    divideToEven(top << BigInt(Math.max(-exponent, 0)), bottom << BigInt(Math.max(exponent, 0)));
  let exponent = top.toString(2).length - bottom.toString(2).length - 64;
  if (mantissaAt(exponent) >= 1n << 64n) exponent++;
  return [mantissaAt(exponent), exponent];
}

/** A number without its sign. With `numeral` it is a long double, and `size` is only close to it. */
interface Magnitude {
  readonly size: number;
  readonly numeral: string | undefined;
}

/** The digits of size × 10^power, rounded as C does: exactly, with ties to even. */
function scaledDigits(magnitude: Magnitude, power: number): string {
  const { size, numeral } = magnitude;
  if (power > EXACT_DIGITS) return scaledDigits(magnitude, EXACT_DIGITS) + "0".repeat(power - EXACT_DIGITS);
  const quick = power >= 0 && power <= 22 ? size * 10 ** power : Infinity;
  if (quick < 1e12 && Math.abs((quick % 1) - 0.5) > 0.001) return String(Math.round(quick));
  const [mantissa, exponent] = numeral ? longPartsOf(numeral) : partsOf(size);
  const top = (mantissa << BigInt(Math.max(exponent, 0))) * 10n ** BigInt(Math.max(power, 0));
  return String(divideToEven(top, (1n << BigInt(Math.max(-exponent, 0))) * 10n ** BigInt(Math.max(-power, 0))));
}

function withPoint(digits: string, decimals: number, keepsPoint: boolean): string {
  if (decimals === 0) return keepsPoint ? `${digits}.` : digits;
  const padded = digits.padStart(decimals + 1, "0");
  return `${padded.slice(0, -decimals)}.${padded.slice(-decimals)}`;
}

function significantDigits(magnitude: Magnitude, count: number): [digits: string, exponent: number] {
  if (magnitude.size === 0) return ["0".repeat(count), 0];
  const exponent = Number(magnitude.size.toExponential(20).split("e")[1]);
  const digits = scaledDigits(magnitude, count - 1 - exponent);
  if (digits.length === count) return [digits, exponent];
  // Rounding has passed a power of ten, or the long double lies on its other side.
  const corrected = exponent + digits.length - count;
  return [scaledDigits(magnitude, count - 1 - corrected), corrected];
}

const exponentText = (exponent: number): string =>
  `e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;

function hexadecimal(size: number, precision: number | undefined, keepsPoint: boolean): string {
  const [mantissa, exponent] = partsOf(size);
  const kept = Math.min(precision ?? 13, 13);
  const digits = divideToEven(mantissa, 1n << BigInt(4 * (13 - kept)))
    .toString(16)
    .padStart(kept + 1, "0");
  const fraction =
    precision === undefined ? digits.slice(1).replace(/0+$/, "") : digits.slice(1).padEnd(precision, "0");
  const power = size === 0 ? 0 : exponent + 52;
  return `${digits[0]}${fraction || keepsPoint ? "." : ""}${fraction}p${power < 0 ? "" : "+"}${power}`;
}

function formatSize(magnitude: Magnitude, style: string, given: number | undefined, keepsPoint: boolean): string {
  const precision = given ?? 6;
  if (style === "a") return hexadecimal(magnitude.size, given, keepsPoint);
  if (style === "f") return withPoint(scaledDigits(magnitude, precision), precision, keepsPoint);
  const count = style === "e" ? precision + 1 : Math.max(keepsPoint ? precision : Math.min(precision, EXACT_DIGITS), 1);
  const [digits, exponent] = significantDigits(magnitude, count);
  const isPlain = style === "g" && exponent >= -4 && exponent < count;
  let text = withPoint(digits, isPlain ? count - 1 - exponent : count - 1, keepsPoint);
  if (style === "g" && !keepsPoint && text.includes(".")) text = text.replace(/\.?0*$/, "");
  return isPlain ? text : text + exponentText(exponent);
}

/** For a, e, f and g, and their capitals. Given the value's `numeral` in decimal, without a sign, it prints a long double. */
export function formatFloat(conversion: Conversion, value: number, numeral?: string): string {
  const { flags, precision, letter } = conversion;
  const style = letter.toLowerCase();
  const isNumber = Number.isFinite(value);
  const prefix = signOf(flags, value < 0 || Object.is(value, -0)) + (style === "a" && isNumber ? "0x" : "");
  const word = Number.isNaN(value) ? "nan" : "inf";
  const magnitude = { size: Math.abs(value), numeral: value === 0 ? undefined : numeral };
  const digits = isNumber ? formatSize(magnitude, style, precision, flags.includes("#")) : word;
  const text = padNumber(conversion, prefix, digits, isNumber);
  return style === letter ? text : text.toUpperCase();
}
