import type { Task } from "../../worker/syscalls.ts";
import { formatFloat } from "../kit/format-number.ts";
import { Failure, quoteWord, UsageFailure } from "../kit/messages.ts";
import { encode } from "../kit/text.ts";
import { type Tool, utility } from "../kit/tool.ts";

const LONGEST_NUMBER = 5000;

/** digits × 10^-decimals. Counting in decimals keeps steps such as 0.1 exact. */
interface Decimal {
  readonly digits: bigint;
  readonly decimals: number;
}

function parseDecimal(text: string): Decimal {
  if (/^0x[\da-f]{1,16}$/i.test(text)) return { digits: BigInt(text), decimals: 0 };
  const [, sign, whole = "", fraction = "", exponent = "0"] =
    /^\s*([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
  if (!(whole || fraction) || text.length + Math.abs(Number(exponent)) > LONGEST_NUMBER)
    throw new UsageFailure(`invalid floating point argument: ${quoteWord(text)}`);
  const decimals = fraction.length - Number(exponent);
  return {
    digits: BigInt(sign + whole + fraction + "0".repeat(Math.max(0, -decimals))),
    decimals: Math.max(0, decimals),
  };
}

function showDecimal(digits: bigint | number, decimals: number, width: number): string {
  if (decimals === 0 && width === 0) return String(digits);
  const sign = digits < 0 ? "-" : "";
  const plain = String(digits)
    .slice(sign.length)
    .padStart(decimals + 1, "0");
  const text = decimals === 0 ? plain : `${plain.slice(0, -decimals)}.${plain.slice(-decimals)}`;
  return sign + text.padStart(width - sign.length, "0");
}

function parseFormat(tool: Tool, format: string): (value: number) => string {
  const pattern = /^((?:[^%]|%%)*)%([-+ #0']*)(\d*)(?:\.(\d*))?L?([aefgAEFG])((?:[^%]|%%)*)$/;
  const [, before = "", flags = "", width, precision, letter, after = ""] = pattern.exec(format) ?? [];
  if (!letter) throw new Failure(`format ${quoteWord(format)} must have one % directive, of a, e, f or g`);
  const conversion = {
    flags,
    width: Number(width),
    precision: precision === undefined ? undefined : Number(precision),
    letter,
  };
  tool.claim(conversion.width + (conversion.precision ?? 0));
  return (value: number): string => (before + formatFloat(conversion, value) + after).replaceAll("%%", "%");
}

export const seq = utility(function* (tool: Tool): Task<void> {
  // A negative number is an operand, unless it is the value of an option.
  const negative = tool.args.findIndex(
    (word, at) => /^-[\d.]/.test(word) && !/^-(w?[fs]|-)$/.test(tool.args[at - 1] ?? ""),
  );
  const hasOperandBefore = tool.args
    .slice(0, Math.max(negative, 0))
    .some((word, at) => /^[\d.]/.test(word) && !/^-w?[fs]$/.test(tool.args[at - 1] ?? ""));
  const args = negative < 0 || hasOperandBefore ? tool.args : tool.args.toSpliced(negative, 0, "--");
  const options = tool.options("+ f|format= s|separator= w|equal-width", args);
  const words = [...options.expectOperands(1, 3)];
  const lastWord = words.pop() as string;
  const [firstWord = "1", stepWord = "1"] = words;
  const isEndless = /^\+?inf(inity)?$/i.test(lastWord);
  const [first, step, last] = [firstWord, stepWord, isEndless ? "0" : lastWord].map(parseDecimal) as [
    Decimal,
    Decimal,
    Decimal,
  ];
  if (step.digits === 0n) throw new UsageFailure(`invalid Zero increment value: ${quoteWord(stepWord)}`);
  if (options.has("f") && options.has("w"))
    throw new UsageFailure("format string may not be specified when printing equal width strings");
  const decimals = Math.max(first.decimals, step.decimals);
  const scale = (number: Decimal, to: number): bigint =>
    (number.digits * 10n ** BigInt(to)) / 10n ** BigInt(number.decimals);
  const finest = Math.max(decimals, last.decimals);
  const span = (scale(last, finest) - scale(first, finest)) * (step.digits < 0 ? -1n : 1n);
  const count = isEndless ? Infinity : span < 0 ? 0 : Math.abs(Number(span / scale(step, finest))) + 1;
  const [start, stride, end] = [scale(first, decimals), scale(step, decimals), scale(last, decimals)];
  const padded = [firstWord, lastWord].map((word) => (/^-?\d+$/.test(word) ? word.length : 0));
  const width = options.has("w")
    ? Math.max(...padded, ...[start, end].map((each) => showDecimal(each, decimals, 0).length))
    : 0;
  const format = options.has("f") ? parseFormat(tool, options.get("f") as string) : undefined;
  const separator = options.get("s") ?? "\n";
  const isSmall = !isEndless && [start, stride, end].every((each) => Math.abs(Number(each)) < 2 ** 51);
  const [smallStart, smallStride] = [Number(start), Number(stride)];
  for (let index = 0; index < count; index++) {
    const text = showDecimal(
      isSmall ? smallStart + index * smallStride : start + BigInt(index) * stride,
      decimals,
      width,
    );
    tool.out.write((format ? format(Number(text)) : text) + (index === count - 1 ? "\n" : separator));
    if (tool.spend(format ? 1500 : 60 + 8 * text.length)) yield* tool.pause();
  }
});

export const yes = utility(function* (tool: Tool): Task<void> {
  const { operands } = tool.options("");
  const line = `${operands.length > 0 ? operands.join(" ") : "y"}\n`;
  const bytes = encode(line.repeat(Math.ceil(16384 / line.length)));
  for (;;) {
    yield* tool.out.writeBytes(bytes);
    if (tool.spend(bytes.length)) yield* tool.pause();
  }
});
