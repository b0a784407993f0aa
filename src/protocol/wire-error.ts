import { SandboxError } from "../errors.ts";
import type { WireError } from "./messages.ts";

/** Structured cloning keeps neither an error's class nor its `code`. */
export function toWire(error: unknown): WireError {
  if (error instanceof SandboxError) return { code: error.code, message: error.message, hint: error.hint };
  return {
    code: "unavailable",
    message: `The sandbox's worker failed: ${String(error)}`,
    hint: "Try again. If it happens each time, it is a bug in Sandglass.",
  };
}

export function fromWire({ code, message, hint }: WireError): SandboxError {
  return new SandboxError(code, String(message), { hint: String(hint) });
}
