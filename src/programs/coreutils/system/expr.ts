import type { Task } from "../../../worker/syscalls.ts";
import { Failure, quoteWord, UsageFailure } from "../../kit/messages.ts";
import { characterCount, compareText, sliceCharacters } from "../../kit/text.ts";
import { type Tool, utility } from "../../kit/tool.ts";
import { groupText, Regex } from "../../regex/regex.ts";

const LEVELS = ["|", "&", "< <= = == != >= >", "+ -", "* / %", ":"].map((level) => level.split(" "));
const MAX_DEPTH = 100;
/** Arithmetic on longer numbers could not be interrupted in time. */
const MAX_DIGITS = 20_000;

const isInteger = (text: string): boolean => /^-?\d+$/.test(text);
const isNull = (text: string): boolean => /^(-?0+)?$/.test(text);

function integerOf(text: string): bigint {
  if (!isInteger(text)) throw new Failure("non-integer argument");
  if (text.length > MAX_DIGITS) throw new Failure("integer is too large");
  return BigInt(text);
}

function* match(tool: Tool, text: string, source: string): Task<string> {
  const regex = new Regex(source, { syntax: "basic", isBytewise: tool.isBytewise }, tool);
  const found = yield* regex.exec(text, 0);
  const anchored = found?.[0] === 0 ? found : undefined;
  regex.dispose();
  if (regex.groupCount > 0) return anchored ? groupText(text, anchored, 1) : "";
  return String(characterCount(text.slice(0, anchored?.[1] ?? 0)));
}

function apply(operator: string, left: string, right: string): string {
  if (operator === "|") return isNull(left) ? (isNull(right) ? "0" : right) : left;
  if (operator === "&") return isNull(left) || isNull(right) ? "0" : left;
  if (/[<=>]/.test(operator)) {
    const order =
      isInteger(left) && isInteger(right) ? Number(integerOf(left) - integerOf(right)) : compareText(left, right);
    return String(+(operator === "!=" ? order !== 0 : operator.includes(order < 0 ? "<" : order > 0 ? ">" : "=")));
  }
  const [first, second] = [integerOf(left), integerOf(right)];
  if (operator === "+" || operator === "-") return String(operator === "+" ? first + second : first - second);
  if (operator !== "*" && second === 0n) throw new Failure("division by zero");
  return String(operator === "*" ? first * second : operator === "/" ? first / second : first % second);
}

export const expr = utility(function* (tool): Task<number> {
  tool.followLocale();
  const args = tool.args.slice(tool.args[0] === "--" ? 1 : 0).map((word) => tool.characters(word));
  if (args.length === 0) throw new UsageFailure("missing operand");
  if (args.length === 1 && /^--(help|version)$/.test(args[0] as string)) tool.options("");
  let at = 0;
  const next = (): string => {
    if (at === args.length)
      throw new Failure(`syntax error: missing argument after ${quoteWord(args[at - 1] as string)}`);
    return args[at++] as string;
  };
  /** The side of `|` or `&` that does not count is read with `isLive` off, and cannot fail. */
  function* primary(depth: number, isLive: boolean): Task<string> {
    if (depth > MAX_DEPTH) throw tool.tooDeep("expression");
    const word = next();
    const operand = (): Task<string> => primary(depth + 1, isLive);
    if (word === "+") return next();
    if (word === "length") return String(characterCount(yield* operand()));
    if (word === "match") return yield* match(tool, yield* operand(), yield* operand());
    if (word === "index") {
      const [text, wanted] = [yield* operand(), new Set(yield* operand())];
      return String([...text].findIndex((character) => wanted.has(character)) + 1);
    }
    if (word === "substr") {
      const [text, start, count] = [yield* operand(), Number(yield* operand()), Number(yield* operand())];
      return start > 0 && count > 0 ? sliceCharacters(text, start - 1, start - 1 + count) : "";
    }
    if (word === ")") throw new Failure("syntax error: unexpected ')'");
    if (word !== "(") return word;
    const value = yield* binary(0, depth + 1, isLive);
    if (args[at++] !== ")") throw new Failure(`syntax error: expecting ')' after ${quoteWord(args[at - 2] as string)}`);
    return value;
  }
  function* binary(level: number, depth: number, isLive: boolean): Task<string> {
    const operators = LEVELS[level];
    if (!operators) return yield* primary(depth, isLive);
    let left = yield* binary(level + 1, depth, isLive);
    while (operators.includes(args[at] as string)) {
      const operator = next();
      const right = yield* binary(level + 1, depth, isLive && (level > 1 || isNull(left) === (operator === "|")));
      if (tool.spend(100 * (left.length + right.length))) yield* tool.pause();
      if (isLive) left = operator === ":" ? yield* match(tool, left, right) : apply(operator, left, right);
    }
    return left;
  }
  const value = yield* binary(0, 0, true);
  if (at < args.length) throw new Failure(`syntax error: unexpected argument ${quoteWord(args[at] as string)}`);
  yield* tool.print(`${value}\n`);
  return +isNull(value);
}, 2);
