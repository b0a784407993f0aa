import { SandboxError, type SandboxErrorCode } from "../errors.ts";
import { type ErrnoCode, ErrnoError } from "./errno.ts";

type Explanation = readonly [code: SandboxErrorCode, cause: string, hint: string];

const EXPLANATIONS: Partial<Record<ErrnoCode, Explanation>> = {
  ENOENT: [
    "file_not_found",
    "no such file or folder",
    "Check the path with files.list(). Relative paths start at /workspace.",
  ],
  EEXIST: ["file_exists", "something is already there", "Remove it first, or choose another path."],
  EISDIR: ["is_directory", "it is a folder", "Give the path of a file."],
  ENOTDIR: ["not_directory", "a part of the path is not a folder", "Check each part with files.stat()."],
  ENOTEMPTY: ["not_empty", "the folder is not empty", "Remove it with files.remove(path, { recursive: true })."],
  EACCES: ["permission_denied", "/dev cannot be changed", "Use a path outside /dev."],
  EBUSY: ["permission_denied", "/, /workspace, /tmp and /dev always exist", "Move or remove their contents instead."],
  ENOSPC: ["quota", "the sandbox's disk is full", "Remove files, or raise diskBytes or maxFiles."],
  EMLINK: ["quota", "the file has too many hard links", "Use copies or symbolic links."],
  ELOOP: ["invalid_argument", "its symbolic links form a loop", "Remove one of the links."],
  ENAMETOOLONG: ["invalid_argument", "the path is too long", "A name may have 255 bytes, and a whole path 4095."],
};

export function quote(path: string): string {
  return JSON.stringify(path.length > 200 ? `${path.slice(0, 200)}…` : path);
}

/** Runs a call for the public API, turning an errno into a `SandboxError`. `action` completes "Could not …". */
export function explained<Result>(action: string, call: () => Result): Result {
  try {
    return call();
  } catch (error) {
    if (!(error instanceof ErrnoError)) throw error;
    const [code, cause, hint] = EXPLANATIONS[error.code] ?? ["invalid_argument", error.message, "Check the paths."];
    throw new SandboxError(code, `Could not ${action}: ${cause}.`, { hint });
  }
}
