// Stands in for readable-stream's errors, which print differently from Node's; see scripts/build/guest-aliases.ts.
import { AbortError as Aborted, invalidArgType, invalidArgValue, nodeError, outOfRange } from "../core/errors.ts";
import { inspect } from "../inspect/inspect.ts";
import { illegalConstructor, missingArgs } from "../util/validate.ts";

type Factory = (...args: never[]) => Error;

const either = (names: string[]): string =>
  names.length > 2 ? `${names.slice(0, -1).join(", ")}, or ${names.at(-1)}` : names.join(" or ");

function describeExpected(expected: string | string[]): string {
  const names = [expected].flat();
  const isType = (name: string): boolean => /^(?:[a-z]+|Function|Object)$/.test(name);
  const typeNames = names.filter(isType).map((name: string): string => name.toLowerCase());
  const classNames = names.filter((name: string): boolean => !isType(name));
  const parts = [
    typeNames.length > 0 && `${typeNames.length > 1 ? "one " : ""}of type ${either(typeNames)}`,
    classNames.length > 0 && `an instance of ${either(classNames)}`,
  ];
  return parts.filter(Boolean).join(" or ");
}

const factories: Record<string, Factory> = {
  ERR_ILLEGAL_CONSTRUCTOR: illegalConstructor,
  ERR_INVALID_ARG_VALUE: invalidArgValue,
  ERR_MISSING_ARGS: missingArgs,
  ERR_OUT_OF_RANGE: outOfRange,
  ERR_INVALID_ARG_TYPE(name: string, expected: string | string[], value: unknown): Error {
    const isChunk = name === "chunk" && expected.includes("Uint8Array");
    const accepted = isChunk ? ["string", "Buffer", "TypedArray", "DataView"] : expected;
    return invalidArgType(name, describeExpected(accepted), value);
  },
  ERR_INVALID_RETURN_VALUE(expected: string, name: string, value: unknown): Error {
    const got = value?.constructor?.name ? `instance of ${value.constructor.name}` : `type ${typeof value}`;
    const message = `Expected ${expected} to be returned from the "${name}" function but got ${got}.`;
    return nodeError(TypeError, "ERR_INVALID_RETURN_VALUE", message);
  },
};

const MESSAGES = {
  ERR_METHOD_NOT_IMPLEMENTED: "The %s method is not implemented",
  ERR_MULTIPLE_CALLBACK: "Callback called multiple times",
  ERR_STREAM_ALREADY_FINISHED: "Cannot call %s after a stream was finished",
  ERR_STREAM_CANNOT_PIPE: "Cannot pipe, not readable",
  ERR_STREAM_DESTROYED: "Cannot call %s after a stream was destroyed",
  ERR_STREAM_NULL_VALUES: "May not write null values to stream",
  ERR_STREAM_PREMATURE_CLOSE: "Premature close",
  ERR_STREAM_PUSH_AFTER_EOF: "stream.push() after EOF",
  ERR_STREAM_UNSHIFT_AFTER_END_EVENT: "stream.unshift() after end event",
  ERR_STREAM_WRITE_AFTER_END: "write after end",
  ERR_UNKNOWN_ENCODING: "Unknown encoding: %s",
};
for (const [code, message] of Object.entries(MESSAGES)) {
  const Kind = /NULL_VALUES|ENCODING/.test(code) ? TypeError : Error;
  factories[code] = (detail: string): Error =>
    nodeError(Kind, code, message.replace("%s", typeof detail === "object" ? inspect(detail) : detail));
}

function constructible(factory: Factory): Factory {
  function create(...args: never[]): Error {
    return factory(...args);
  }
  return create;
}

export const codes: Record<string, Factory> = {};
for (const [code, factory] of Object.entries(factories)) codes[code] = constructible(factory);

export const AbortError = constructible(
  (_message: string, options?: ErrorOptions): Error => new Aborted(options?.cause),
);

export const hideStackFrames = <Fn>(fn: Fn): Fn => fn;

export function aggregateTwoErrors(inner?: Error, outer?: AggregateError & { code?: string }): Error | undefined {
  if (!inner || !outer || inner === outer) return inner || outer;
  if (!Array.isArray(outer.errors)) {
    return Object.assign(new AggregateError([outer, inner], outer.message), { code: outer.code });
  }
  outer.errors.push(inner);
  return outer;
}
