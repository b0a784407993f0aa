import { invalidArgType, invalidArgValue, type NodeError, nodeError, outOfRange } from "../core/errors.ts";

export function validateBoolean(value: unknown, name: string): asserts value is boolean {
  if (typeof value !== "boolean") throw invalidArgType(name, "of type boolean", value);
}

export function validateNumber(value: unknown, name: string, min?: number, max = Infinity): asserts value is number {
  if (typeof value !== "number") throw invalidArgType(name, "of type number", value);
  if (min !== undefined && !(value >= min)) throw outOfRange(name, `>= ${min}`, value);
  if (value > max) throw outOfRange(name, `>= ${min} && <= ${max}`, value);
}

export function validateArray(value: unknown, name: string): asserts value is unknown[] {
  if (!Array.isArray(value)) throw invalidArgType(name, "an instance of Array", value);
}

export function validateOneOf(value: unknown, name: string, choices: readonly unknown[]): void {
  if (choices.includes(value)) return;
  const list = choices.map((choice) => (typeof choice === "string" ? `'${choice}'` : String(choice)));
  throw invalidArgValue(name, value, `must be one of: ${list.join(", ")}`);
}

export function validateSignal(value: unknown, name: string): asserts value is AbortSignal | undefined {
  if (value !== undefined && (typeof value !== "object" || value === null || !("aborted" in value))) {
    throw invalidArgType(name, "an instance of AbortSignal", value);
  }
}

export function missingArgs(...names: string[]): NodeError {
  const list = names.map((name: string): string => `"${name}"`).join(" and ");
  return nodeError(TypeError, "ERR_MISSING_ARGS", `The ${list} argument${names[1] ? "s" : ""} must be specified`);
}

export const illegalConstructor = (): NodeError =>
  nodeError(TypeError, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");

/** An error from Node's native side: it has a `code`, which its stack does not show. */
export const codedError = (Kind: new (message: string) => Error, code: string, message: string): NodeError =>
  Object.assign(new Kind(message), { code });
