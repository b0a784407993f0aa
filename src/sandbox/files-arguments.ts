import { SandboxError } from "../errors.ts";
import { quote } from "../fs/explain.ts";
import type { FileToWrite } from "../fs/operations.ts";
import { resolvePath } from "../fs/paths.ts";

const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

export function invalid(name: string, expected: string, value: unknown): SandboxError {
  const isPlain = value === null || (typeof value !== "object" && typeof value !== "function");
  const received = typeof value === "string" ? quote(value) : isPlain ? String(value) : tagOf(value);
  return new SandboxError("invalid_argument", `${name} must be ${expected}; received ${received}.`, {
    hint: `Pass ${expected}.`,
  });
}

export function checkText(value: unknown, name: string): string {
  if (typeof value !== "string" || value === "") throw invalid(name, "a string that is not empty", value);
  return value;
}

/** As given, for a link's target. */
export function checkRawPath(value: unknown, name: string): string {
  const path = checkText(value, name);
  if (path.includes("\0")) throw invalid(name, "a path without NUL characters", path);
  return path.toWellFormed();
}

export function checkPath(value: unknown, name = "The path"): string {
  return resolvePath("/workspace", checkRawPath(value, name));
}

export function checkFlag(value: unknown, name: string): boolean | undefined {
  if (value !== undefined && typeof value !== "boolean") throw invalid(name, "true or false", value);
  return value;
}

export function checkInteger(value: unknown, name: string, min: number, max: number): number | undefined {
  if (value === undefined) return undefined;
  if (typeof value === "number" && Number.isInteger(value) && value >= min && value <= max) return value;
  throw invalid(name, `an integer from ${min} to ${max}`, value);
}

export function checkRecord(value: unknown, name: string): Record<string, unknown> {
  if (tagOf(value) !== "Object") throw invalid(name, "a plain object", value);
  return value as Record<string, unknown>;
}

export function checkOptions<Name extends string>(value: unknown, names: Name[]): Partial<Record<Name, unknown>> {
  const options = value === undefined ? {} : checkRecord(value, "The options");
  for (const key of Object.keys(options)) {
    if (!names.includes(key as Name)) throw invalid("An option", `one of ${names.join(", ")}`, key);
  }
  return options as Partial<Record<Name, unknown>>;
}

export function checkFile(given: unknown, data: unknown, mode?: unknown): FileToWrite {
  const path = checkPath(given);
  if ((given as string).endsWith("/")) {
    throw new SandboxError("is_directory", `Could not write ${quote(given as string)}: it names a folder.`, {
      hint: "Leave out the last slash, or use files.mkdir().",
    });
  }
  // By tag, so that bytes from another frame pass.
  if (typeof data !== "string" && !(ArrayBuffer.isView(data) && tagOf(data) === "Uint8Array")) {
    throw invalid(`The content of ${quote(path)}`, "a string or a Uint8Array", data);
  }
  const bytes = typeof data === "string" ? new TextEncoder().encode(data) : new Uint8Array(data as Uint8Array);
  return { path, bytes, mode: checkInteger(mode, "mode", 0, 0o7777) };
}
