import { SandboxError, type SandboxErrorCode } from "../errors.ts";

export type HostEntry = { readonly name: string } & (
  | { readonly kind: "directory"; open(): HostFolder }
  | { readonly kind: "file"; readonly size: number; readonly mode: number; read(): Promise<Uint8Array> }
  | { readonly kind: "symlink"; readonly target: string }
  | { readonly kind: "special" }
);

/** A folder outside the sandbox. No call follows a link that it finds there: writing replaces the link. */
export interface HostFolder {
  list(): Promise<HostEntry[]>;
  makeFolder(name: string): Promise<HostFolder>;
  writeFile(name: string, bytes: Uint8Array<ArrayBuffer>, mode: number): Promise<void>;
  /** Left out where links cannot be made. */
  link?(name: string, target: string): Promise<void>;
}

/** By Node's code, or a browser's name for the error. */
const CODES: Readonly<Record<string, SandboxErrorCode>> = {
  ENOENT: "file_not_found",
  NotFoundError: "file_not_found",
  ENOTDIR: "not_directory",
  EEXIST: "file_exists",
  TypeMismatchError: "file_exists",
  EISDIR: "is_directory",
  EACCES: "permission_denied",
  EPERM: "permission_denied",
  EROFS: "permission_denied",
  NotAllowedError: "permission_denied",
  ENOSPC: "quota",
  QuotaExceededError: "quota",
  TypeError: "invalid_argument",
};

export function explainHostError(action: string, error: unknown): SandboxError {
  if (error instanceof SandboxError) return error;
  const { name, message, code } = error as Error & { code?: unknown };
  return new SandboxError(CODES[String(code)] ?? CODES[name] ?? "unavailable", `Could not ${action}: ${message}`, {
    hint: "Check the folder outside the sandbox.",
    cause: error,
  });
}
