import { invalidArgType } from "../core/errors.ts";
import type { AnyFunction } from "../core/validate.ts";
import { inspect } from "../inspect/inspect.ts";
import { isDeepEqual, isDeepStrictEqual } from "../util/deep-equal.ts";
import { types } from "../util/types.ts";
import { missingArgs } from "../util/validate.ts";
import { raise } from "./assertion-error.ts";
import { describeMismatch } from "./exceptions.ts";
import { describeFalsyCall } from "./source.ts";

type Relation = (actual: unknown, expected: unknown) => boolean;

// biome-ignore lint/suspicious/noDoubleEquals: loose equality is the point
const isLooselyEqual: Relation = (left: unknown, right: unknown): boolean => left == right || Object.is(left, right);

function comparing(name: string, relation: Relation, wanted: boolean, operator = name): Record<string, AnyFunction> {
  return {
    [name](...args: unknown[]): void {
      if (args.length < 2) throw missingArgs("actual", "expected");
      const [actual, expected, message] = args;
      if (relation(actual, expected) !== wanted) raise({ actual, expected, message, operator });
    },
  };
}

function matching(operator: string, wanted: boolean): Record<string, AnyFunction> {
  return {
    [operator](text: unknown, pattern: unknown, message?: unknown): void {
      if (!types.isRegExp(pattern)) throw invalidArgType("regexp", "an instance of RegExp", pattern);
      if (typeof text === "string" && pattern.test(text) === wanted) return;
      raise({ actual: text, expected: pattern, message: message || undefined, operator }, (): string => {
        if (typeof text !== "string") {
          return `The "string" argument must be of type string. Received type ${typeof text} (${inspect(text)})`;
        }
        const description = describeMismatch(pattern, text);
        return wanted ? description : description.replace("did not match", "was expected to not match");
      });
    },
  };
}

export function checkTruthy(args: unknown[]): void {
  if (args[0]) return;
  const explain = args.length > 0 ? describeFalsyCall : (): string => "No value argument passed to `assert.ok()`";
  raise({ actual: args[0], expected: true, message: args[1], operator: "==" }, explain);
}

function fail(...args: unknown[]): never {
  if (args.length < 2) raise({ message: args[0], operator: "fail" }, (): string => "Failed");
  const [actual, expected, message, operator = args.length === 2 ? "!=" : "fail"] = args;
  raise({ actual, expected, message, operator: `${operator}` });
}

export const valueAssertions: Record<string, AnyFunction> = {
  fail,
  ...comparing("equal", isLooselyEqual, true, "=="),
  ...comparing("notEqual", isLooselyEqual, false, "!="),
  ...comparing("deepEqual", isDeepEqual, true),
  ...comparing("notDeepEqual", isDeepEqual, false),
  ...comparing("deepStrictEqual", isDeepStrictEqual, true),
  ...comparing("notDeepStrictEqual", isDeepStrictEqual, false),
  ...comparing("strictEqual", Object.is, true),
  ...comparing("notStrictEqual", Object.is, false),
  ...matching("match", true),
  ...matching("doesNotMatch", false),
};
