import { SandboxError } from "../../errors.ts";
import type { FileSystemOptions } from "../file-system.ts";
import { isWithin } from "../paths.ts";
import { FIRST_FREE_INO } from "../tree.ts";

export const FORMAT_VERSION = 1;

/** An export starts with a pax global header whose comment is this text and the version. */
export const MARKER = "sandglass-export ";

export function isExported(path: string): boolean {
  return !isWithin("/tmp", path) && !isWithin("/dev", path);
}

export function corrupt(fault: string): SandboxError {
  return new SandboxError("corrupt", `The archive is damaged or is not a .tar, .tar.gz or .zip: ${fault}.`, {
    hint: "Check that the bytes arrived whole and were never treated as text, or export them again.",
  });
}

/** Counts what the headers declare, so that an archive past a limit is refused before its bodies are inflated. */
export class Allowance {
  bytes = 0;
  entries = 0;
  readonly #limits: FileSystemOptions;

  constructor(limits: FileSystemOptions) {
    this.#limits = limits;
  }

  admit(size: number): void {
    const { diskBytes, maxFiles } = this.#limits;
    this.bytes += size;
    this.entries++;
    const refuse = (what: string, option: string): SandboxError =>
      new SandboxError("quota", `The archive holds more than ${what}.`, { hint: `Raise ${option}.` });
    if (this.bytes > diskBytes) throw refuse(`${diskBytes} bytes`, "diskBytes");
    if (this.entries > maxFiles + FIRST_FREE_INO) throw refuse(`${maxFiles} files`, "maxFiles");
  }
}
