// What reporters show of a failure. One from a child process comes with its text made.

import { inspect } from "../inspect/inspect.ts";
import { isError, types } from "../util/types.ts";
import type { TestFailure } from "./events.ts";

const WRAPS_CAUSE = ["testCodeFailure", "hookFailed", "uncaughtException", "unhandledRejection"];

const blockText = (name: string, lines: string[]): string[] => [`${name}: |-`, ...lines.map(nest)];
export const nest = (line: string): string => `  ${line}`;

function yaml(name: string, value: unknown, ancestors: unknown[] = []): string[] {
  if (value === undefined) return [];
  if (value === null) return [`${name}: ~`];
  if (typeof value === "string" && /[\n\r]/.test(value)) return blockText(name, value.split(/\r?\n/));
  if (typeof value !== "object") return [`${name}: ${inspect(value, { breakLength: Infinity })}`];
  if (ancestors.includes(value)) return [`${name}: <Circular>`];
  const fields = isError(value) ? errorFields(value, [...ancestors, value]) : fieldsOf(value, [...ancestors, value]);
  return [types.isDate(value) ? `${name}: ${inspect(value)}` : `${name}:`, ...fields.map(nest)];
}

export const fieldsOf = (value: object, ancestors: unknown[]): string[] =>
  Object.entries(value).flatMap(([key, field]: [string, unknown]): string[] => yaml(key, field, ancestors));

function errorFields(error: Error, ancestors: unknown[]): string[] {
  const { cause, code, failureType, ...own } = { cause: error.cause, ...error } as TestFailure;
  const isWrapper = code === "ERR_TEST_FAILURE";
  const source = (isWrapper && WRAPS_CAUSE.includes(failureType) ? Object(cause) : isWrapper ? {} : error) as Record<
    string,
    unknown
  >;
  const isAssertion = "expected" in source && "actual" in source;
  const frames = `${source.stack}`
    .split("\n")
    .flatMap((line: string): string[] => /^\s+at (.*)/.exec(line)?.slice(1) ?? []);
  const fields = {
    failureType,
    ...own,
    error: error.message,
    code: source.code ?? code,
    name: source.name === "Error" ? undefined : source.name,
    ...(isAssertion && { expected: source.expected, actual: source.actual, operator: source.operator }),
  };
  return [...fieldsOf(fields, ancestors), ...(frames.length > 0 ? blockText("stack", frames) : [])];
}

/** As lines of YAML, for TAP. */
export const failureFields = (error: TestFailure): string[] => error.shown?.fields ?? errorFields(error, []);

/** As people read it. */
export function failureText(error: TestFailure, colors: boolean): string {
  if (error.shown) return colors ? error.shown.colored : error.shown.plain;
  return inspect(error.code === "ERR_TEST_FAILURE" ? error.cause : error, { colors, breakLength: Infinity });
}
