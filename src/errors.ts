import type { RunResult } from "./sandbox/api/types.ts";

export type SandboxErrorCode =
  | "invalid_argument"
  | "unsupported"
  | "unavailable"
  | "closed"
  | "locked"
  | "quota"
  | "corrupt"
  | "not_found"
  | "port_not_ready"
  | "edit_not_found"
  | "edit_not_unique"
  | "file_not_found"
  | "file_exists"
  | "is_directory"
  | "not_directory"
  | "not_empty"
  | "permission_denied";

/** The only thing thrown: a caller's mistake or a fault of the host. Whatever a guest does ends as a result. */
export class SandboxError extends Error {
  override readonly name: string = "SandboxError";
  readonly code: SandboxErrorCode;
  /** What to do next. */
  readonly hint: string;
  /** Set if a run ended as it should, and only saving its files failed. */
  declare readonly result?: RunResult;

  constructor(code: SandboxErrorCode, message: string, options: { hint: string; cause?: unknown; result?: RunResult }) {
    super(message, "cause" in options ? { cause: options.cause } : undefined);
    this.code = code;
    this.hint = options.hint;
    if (options.result) this.result = options.result;
  }
}
