import type { InspectOptions } from "node:util";
import { loadLazy } from "../core/lazy.ts";
import { validateObject } from "../core/validate.ts";
import { inspect } from "../inspect/inspect.ts";
import { CUSTOM_INSPECT } from "../inspect/options.ts";

export interface Failure {
  message?: unknown;
  actual?: unknown;
  expected?: unknown;
  operator?: string;
}

const hasStack = (value: unknown): value is Error => value instanceof Error && "stack" in value;

function shortened(value: unknown): unknown {
  if (typeof value !== "string") return value;
  const lines = value.split("\n", 11);
  if (lines.length > 10) return `${lines.slice(0, 10).join("\n")}\n...`;
  return value.length > 512 ? `${value.slice(0, 512)}...` : value;
}

function messageFor({ message, actual, expected, operator }: Failure): string {
  if (message !== undefined && message !== null) return String(message);
  const { describeFailure, withoutStack } = loadLazy("assert/diff");
  if (!hasStack(actual) || !hasStack(expected)) return describeFailure(actual, expected, `${operator}`);
  return describeFailure(withoutStack(actual), withoutStack(expected), `${operator}`);
}

export class AssertionError extends Error {
  declare generatedMessage: boolean;
  declare code: string;
  declare actual: unknown;
  declare expected: unknown;

  constructor(failure: Failure) {
    validateObject(failure, "options");
    super(messageFor(failure));
    const { message, actual, expected, operator } = failure;
    Object.assign(this, { generatedMessage: !message, code: "ERR_ASSERTION", actual, expected, operator });
    Object.defineProperty(this, "name", { value: "AssertionError", writable: true, configurable: true });
    this.stack = `${this.stack}`.replace(/^\w*Error/, "AssertionError [ERR_ASSERTION]");
  }

  override toString(): string {
    return `${this.name} [${this.code}]: ${this.message}`;
  }

  /** The message already shows the values in full. */
  [CUSTOM_INSPECT](_depth: number, options: InspectOptions): string {
    const { actual, expected } = this;
    Object.assign(this, { actual: shortened(actual), expected: shortened(expected) });
    try {
      return inspect(this, { ...options, customInspect: false, depth: 0 });
    } finally {
      Object.assign(this, { actual, expected });
    }
  }
}

/** Throws the caller's own error if it gave one, or else an AssertionError with its message or `fallback`. */
export function raise(failure: Failure, fallback?: () => string | undefined): never {
  if (failure.message instanceof Error) throw failure.message;
  const error = new AssertionError({ ...failure, message: failure.message ?? fallback?.() });
  error.generatedMessage = !failure.message;
  throw error;
}
