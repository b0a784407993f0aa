import type { Comparison } from "./types.ts";

const NUMBER = /^([-+]?)(\d*)(?:\.(\d*))?(?:e([-+]?\d+))?$/i;

const tokensOf = (text: string): string[] => text.match(/\S+/g) ?? [];
const isNumber = (token: string): boolean => NUMBER.test(token) && /^[-+]?\.?\d/.test(token);

function allMatch(
  expected: string[],
  actual: string[],
  matches: (expected: string, actual: string) => boolean,
): boolean {
  return (
    expected.length === actual.length &&
    expected.every((each, at) => each === actual[at] || matches(each, actual[at] as string))
  );
}

/** One spelling for each value, with every digit kept: a double would take 10^18 + 1 for 10^18. */
function exactValueOf(token: string): string {
  const [, sign, whole = "", fraction = "", exponent = "0"] = NUMBER.exec(token) ?? [];
  const digits = (whole + fraction).replace(/^0+/, "");
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  const power = Number(exponent) - fraction.length + digits.length - end;
  return end === 0 ? "0" : `${sign === "-" ? "-" : ""}${digits.slice(0, end)}e${power}`;
}

function isSameLine(expected: string, actual: string): boolean {
  const [first, second] = [tokensOf(expected), tokensOf(actual)];
  return (
    [...first, ...second].every(isNumber) && allMatch(first, second, (a, b) => exactValueOf(a) === exactValueOf(b))
  );
}

/** Whether a contest program's output counts as the expected one. */
export function isAccepted(expected: string, actual: string, comparison: Comparison, tolerance: number): boolean {
  if (comparison === "exact") return expected === actual;
  if (comparison === "lines") {
    const linesOf = (text: string): string[] =>
      text
        .trim()
        .split("\n")
        .map((line) => line.trim());
    return allMatch(linesOf(expected), linesOf(actual), isSameLine);
  }
  const isClose = (a: string, b: string): boolean =>
    isNumber(a) && isNumber(b) && Math.abs(Number(a) - Number(b)) <= tolerance * Math.max(1, Math.abs(Number(a)));
  return allMatch(tokensOf(expected), tokensOf(actual), (a, b) => comparison === "float" && isClose(a, b));
}
