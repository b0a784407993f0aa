import { Failure } from "../../../programs/kit/messages.ts";
import { joinRawBytes } from "../../../programs/kit/text.ts";
import { groupText, type Meter, Regex } from "../../../programs/regex/regex.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { expandExpression, expandPattern, expandRegex, expandText } from "../expansion/expand.ts";
import { patternOf } from "../expansion/glob.ts";
import type { Condition, Word } from "../syntax/ast.ts";
import { evaluate } from "./arithmetic.ts";
import type { Shell } from "./shell.ts";
import { compareNumbers, isNumericTest, testBinary, testUnary } from "./tests.ts";
import { trace } from "./trace.ts";

const MAX_CACHED = 16;
const BAD_REGEX = 2;

const statusOf = (holds: boolean): number => (holds ? 0 : 1);

const regexes = new WeakMap<Shell, Map<string, Regex>>();

function regexOf(shell: Shell, source: string): Regex {
  const cache = regexes.get(shell) ?? new Map<string, Regex>();
  const ignoreCase = shell.options.has("nocasematch");
  const { isBytewise } = shell;
  const key = `${+ignoreCase}${+isBytewise}${source}`;
  let regex = cache.get(key);
  if (regex) return regex;
  if (cache.size >= MAX_CACHED) {
    for (const old of cache.values()) old.dispose();
    cache.clear();
  }
  const meter: Meter = {
    spend: (units) => shell.process.spend(units),
    *pause() {
      yield;
    },
    claim: (bytes) => shell.claim(bytes),
    release: (bytes = 0) => shell.release(bytes),
  };
  regex = new Regex(source, { syntax: "extended", dialect: "regcomp", ignoreCase, isBytewise }, meter);
  regexes.set(shell, cache.set(key, regex));
  return regex;
}

function* matchRegex(shell: Shell, subject: string, source: string): Task<number> {
  let regex: Regex;
  try {
    regex = regexOf(shell, source);
  } catch (error) {
    if (error instanceof Failure) return BAD_REGEX;
    throw error;
  }
  const text = shell.characters(subject);
  const match = yield* regex.exec(text, 0);
  const groups = match ? Array.from({ length: regex.groupCount + 1 }, (_, group) => groupText(text, match, group)) : [];
  shell.variables.setArray("BASH_REMATCH", groups.map(joinRawBytes));
  return statusOf(match !== undefined);
}

function* testWords(shell: Shell, operator: string, leftWord: Word, rightWord: Word | undefined): Task<number> {
  const { variables } = shell;
  const isNumeric = isNumericTest(operator);
  const expand = isNumeric ? expandExpression : expandText;
  const left = yield* expand(shell, leftWord);
  const isMatch = operator.endsWith("=");
  const expandRight = operator === "=~" ? expandRegex : isMatch ? expandPattern : expand;
  const right = rightWord && (yield* expandRight(shell, rightWord));
  if (shell.options.has("xtrace")) {
    yield* trace(
      shell,
      `[[ ${right === undefined ? `${operator} ${left || "''"}` : `${left || "''"} ${operator} ${right || "''"}`} ]]`,
    );
  }
  if (right === undefined) return statusOf(yield* testUnary(shell, operator, left));
  if (isNumeric) return statusOf(compareNumbers(operator, evaluate(variables, left), evaluate(variables, right)));
  if (operator === "=~") return yield* matchRegex(shell, left, right);
  if (!isMatch) return statusOf(testBinary(shell, operator, left, right));
  const pattern = patternOf(shell, right, shell.options.has("nocasematch"), true);
  return statusOf((yield* pattern.matches(shell.characters(left), shell.process)) !== (operator === "!="));
}

/** The status of the inside of `[[ ]]`. */
export function* testCondition(shell: Shell, condition: Condition): Task<number> {
  if (condition.type === "test") return yield* testWords(shell, condition.operator, condition.left, condition.right);
  if ("operand" in condition) {
    const status = yield* testCondition(shell, condition.operand);
    return condition.type === "!" ? statusOf(status !== 0) : status;
  }
  let status = 0;
  for (const operand of condition.operands) {
    status = yield* testCondition(shell, operand);
    if ((status === 0) === (condition.type === "||")) break;
  }
  return status;
}
