import { LANGUAGE_NAMES, languageNamed, listed } from "../protocol/languages.ts";
import { ALL_LIMITS, LIMIT_REASONS, mapLimits } from "../protocol/limits.ts";
import { badFile, type Entry } from "./records.ts";
import type { EvalCase } from "./types.ts";

type Rule = readonly [expected: string, holds: (value: unknown) => boolean];

const ENDS = ["ok", "error", ...LIMIT_REASONS, "crash"];
const HINT = "A case is { id, language, code, stdin?, files?, expect: { exitCode, stdout } }.";

const TESTS_HINT = "A contest problem is { id, language, code, tests: [{ stdin, stdout }], compare? }.";

const isText = (value: unknown): value is string => typeof value === "string";
export const isTexts = (value: unknown): value is string[] => Array.isArray(value) && value.every(isText);
export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const TEXT: Rule = ["a string", isText];
export const NAME: Rule = ["a string or a number", (value) => isText(value) || typeof value === "number"];
export const LANGUAGE: Rule = [listed(LANGUAGE_NAMES), (value) => isText(value) && languageNamed(value) !== undefined];
export const TEXTS: Rule = ["a list of strings", isTexts];
export const NUMBER: Rule = ["a number, at least 0", (value) => typeof value === "number" && value >= 0];
const COMPARISONS = ["exact", "tokens", "float", "lines"];
const OBJECT: Rule = ["an object", isObject];
const COUNT: Rule = ["a whole number", (value) => Number.isSafeInteger(value) && (value as number) >= 0];
const FILES: Rule = ["an object of strings", (value) => isObject(value) && Object.values(value).every(isText)];

const CASE: Record<string, Rule> = {
  id: NAME,
  task: NAME,
  language: LANGUAGE,
  code: TEXT,
  stdin: TEXT,
  files: FILES,
  limits: OBJECT,
  expect: OBJECT,
  tests: ["a list of { stdin, stdout }", (value) => Array.isArray(value) && value.every(isObject)],
  packedTests: TEXT,
  compare: [listed(COMPARISONS), (value) => COMPARISONS.includes(value as string)],
  tolerance: NUMBER,
  reference: OBJECT,
  source: OBJECT,
  endsBy: [
    `a list from ${ENDS.join(", ")}`,
    (value) => Array.isArray(value) && value.length > 0 && value.every((end) => ENDS.includes(end)),
  ],
};
const PARTS: Record<string, Record<string, Rule>> = {
  expect: {
    exitCode: COUNT,
    stdout: TEXT,
    stderrEmpty: ["true or false", (value) => typeof value === "boolean"],
    stderrIncludes: TEXT,
    files: FILES,
    finishedLine: TEXT,
    baseLine: TEXT,
  },
  reference: { language: LANGUAGE, code: TEXT, files: FILES, expect: OBJECT, limits: OBJECT, keeps: TEXTS },
  limits: mapLimits(ALL_LIMITS, () => COUNT),
};

/** The fields that have a rule. Null counts as left out, as data frames write it. */
export function checkFields<Value = unknown>(
  { fields, place }: Omit<Entry, "text">,
  rules: Record<string, Rule>,
  required: readonly string[],
  hint: string,
  prefix = "",
): Record<string, Value | undefined> {
  const kept: Record<string, Value> = {};
  for (const [name, [expected, holds]] of Object.entries(rules)) {
    const value = fields[name] ?? undefined;
    if (value === undefined) {
      if (required.includes(name)) throw badFile(place, `"${name}" is missing.`, hint);
    } else if (holds(value)) kept[name] = value as Value;
    else
      throw badFile(place, `"${prefix}${name}" must be ${expected}, not ${JSON.stringify(value)?.slice(0, 40)}.`, hint);
  }
  return kept;
}

function checkTests(
  { tests, packedTests, compare, tolerance, stdin }: Record<string, unknown>,
  place: string,
): unknown[] {
  const list = tests as Record<string, unknown>[];
  if (list.length === 0 && !packedTests) throw badFile(place, '"tests" is empty, so anything would pass.', TESTS_HINT);
  if (stdin !== undefined) throw badFile(place, 'each of its tests has its own "stdin".', TESTS_HINT);
  if (tolerance !== undefined && compare !== "float")
    throw badFile(place, '"tolerance" needs "compare": "float".', TESTS_HINT);
  const rules = { stdin: TEXT, stdout: TEXT, files: FILES };
  return list.map((fields, index) =>
    checkFields({ fields, place: `${place}, test ${index + 1}` }, rules, ["stdin", "stdout"], TESTS_HINT),
  );
}

/** A case may carry notes of its own, but a misspelt check or limit would be silently left out. */
export function checkCase(entry: Omit<Entry, "text">, number: number): EvalCase {
  const { place } = entry;
  const kept = checkFields(entry, CASE, ["language", "code"], HINT);
  if ([kept.expect, kept.endsBy, kept.tests].filter(Boolean).length !== 1)
    throw badFile(place, 'a case needs either "expect" or "endsBy", or else "tests".', HINT);
  if (kept.tests) kept.tests = checkTests(kept, place);
  else if (kept.compare !== undefined || kept.tolerance !== undefined || kept.packedTests !== undefined)
    throw badFile(place, '"compare" and "tolerance" are for a case that has "tests".', TESTS_HINT);
  for (const [part, rules] of Object.entries(PARTS)) {
    const fields = kept[part];
    if (!isObject(fields)) continue;
    const unknown = Object.keys(fields).find((name) => !Object.hasOwn(rules, name));
    if (unknown !== undefined)
      throw badFile(
        place,
        `"${part}" has no field ${JSON.stringify(unknown)}.`,
        `Use ${Object.keys(rules).join(", ")}.`,
      );
    kept[part] = checkFields({ fields, place }, rules, [], HINT, `${part}.`);
  }
  if (kept.task !== undefined) kept.task = String(kept.task);
  return { ...kept, id: String(kept.id ?? `case ${number}`) } as EvalCase;
}
