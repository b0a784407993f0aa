import { LANGUAGE_NAMES, languageNamed, listed } from "../protocol/languages.ts";
import { ALL_LIMITS, LIMIT_REASONS, mapLimits } from "../protocol/limits.ts";
import { badFile, type Entry } from "./records.ts";
import type { EvalCase } from "./types.ts";

type Rule = readonly [expected: string, holds: (value: unknown) => boolean];

const ENDS = ["ok", "error", ...LIMIT_REASONS, "crash"];
const HINT = "A case is { id, language, code, stdin?, files?, expect: { exitCode, stdout } }.";

const isText = (value: unknown): value is string => typeof value === "string";
export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const TEXT: Rule = ["a string", isText];
export const NAME: Rule = ["a string or a number", (value) => isText(value) || typeof value === "number"];
export const LANGUAGE: Rule = [listed(LANGUAGE_NAMES), (value) => isText(value) && languageNamed(value) !== undefined];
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
  },
  limits: mapLimits(ALL_LIMITS, () => COUNT),
};

/** The fields that have a rule. Null counts as left out, as data frames write it. */
export function checkFields(
  { fields, place }: Entry,
  rules: Record<string, Rule>,
  required: readonly string[],
  hint: string,
  prefix = "",
): Record<string, unknown> {
  const kept: Record<string, unknown> = {};
  for (const [name, [expected, holds]] of Object.entries(rules)) {
    const value = fields[name] ?? undefined;
    if (value === undefined) {
      if (required.includes(name)) throw badFile(place, `"${name}" is missing.`, hint);
    } else if (holds(value)) kept[name] = value;
    else
      throw badFile(place, `"${prefix}${name}" must be ${expected}, not ${JSON.stringify(value)?.slice(0, 40)}.`, hint);
  }
  return kept;
}

/** A case may carry notes of its own, but a misspelt check or limit would be silently left out. */
export function checkCase(entry: Entry, number: number): EvalCase {
  const { place } = entry;
  const kept = checkFields(entry, CASE, ["language", "code"], HINT);
  if (!kept.expect === !kept.endsBy) throw badFile(place, 'a case needs either "expect" or "endsBy".', HINT);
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
