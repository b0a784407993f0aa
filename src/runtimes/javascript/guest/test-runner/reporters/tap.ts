import type { Reporter, TestEvent, TestResult } from "../events.ts";
import { failureFields, fieldsOf, nest } from "../failure-text.ts";

const ESCAPES: Record<string, string> = { "\b": "b", "\f": "f", "\t": "t", "\n": "n", "\r": "r", "\v": "v" };

const indentFor = (nesting: number): string => "    ".repeat(nesting);
const escapeTap = (text: string): string =>
  text.replace(/[\\#\b\f\t\n\r\v]/g, (character: string): string =>
    ESCAPES[character] ? `\\\\${ESCAPES[character]}` : `\\${character}`,
  );

function formatResult({ name, nesting, testNumber, skip, todo, details, file, line, column }: TestResult): string {
  const { error, duration_ms, type } = details;
  const reason = skip ?? todo;
  const directive = reason ? ` # ${skip ? "SKIP" : "TODO"}${reason === true ? "" : ` ${escapeTap(`${reason}`)}`}` : "";
  const location = error && file ? `${file}:${line}:${column}` : undefined;
  const block = [
    "---",
    ...fieldsOf({ duration_ms, type, location }, []),
    ...(error ? failureFields(error) : []),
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
