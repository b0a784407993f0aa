import { ERRNOS, type ErrnoCode } from "../../../../fs/errno.ts";
import type { FsService } from "../../services/fs.ts";
import type { NodeError } from "../core/errors.ts";
import { service } from "../core/host.ts";

export const host = service<FsService>("fs");

export type SystemError = NodeError & { errno: number; syscall: string; path?: string; dest?: string };

export function systemError(code: ErrnoCode, syscall: string, path?: string, dest?: string): SystemError {
  const [number, text] = ERRNOS[code];
  const subject = `${path === undefined ? "" : ` '${path}'`}${dest === undefined ? "" : ` -> '${dest}'`}`;
  const error: SystemError = Object.assign(new Error(`${code}: ${text}, ${syscall}${subject}`), {
    errno: -number,
    code,
    syscall,
  });
  if (path !== undefined) error.path = path;
  if (dest !== undefined) error.dest = dest;
  return error;
}

export const codeOf = (error: unknown): string | undefined => (error as NodeError | undefined)?.code;

/** Makes a call on the host, and words its errno as Node does. */
export function call<Result>(syscall: string, run: () => Result, path?: string, dest?: string): Result {
  try {
    return run();
  } catch (error) {
    const code = codeOf(error) ?? "";
    throw Object.hasOwn(ERRNOS, code) ? systemError(code as ErrnoCode, syscall, path, dest) : error;
  }
}
