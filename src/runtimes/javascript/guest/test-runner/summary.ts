import type { TestResult } from "./events.ts";
import { failureText } from "./failure-text.ts";

const COLORS = { red: 31, green: 32, blue: 34, gray: 90 };

const hasColors = (): boolean => process.stdout.isTTY && (process.stdout.getColorDepth?.() ?? 8) > 2;

export const paint = (color: keyof typeof COLORS, text: string): string =>
  hasColors() ? `\x1b[${COLORS[color]}m${text}\x1b[39m` : text;

/** A test's line as people read it, followed by its error. */
export function summarize({ name, skip, todo, details }: TestResult, indent = "", hasChildren = false): string {
  const { error, duration_ms } = details;
  const reason = skip ?? todo;
  const directive = reason ? ` # ${reason === true ? (skip ? "SKIP" : "TODO") : reason}` : "";
  const title = `${name}${duration_ms ? ` ${paint("gray", `(${duration_ms}ms)`)}` : ""}${directive}`;
  const line =
    indent + (skip ? paint("gray", `﹣ ${title}`) : error ? paint("red", `✖ ${title}`) : paint("green", `✔ ${title}`));
  if (!error || (hasChildren && error.failureType === "subtestsFailed")) return line;
  const text = `\n${failureText(error, hasColors())}`.replaceAll("\n", `\n${indent}  `);
  return `${line}${hasChildren ? "\n" : ""}${text}\n`;
}
