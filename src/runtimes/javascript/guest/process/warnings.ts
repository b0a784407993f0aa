import { invalidArgType } from "../core/errors.ts";
import { nextTick } from "../core/event-loop.ts";
import { validateString } from "../core/validate.ts";
import { flags } from "./given-flags.ts";

type Warning = Error & { code?: string; detail?: string };

export const warningOutput = { write: (text: string): unknown => process.stderr.write(text) };

export function emitWarning(given: unknown, second?: unknown, third?: unknown): void {
  const hasOptions = typeof second === "object" && second !== null && !Array.isArray(second);
  // A function in either place is one to leave out of the trace.
  const [first, next] = typeof second === "function" ? [] : [second, typeof third === "function" ? undefined : third];
  const { type, code, detail } = (hasOptions ? second : { type: first, code: next }) as Record<string, unknown>;
  if (type !== undefined) validateString(type, "type");
  if (code !== undefined) validateString(code, "code");
  if (typeof given !== "string" && !(given instanceof Error)) {
    throw invalidArgType("warning", "of type string or an instance of Error", given);
  }
  const warning: Warning = typeof given === "string" ? new Error(given) : given;
  if (typeof given === "string") {
    warning.name = type || "Warning";
    if (code !== undefined) warning.code = code;
    if (typeof detail === "string") warning.detail = detail;
  }
  const isDeprecation = warning.name === "DeprecationWarning";
  if (isDeprecation && process.noDeprecation) return;
  const throws = isDeprecation && process.throwDeprecation;
  nextTick(() => {
    if (throws) throw warning;
    process.emit("warning", warning);
  });
}

export function printWarning(warning: Warning): void {
  if (!(warning instanceof Error)) return;
  const { name, message, code, detail } = warning;
  if (flags.get("disable-warning")?.some((muted) => muted === name || muted === code)) return;
  const traces =
    Reflect.get(process, "traceProcessWarnings") || (name === "DeprecationWarning" && process.traceDeprecation);
  const text = traces ? warning.stack : `${name}: ${message}`;
  warningOutput.write(`(node:${process.pid}) ${code ? `[${code}] ` : ""}${text}\n${detail ? `${detail}\n` : ""}`);
}

const warnedCodes = new Set<string>();

/** Once for each code. */
export function warnOfDeprecation(code: string, message: string): void {
  if (!warnedCodes.has(code)) process.emitWarning(message, "DeprecationWarning", code);
  warnedCodes.add(code);
}
