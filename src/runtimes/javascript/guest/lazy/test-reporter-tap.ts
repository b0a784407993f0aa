import { inspect } from "../inspect/inspect.ts";
import type { Reporter, TestEvent, TestFailure, TestResult } from "../test-runner/events.ts";
import { isError, types } from "../util/types.ts";

const WRAPS_CAUSE = ["testCodeFailure", "hookFailed", "uncaughtException", "unhandledRejection"];
const ESCAPES: Record<string, string> = { "\b": "b", "\f": "f", "\t": "t", "\n": "n", "\r": "r", "\v": "v" };

const indentFor = (nesting: number): string => "    ".repeat(nesting);
const escapeTap = (text: string): string =>
  text.replace(/[\\#\b\f\t\n\r\v]/g, (character: string): string =>
    ESCAPES[character] ? `\\\\${ESCAPES[character]}` : `\\${character}`,
  );

const blockText = (name: string, lines: string[]): string[] => [`${name}: |-`, ...lines.map(nest)];
const nest = (line: string): string => `  ${line}`;

function yaml(name: string, value: unknown, ancestors: unknown[] = []): string[] {
  if (value === undefined) return [];
  if (value === null) return [`${name}: ~`];
  if (typeof value === "string" && /[\n\r]/.test(value)) return blockText(name, value.split(/\r?\n/));
  if (typeof value !== "object") return [`${name}: ${inspect(value, { breakLength: Infinity })}`];
  if (ancestors.includes(value)) return [`${name}: <Circular>`];
  const fields = isError(value) ? errorFields(value, [...ancestors, value]) : fieldsOf(value, [...ancestors, value]);
  return [types.isDate(value) ? `${name}: ${inspect(value)}` : `${name}:`, ...fields.map(nest)];
}

const fieldsOf = (value: object, ancestors: unknown[]): string[] =>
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

function formatResult({ name, nesting, testNumber, skip, todo, details, file, line, column }: TestResult): string {
  const { error, duration_ms, type } = details;
  const reason = skip ?? todo;
  const directive = reason ? ` # ${skip ? "SKIP" : "TODO"}${reason === true ? "" : ` ${escapeTap(`${reason}`)}`}` : "";
  const location = error && file ? `${file}:${line}:${column}` : undefined;
  const block = [
    "---",
    ...fieldsOf({ duration_ms, type, location }, []),
    ...(error ? errorFields(error, []) : []),
    "...",
  ];
  const lines = [`${error ? "not ok" : "ok"} ${testNumber} - ${escapeTap(name)}${directive}`, ...block.map(nest)];
  return lines.map((each: string): string => `${indentFor(nesting)}${each}\n`).join("");
}

function format({ type, data }: TestEvent): string {
  switch (type) {
    case "test:start":
      return `${indentFor(data.nesting)}# Subtest: ${escapeTap(data.name)}\n`;
    case "test:pass":
    case "test:fail":
      return formatResult(data);
    case "test:plan":
      return `${indentFor(data.nesting)}1..${data.count}\n`;
    case "test:diagnostic":
      return `${indentFor(data.nesting)}# ${escapeTap(data.message)}\n`;
    case "test:stdout":
    case "test:stderr":
      return (data.message.match(/[^\r\n]+/g) ?? []).map((line: string): string => `# ${escapeTap(line)}\n`).join("");
    default:
      return "";
  }
}

export const createReporter = (): Reporter => ({ start: (): string => "TAP version 13\n", format });
