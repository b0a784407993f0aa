import { Failure } from "../../../programs/kit/messages.ts";
import type { Task } from "../../../worker/syscalls.ts";
import type { Shell } from "../executor/shell.ts";
import { compareNumbers, isNumericTest, testBinary, testUnary } from "../executor/tests.ts";
import { BINARY_TESTS, UNARY_TESTS } from "../syntax/ast.ts";
import { integerOf, USAGE } from "./flags.ts";

const MAX_DEPTH = 200;

const misuse = (message: string): Failure => new Failure(message, USAGE);

function numberOf(text: string): bigint {
  const value = integerOf(text);
  if (value === undefined) throw misuse(`${text}: integer expression expected`);
  return value;
}

function compare(shell: Shell, left: string, operator: string, right: string): boolean {
  return isNumericTest(operator)
    ? compareNumbers(operator, numberOf(left), numberOf(right))
    : testBinary(shell, operator, left, right);
}

/** The full grammar, for when the number of arguments does not settle their meaning. */
function* testLong(shell: Shell, args: readonly string[]): Task<boolean> {
  let at = 0;
  const take = (word: string): boolean => args[at] === word && ++at > 0;
  function* term(depth: number): Task<boolean> {
    if (depth > MAX_DEPTH) throw misuse("expression nested too deeply");
    if (shell.process.spend(200)) yield;
    if (take("!")) return !(yield* term(depth + 1));
    if (take("(")) {
      const holds = yield* either(depth + 1);
      if (!take(")")) throw misuse("`)' expected");
      return holds;
    }
    const [first, second, third] = [args[at++], args[at], args[at + 1]];
    if (first === undefined) throw misuse("argument expected");
    if (second !== undefined && third !== undefined && BINARY_TESTS.has(second)) {
      at += 2;
      return compare(shell, first, second, third);
    }
    return second !== undefined && UNARY_TESTS.has(first)
      ? yield* testUnary(shell, first, args[at++] as string)
      : first !== "";
  }
  function* either(depth: number): Task<boolean> {
    let any = false;
    do {
      let all = true;
      do all = (yield* term(depth)) && all;
      while (take("-a"));
      any ||= all;
    } while (take("-o"));
    return any;
  }
  const holds = yield* either(0);
  if (at < args.length)
    throw misuse(args[at]?.startsWith("-") ? `syntax error: \`${args[at]}' unexpected` : "too many arguments");
  return holds;
}

function* testShort(shell: Shell, args: readonly string[]): Task<boolean> {
  const [first = "", second = "", third = ""] = args;
  const { length } = args;
  if (length <= 1) return first !== "";
  if (length === 3 && BINARY_TESTS.has(second)) return compare(shell, first, second, third);
  if (length === 3 && second === "-a") return first !== "" && third !== "";
  if (length === 3 && second === "-o") return first !== "" || third !== "";
  if (length <= 4 && first === "!") return !(yield* testShort(shell, args.slice(1)));
  if (length === 2 && UNARY_TESTS.has(first)) return yield* testUnary(shell, first, second);
  if (length === 2) throw misuse(`${first}: unary operator expected`);
  if (length <= 4 && first === "(" && args.at(-1) === ")") return yield* testShort(shell, args.slice(1, -1));
  if (length === 3) throw misuse(`${second}: binary operator expected`);
  return yield* testLong(shell, args);
}

export function* test(shell: Shell, args: readonly string[], name: string): Task<number> {
  if (name === "[" && args.at(-1) !== "]") throw misuse("missing `]'");
  return (yield* testShort(shell, name === "[" ? args.slice(0, -1) : args)) ? 0 : 1;
}
