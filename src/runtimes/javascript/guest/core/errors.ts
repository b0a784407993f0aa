import { loadBuiltin } from "./lazy.ts";

export type NodeError = Error & { code: string };

export function toStringWithCode(this: NodeError): string {
  return `${this.name} [${this.code}]: ${this.message}`;
}

/** An error as Node makes them: `code` is a property, and shows in the first line of the stack. */
export function nodeError(Kind: new (message: string) => Error, code: string, message: string): NodeError {
  const error = new Kind(message);
  Object.defineProperty(error, "toString", { value: toStringWithCode, writable: true, configurable: true });
  return Object.assign(error, { code });
}

/** For a part of Node that this sandbox does not have. */
export function notProvided(what: string): NodeError {
  return nodeError(Error, "ERR_NOT_PROVIDED", `${what} is not available in this sandbox`);
}

/** Stands in for a function that this sandbox does not have. */
export const missing = (what: string) => (): never => {
  throw notProvided(what);
};

function inspect(value: unknown, depth = 2): string {
  return loadBuiltin<typeof import("node:util")>("util").inspect(value, { depth });
}

function describeReceived(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value === "object") {
    return value.constructor?.name ? `an instance of ${value.constructor.name}` : inspect(value, -1);
  }
  const shown = typeof value === "string" && value.length > 28 ? `${value.slice(0, 25)}...` : value;
  return `type ${typeof value} (${inspect(shown)})`;
}

const roleOf = (name: string): string => (name.includes(".") ? "property" : "argument");

/** `expected` completes "must be …", as in "of type string" or "an instance of Buffer". */
export function invalidArgType(name: string, expected: string, value: unknown): NodeError {
  const subject = name.endsWith(" argument") ? name : `"${name}" ${roleOf(name)}`;
  const message = `The ${subject} must be ${expected}. Received ${describeReceived(value)}`;
  return nodeError(TypeError, "ERR_INVALID_ARG_TYPE", message);
}

export function invalidArgValue(name: string, value: unknown, reason = "is invalid"): NodeError {
  const message = `The ${roleOf(name)} '${name}' ${reason}. Received ${inspect(value)}`;
  return nodeError(TypeError, "ERR_INVALID_ARG_VALUE", message);
}

/** `range` completes "It must be …", as in ">= 0" or "an integer". */
export function outOfRange(name: string, range: string, value: unknown): NodeError {
  const isLarge = (Number.isInteger(value) || typeof value === "bigint") && Math.abs(Number(value)) > 2 ** 32;
  const shown = isLarge ? inspect(value).replace(/\B(?=(\d{3})+n?$)/g, "_") : inspect(value);
  const message = `The value of "${name}" is out of range. It must be ${range}. Received ${shown}`;
  return nodeError(RangeError, "ERR_OUT_OF_RANGE", message);
}

export class AbortError extends Error {
  readonly code: string = "ABORT_ERR";
  override name = "AbortError";

  constructor(cause?: unknown) {
    super("The operation was aborted", cause === undefined ? undefined : { cause });
  }
}
