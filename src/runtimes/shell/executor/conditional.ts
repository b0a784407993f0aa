import type { Task } from "../../../worker/task.ts";
import { expandExpression, expandPattern, expandText } from "../expansion/expand.ts";
import { patternOf } from "../expansion/glob.ts";
import { groupText, type Meter, Regex } from "../regex/regex.ts";
import type { Condition, Word } from "../syntax/ast.ts";
import { evaluate } from "./arithmetic.ts";
import type { Shell } from "./shell.ts";
import { compareNumbers, isNumericTest, testBinary, testUnary } from "./tests.ts";
import { trace } from "./trace.ts";

const MOST_CACHED = 16;

const regexes = new WeakMap<Shell, Map<string, Regex>>();

function regexOf(shell: Shell, source: string): Regex {
  const cache = regexes.get(shell) ?? new Map<string, Regex>();
  const ignoreCase = shell.options.has("nocasematch");
  const key = `${+ignoreCase}${source}`;
  let regex = cache.get(key);
  if (regex) return regex;
  if (cache.size >= MOST_CACHED) {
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
  regex = new Regex(source, { syntax: "extended", ignoreCase }, meter);
  regexes.set(shell, cache.set(key, regex));
  return regex;
}

function* matchRegex(shell: Shell, text: string, source: string): Task<boolean> {
  const regex = regexOf(shell, source);
  const match = yield* regex.exec(text, 0);
  const groups = match ? Array.from({ length: regex.groupCount + 1 }, (_, group) => groupText(text, match, group)) : [];
  shell.variables.setArray("BASH_REMATCH", groups);
  return match !== undefined;
}

const escapeRegex = (text: string): string => text.replace(/[\\.*+?^$|(){[]/g, "\\$&");

function* testWords(shell: Shell, operator: string, leftWord: Word, rightWord: Word | undefined): Task<boolean> {
  const { variables } = shell;
  const isNumeric = isNumericTest(operator);
  const expand = isNumeric ? expandExpression : expandText;
  const left = yield* expand(shell, leftWord);
  const isMatch = operator.endsWith("=");
  const right =
    rightWord &&
    (yield* operator === "=~"
      ? expandText(shell, rightWord, escapeRegex)
      : (isMatch ? expandPattern : expand)(shell, rightWord));
  if (shell.options.has("xtrace")) {
    yield* trace(
      shell,
      `[[ ${right === undefined ? `${operator} ${left || "''"}` : `${left || "''"} ${operator} ${right || "''"}`} ]]`,
    );
  }
  if (right === undefined) return yield* testUnary(shell, operator, left);
  if (isNumeric) return compareNumbers(operator, evaluate(variables, left), evaluate(variables, right));
  if (operator === "=~") return yield* matchRegex(shell, left, right);
  if (!isMatch) return testBinary(shell, operator, left, right);
  const pattern = patternOf(shell, right, shell.options.has("nocasematch"), true);
  return (yield* pattern.matches(left, shell.process)) !== (operator === "!=");
}

/** The inside of `[[ ]]`. A bad regular expression is a `Failure`. */
export function* testCondition(shell: Shell, condition: Condition): Task<boolean> {
  if (condition.type === "test") return yield* testWords(shell, condition.operator, condition.left, condition.right);
  if ("operand" in condition) return (yield* testCondition(shell, condition.operand)) !== (condition.type === "!");
  const decisive = condition.type === "||";
  for (const operand of condition.operands) if ((yield* testCondition(shell, operand)) === decisive) return decisive;
  return !decisive;
}
