import { SandboxError } from "../../errors.ts";
import { isWithin } from "../paths.ts";

export const FORMAT_VERSION = 1;

/** An export starts with a pax global header whose comment is this text and the version. */
export const MARKER = "sandglass-export ";

export function isExported(path: string): boolean {
  return !isWithin("/tmp", path) && !isWithin("/dev", path);
}

export function corrupt(fault: string): SandboxError {
  return new SandboxError("corrupt", `The archive is damaged or is not a .tar or .tar.gz: ${fault}.`, {
    hint: "Check that the bytes arrived whole and were never treated as text, or export them again.",
  });
}

/** Returns a function to await between steps, which now and then lets the page draw and answer. */
export function pacer(): () => Promise<void> {
  let restedAt = performance.now();
  return async (): Promise<void> => {
    if (performance.now() - restedAt < 50) return;
    await new Promise((resume): unknown => setTimeout(resume));
    restedAt = performance.now();
  };
}
