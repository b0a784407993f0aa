import { invalidArgType } from "../core/errors.ts";
import { nextTick } from "../core/event-loop.ts";

type Warning = Error & { code?: string; detail?: string };
interface WarningOptions {
  readonly type?: string;
  readonly code?: string;
  readonly detail?: string;
}

export function emitWarning(given: unknown, typeOrOptions?: unknown, code?: unknown): void {
  if (typeof given !== "string" && !(given instanceof Error)) {
    throw invalidArgType("warning", "of type string or an instance of Error", given);
  }
  const text = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
  const options: WarningOptions =
    typeof typeOrOptions === "object" && typeOrOptions
      ? typeOrOptions
      : { type: text(typeOrOptions), code: text(code) };
  const warning: Warning = typeof given === "string" ? new Error(given) : given;
  if (typeof given === "string") {
    warning.name = options.type ?? "Warning";
    if (options.code !== undefined) warning.code = options.code;
    if (options.detail !== undefined) warning.detail = options.detail;
  }
  if (warning.name === "DeprecationWarning" && process.noDeprecation) return;
  nextTick(() => {
    if (warning.name === "DeprecationWarning" && process.throwDeprecation) throw warning;
    process.emit("warning", warning);
  });
}

export function printWarning({ name, message, code, detail }: Warning): void {
  process.stderr.write(
    `(node:${process.pid}) ${code ? `[${code}] ` : ""}${name}: ${message}\n${detail ? `${detail}\n` : ""}`,
  );
}
