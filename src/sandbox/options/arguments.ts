import { SandboxError } from "../../errors.ts";
import { quote } from "../../fs/explain.ts";

function describe(value: unknown): string {
  if (typeof value === "string") return quote(value);
  if (typeof value === "function") return "a function";
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? "an array" : "an object";
  return String(value);
}

export function invalid(name: string, expected: string, value: unknown): SandboxError {
  return new SandboxError("invalid_argument", `${name} must be ${expected}, not ${describe(value)}.`, {
    hint: `Pass ${expected}.`,
  });
}

export function unsupported(message: string, hint: string): SandboxError {
  return new SandboxError("unsupported", message, { hint });
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]";
}

/** Also true of one from another realm, such as a test runner's. */
export function isBytes(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && (value as Uint8Array)[Symbol.toStringTag] === "Uint8Array";
}

/** Text as UTF-8, or a copy of bytes, so that the caller may reuse its buffer. Nothing for any other value. */
export function copyBytes(input: unknown): Uint8Array | undefined {
  if (typeof input === "string") return new TextEncoder().encode(input);
  return isBytes(input) ? new Uint8Array(input) : undefined;
}

/** A misspelt limit must not pass for a limit, so an unknown option is an error. */
export function checkOptions<Options extends object>(
  owner: string,
  options: Options,
  known: readonly (keyof Options & string)[],
): Options {
  if (!isRecord(options)) throw invalid(`The options of ${owner}`, "an object", options);
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || (known as readonly string[]).includes(name)) continue;
    throw new SandboxError("invalid_argument", `${owner} has no option ${describe(name)}.`, {
      hint: `Its options are ${known.join(", ")}.`,
    });
  }
  return options;
}

export function checkInteger(name: string, value: unknown, least: number, most = Number.MAX_SAFE_INTEGER): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= least && value <= most) return value;
  throw invalid(
    name,
    `a whole number, at least ${least}${most < Number.MAX_SAFE_INTEGER ? ` and at most ${most}` : ""}`,
    value,
  );
}

export const checkPort = (port: unknown, name = "port"): number => checkInteger(name, port, 1, 65_535);

/** `Infinity` lifts a limit. */
export function checkLimit(name: string, value: unknown, least: number): number {
  return value === Number.POSITIVE_INFINITY ? value : checkInteger(name, value, least);
}

/** For text that a guest's C library would cut short at a NUL. */
export function checkText(name: string, value: unknown): string {
  if (typeof value === "string" && !value.includes("\0")) return value;
  throw invalid(name, "a string with no NUL in it", value);
}
