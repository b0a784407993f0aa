import { inspect } from "../inspect/inspect.ts";

const MAX_LINES = 50;
const GAP = "...";

const HEADLINES: Record<string, string> = {
  deepStrictEqual: "Expected values to be strictly deep-equal:",
  strictEqual: "Expected values to be strictly equal:",
  sameReference: 'Expected "actual" to be reference-equal to "expected":',
  notDeepStrictEqual: 'Expected "actual" not to be strictly deep-equal to:',
  notStrictEqual: 'Expected "actual" to be strictly unequal to:',
  otherReference: 'Expected "actual" not to be reference-equal to "expected":',
};

/** An error without its stack, which would only clutter a comparison. */
export function withoutStack(error: Error): Error {
  const copy = Object.assign(Object.create(Object.getPrototypeOf(error)), error);
  Object.defineProperty(copy, "message", { value: error.message });
  return "cause" in error ? Object.defineProperty(copy, "cause", { value: error.cause }) : copy;
}

const show = (value: unknown): string =>
  inspect(value, {
    compact: false,
    customInspect: false,
    depth: 1000,
    maxArrayLength: Infinity,
    showHidden: false,
    showProxy: false,
    sorted: true,
    getters: true,
  });

const isObject = (value: unknown): boolean => typeof value === "object" && value !== null;
const unchanged = (line: string): string => `  ${line}`;
const capLines = (lines: string[]): string =>
  (lines.length > MAX_LINES ? [...lines.slice(0, 46), GAP] : lines).join("\n");
const capText = (text: string, limit: number): string =>
  text.length > limit ? `${text.slice(0, limit - 3)}...` : text;

/** Compares line by line, at the same positions, as Node 20 does. Also tells whether it was cut short. */
function compareLines(actual: string[], expected: string[]): { lines: string[]; isCut: boolean } {
  const longer = actual.length < expected.length ? expected : actual;
  const lines: string[] = [];
  let removed: string[] = [];
  let sameRun = 0;
  let gaps = 0;
  for (let i = 0; i < longer.length; i++) {
    const [ours, theirs] = [actual[i], expected[i]];
    const isSame = ours !== undefined && (ours === theirs || ours === `${theirs},` || `${ours},` === theirs);
    if (isSame) {
      lines.push(...removed);
      removed = [];
      if (++sameRun <= 2) lines.push(unchanged(`${ours},` === theirs ? theirs : ours));
    } else {
      const source = ours !== undefined && theirs !== undefined ? actual : longer;
      if (sameRun > 5) gaps += Math.sign(lines.push(GAP));
      const context = sameRun > 5 ? 2 : Math.max(sameRun - 2, 0);
      lines.push(...source.slice(i - context, i).map(unchanged));
      sameRun = 0;
      if (ours !== undefined) lines.push(`+ ${ours}`);
      if (theirs !== undefined) removed.push(`- ${theirs}`);
    }
    if (lines.length + removed.length - gaps > MAX_LINES && i < longer.length - 2) {
      return { lines: [...lines, GAP, ...removed, GAP], isCut: true };
    }
  }
  return { lines: [...lines, ...removed], isCut: false };
}

function pointerAtDifference(actual: string, expected: string): string[] {
  const width = process.stderr.isTTY ? process.stderr.columns : 80;
  if (actual.length + expected.length >= width) return [];
  let column = 0;
  while (actual[column] === expected[column]) column++;
  return column > 2 ? [unchanged(`${" ".repeat(column)}^`)] : [];
}

export function describeDifference(actual: unknown, expected: unknown, operator: string): string {
  const areReferences =
    (isObject(actual) && isObject(expected)) || (typeof actual === "function" && typeof expected === "function");
  const kind = operator === "strictEqual" && areReferences ? "sameReference" : operator;
  const [actualText, expectedText] = [show(actual), show(expected)];
  const [ours, theirs] = [actualText.split("\n"), expectedText.split("\n")];
  if (actualText === expectedText)
    return `Values have same structure but are not reference-equal:\n\n${capLines(ours)}\n`;

  let pointer: string[] = [];
  if (ours.length === 1 && theirs.length === 1) {
    if (actualText.length + expectedText.length > 12) {
      if (kind !== "sameReference") pointer = pointerAtDifference(actualText, expectedText);
    } else if (!isObject(actual) && !isObject(expected) && (actual !== 0 || expected !== 0)) {
      return `${HEADLINES[kind]}\n\n${actualText} !== ${expectedText}\n`;
    }
  }

  const ending: string[] = [];
  while (ours.length > 0 && ours.at(-1) === theirs.at(-1)) {
    ending.push(unchanged(ours.pop() as string));
    theirs.pop();
  }
  ending.reverse();
  if (ending.length > 4) ending.splice(1, ending.length - 4, GAP);
  const { lines, isCut } = compareLines(ours, theirs);
  const body = isCut ? lines : [...lines, ...ending, ...pointer];
  return `${HEADLINES[kind]}\n+ actual - expected${body.includes(GAP) ? " ... Lines skipped" : ""}\n\n${body.join("\n")}`;
}

export function describeFailure(actual: unknown, expected: unknown, operator: string): string {
  if (operator === "strictEqual" || operator === "deepStrictEqual")
    return describeDifference(actual, expected, operator);
  const ours = show(actual);
  if (operator === "notStrictEqual" || operator === "notDeepStrictEqual") {
    const isReference = operator === "notStrictEqual" && (isObject(actual) || typeof actual === "function");
    const headline = HEADLINES[isReference ? "otherReference" : operator];
    if (ours.includes("\n")) return `${headline}\n\n${capLines(ours.split("\n"))}\n`;
    return `${headline}${ours.length > 5 ? "\n\n" : " "}${ours}`;
  }
  const theirs = show(expected);
  if (operator === "notDeepEqual" && ours === theirs) {
    return capText(`Expected "actual" not to be loosely deep-equal to:\n\n${ours}`, 1024);
  }
  const [left, right] = [capText(ours, 512), capText(theirs, 512)];
  if (operator !== "deepEqual" && operator !== "notDeepEqual") return `${left} ${operator} ${right}`;
  const not = operator === "deepEqual" ? "" : "not ";
  return `Expected values ${not}to be loosely deep-equal:\n\n${left}\n\nshould ${not}loosely deep-equal\n\n${right}`;
}
