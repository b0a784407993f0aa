import { SandboxError, type SandboxErrorCode } from "../../errors.ts";
import { ERRNOS, ErrnoError } from "../../fs/errno.ts";

const CODES: Readonly<Record<string, SandboxErrorCode>> = { ENOTDIR: "not_directory", EACCES: "permission_denied" };

/** Why a run or a cell cannot start in that folder. Any other error is thrown again. */
export function explainCwd(error: unknown, cwd: string): SandboxError {
  if (!(error instanceof ErrnoError)) throw error;
  return new SandboxError(CODES[error.code] ?? "file_not_found", `Cannot start in ${cwd}: ${ERRNOS[error.code][1]}.`, {
    hint: "Pass a folder that exists as cwd, or make it first with files.mkdir().",
  });
}
