import { page, tellEmbedder } from "./link.ts";
import type { PreviewMessage } from "./message.ts";

const LEVELS = ["log", "info", "debug", "warn", "error"] as const;
const MAX_DEPTH = 5;
/** For one message. A framework's objects lead to the whole app. */
const MAX_VALUES = 2000;
const LONGEST_TEXT = 100_000;

/** As JSON has it, with a description in place of each thing that JSON lacks. */
function plain(value: unknown, above: readonly unknown[], budget: { left: number }): unknown {
  if (typeof value === "string") return value.length > LONGEST_TEXT ? `${value.slice(0, LONGEST_TEXT)}…` : value;
  if (value === null || typeof value === "boolean" || Number.isFinite(value)) return value;
  if (typeof value === "function") return `[Function ${value.name}]`;
  if (typeof value !== "object" || value instanceof Error || value instanceof RegExp) return String(value);
  if (value instanceof Date) return value.toJSON();
  if (value instanceof Node) return `<${value.nodeName.toLowerCase()}>`;
  if (above.includes(value)) return "[Circular]";
  if (above.length === MAX_DEPTH || budget.left <= 0) return "[…]";
  const isList = Array.isArray(value) || value instanceof Map || value instanceof Set;
  const entries = Object.entries(isList ? [...value] : value).slice(0, budget.left);
  budget.left -= entries.length;
  const copies = entries.map(([key, item]) => [key, plain(item, [...above, value], budget)]);
  return isList ? copies.map(([, item]) => item) : Object.fromEntries(copies);
}

function textOf(args: readonly unknown[]): string {
  const show = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  const [first, ...rest] = args;
  if (typeof first !== "string" || rest.length === 0) return args.map(show).join(" ");
  const filled = first.replace(/%[sdifoOc%]/g, (format) => {
    if (format === "%%" || rest.length === 0) return format === "%%" ? "%" : format;
    const value = show(rest.shift());
    return format === "%c" ? "" : value;
  });
  return [filled, ...rest.map(show)].join(" ");
}

function report(type: PreviewMessage["type"], values: readonly unknown[], stack: string): void {
  const budget = { left: MAX_VALUES };
  const args = values.map((value) => {
    try {
      return plain(value, [], budget);
    } catch {
      // A getter or a proxy threw, and logging must not.
      return "[unreadable]";
    }
  });
  const thrown = values.find((value) => value instanceof Error)?.stack;
  const message: PreviewMessage = { type, text: textOf(args), args, stack: thrown ?? stack, url: page.url.href };
  tellEmbedder({ report: JSON.stringify(message) });
}

/** Sends the embedder the page's console, and the errors that nothing catches. */
export function reportToEmbedder(): void {
  // Less the heading that V8 adds, and the frames of this function and its caller.
  const caller = (): string => (new Error().stack ?? "").replace(/^(Error\n)?.*\n.*\n?/, "");
  for (const level of LEVELS) {
    const original = console[level];
    console[level] = (...values: unknown[]): void => {
      report(level, values, caller());
      original(...values);
    };
  }
  const { assert } = console;
  console.assert = (holds?: boolean, ...values: unknown[]): void => {
    if (!holds) report("error", ["Assertion failed", ...values], caller());
    assert(holds, ...values);
  };
  addEventListener("error", ({ error, message, filename, lineno, colno }) =>
    report("exception", [error ?? message], `    at ${filename}:${lineno}:${colno}`),
  );
  addEventListener("unhandledrejection", ({ reason }) => report("rejection", [reason], ""));
}
