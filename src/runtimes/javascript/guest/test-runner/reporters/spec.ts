import type { Reporter, TestEvent, TestResult } from "../events.ts";
import { paint, summarize } from "../summary.ts";

const indentFor = (nesting: number): string => "  ".repeat(nesting);

function recap(failure: TestResult): string {
  const file = failure.file?.replace(`${process.cwd()}/`, "");
  return `${file ? `test at ${file}:${failure.line}:${failure.column}\n` : ""}${summarize(failure)}`;
}

export function createReporter(): Reporter {
  const failures: TestResult[] = [];
  /** The tests that have started and not ended. One gets a heading when a child of its starts. */
  const open: { name: string; hasHeading: boolean }[] = [];

  function format({ type, data }: TestEvent): string {
    switch (type) {
      case "test:start": {
        const parent = open.at(-1);
        open.push({ name: data.name, hasHeading: false });
        if (!parent || parent.hasHeading) return "";
        parent.hasHeading = true;
        return `${indentFor(data.nesting - 1)}▶ ${parent.name}\n`;
      }
      case "test:pass":
      case "test:fail":
        if (data.details.error && data.details.error.failureType !== "subtestsFailed") failures.push(data);
        return `${summarize(data, indentFor(data.nesting), open.pop()?.hasHeading)}\n`;
      case "test:diagnostic":
        return `${paint("blue", `${indentFor(data.nesting)}ℹ ${data.message}`)}\n`;
      case "test:stdout":
      case "test:stderr":
        return data.message;
      default:
        return "";
    }
  }

  const end = (): string =>
    failures.length > 0 ? `\n${paint("red", "✖ failing tests:")}\n\n${failures.map(recap).join("\n")}` : "";

  return { format, end };
}
