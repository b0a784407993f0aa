import type { Reporter, TestEvent, TestResult } from "../events.ts";
import { paint, summarize } from "../summary.ts";

export function createReporter(): Reporter {
  const failures: TestResult[] = [];
  let count = 0;
  return {
    format({ type, data }: TestEvent): string {
      if (type !== "test:pass" && type !== "test:fail") return "";
      if (type === "test:fail") failures.push(data);
      const isRowFull = ++count % Math.max(process.stdout.columns ?? 20, 20) === 0;
      return (type === "test:fail" ? "X" : ".") + (isRowFull ? "\n" : "");
    },
    end(): string {
      const recaps = failures.map((failure: TestResult): string => summarize(failure)).join("");
      return recaps ? `\n\n${paint("red", "Failed tests:")}\n\n${recaps}` : "\n";
    },
  };
}
