import { SandboxError } from "../../errors.ts";
import { quote } from "../../fs/explain.ts";
import type { FileToWrite } from "../../fs/operations.ts";
import { resolvePath } from "../../fs/paths.ts";
import { checkInteger, checkText, copyBytes, invalid } from "../options/arguments.ts";
import { WORKSPACE } from "../options/run-spec.ts";

export function checkFilled(name: string, value: unknown): string {
  if (typeof value !== "string" || value === "") throw invalid(name, "a string that is not empty", value);
  return value;
}

/** As given, for a link's target. */
export function checkRawPath(value: unknown, name: string): string {
  return checkText(name, checkFilled(name, value)).toWellFormed();
}

export function checkPath(value: unknown, name = "The path"): string {
  return resolvePath(WORKSPACE, checkRawPath(value, name));
}

export function checkFlag(name: string, value: unknown): boolean | undefined {
  if (value !== undefined && typeof value !== "boolean") throw invalid(name, "true or false", value);
  return value;
}

export function checkFile(given: unknown, data: unknown, mode?: unknown): FileToWrite {
  const path = checkPath(given);
  if ((given as string).endsWith("/")) {
    throw new SandboxError("is_directory", `Could not write ${quote(given as string)}: it names a folder.`, {
      hint: "Leave out the last slash, or use files.mkdir().",
    });
  }
  const bytes = copyBytes(data);
  if (!bytes) throw invalid(`The content of ${quote(path)}`, "a string or a Uint8Array", data);
  return { path, bytes, mode: mode === undefined ? undefined : checkInteger("mode", mode, 0, 0o7777) };
}
