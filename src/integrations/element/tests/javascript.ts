import { typescriptLanguage } from "@codemirror/lang-javascript";
import type { Harness } from "./run-test.ts";

const ASSERTS = new Set(["assert", "assert.ok", "console.assert"]);
const LITERAL = /^(Number|String|BooleanLiteral|null)$/;

/**
 * `assert(a === b)` knows only that it was given false. So each such condition is rewritten to pass through `__witness`,
 * which keeps the values that it was made of.
 */
function witnessed(test: string): string {
  const edits: [at: number, text: string][] = [];
  typescriptLanguage.parser.parse(test).iterate({
    enter({ name, node }): boolean {
      const callee = node.firstChild;
      const condition = node.lastChild?.firstChild?.nextSibling;
      if (name !== "CallExpression" || !callee || !condition || !ASSERTS.has(test.slice(callee.from, callee.to)))
        return true;
      if (condition.name === ")" || condition.name === "Spread") return true;
      const [left, operator, right] = [condition.firstChild, condition.getChild("CompareOp"), condition.lastChild];
      const source = JSON.stringify(test.slice(condition.from, condition.to));
      if (condition.name === "BinaryExpression" && left && operator && right) {
        const how = `${JSON.stringify(test.slice(operator.from, operator.to))}, ${LITERAL.test(left.name)}`;
        edits.push(
          [left.from, `__witness(${source}, `],
          [left.to, `, ${how}, (a, b) => a`],
          [right.from, "b, "],
          [right.to, ")"],
        );
      } else edits.push([condition.from, `__witness(${source}, `], [condition.to, ")"]);
      return false;
    },
  });
  return edits.reduceRight((text, [at, inserted]) => text.slice(0, at) + inserted + text.slice(at), test);
}

/** As a program of the guest's. `__facts` is how the last condition that was false came about. */
const PRELUDE = `
  const assert = (await import("node:assert")).default;
  console.assert = assert;
  let __facts;
  const __witness = (source, left, operator, isMirrored, compare, right) => {
    const outcome = compare ? compare(left, right) : left;
    const [expected, actual] = !compare ? [true, left] : isMirrored ? [left, right] : [right, left];
    __facts = outcome ? undefined : { heading: "Not true: " + source, operator, isMirrored, expected, actual };
    return outcome;
  };
  const __explain = async (error) => {
    const { inspect } = await import("node:util");
    if (!(error instanceof Error)) return inspect(error);
    if (error.code !== "ERR_ASSERTION") return error.name + ": " + error.message;
    const facts = error.operator === "==" && __facts ? __facts : error;
    if (facts === error && !/equal|=/i.test(error.operator)) return error.message;
    const orders = { "<": ["less than ", "more than "], "<=": ["at most ", "at least "], ">": ["more than ", "less than "], ">=": ["at least ", "at most "] };
    const words = /^(!|not)/.test(facts.operator) ? "anything but " : orders[facts.operator]?.[Number(facts.isMirrored)] ?? "";
    const heading = error.generatedMessage ? facts.heading : error.message;
    const lines = [heading, "Expected: " + words + inspect(facts.expected), "Got: " + inspect(facts.actual)];
    return lines.filter(Boolean).join("\\n");
  };`;

export const javascript: Harness = {
  // A cell does not wait for its timers. A file does, and an `await` would make a module of it.
  join: (program, test, [first, second], isCell) => `${program}

;${isCell ? "await " : ""}(async () => {${PRELUDE}
  try {
    await (async () => {
${witnessed(test)}
    })();
  } catch (error) {
    console.error(await __explain(error));
    process.exit(1);
  }
  (await import("node:fs")).writeSync(1, "${first}" + "${second}");
})();
`,
  explain: (stderr) =>
    stderr
      .trimEnd()
      .split("\n")
      .filter((line) => !/^\s+at |^(\/workspace\/|<cell )/.test(line))
      .join("\n"),
};
