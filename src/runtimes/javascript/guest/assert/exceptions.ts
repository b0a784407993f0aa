import { invalidArgType, invalidArgValue, nodeError } from "../core/errors.ts";
import { loadLazy } from "../core/lazy.ts";
import { type AnyFunction, validateFunction } from "../core/validate.ts";
import { inspect } from "../inspect/inspect.ts";
import { isDeepStrictEqual } from "../util/deep-equal.ts";
import { isError, types } from "../util/types.ts";
import { AssertionError, raise } from "./assertion-error.ts";

type Fields = Record<string, unknown>;

/** What was thrown, in a box since it may be `undefined`. */
type Outcome = { thrown: unknown } | undefined;

/** Its name shows in the difference between an error and the properties expected of it. */
class Comparison {}

const isObject = (value: unknown): value is Fields => typeof value === "object" && value !== null;
const isErrorClass = (value: object): boolean => Object.prototype.isPrototypeOf.call(Error, value);

export const describeMismatch = (pattern: RegExp, text: string): string =>
  `The input did not match the regular expression ${inspect(pattern)}. Input:\n\n${inspect(text)}\n`;

function propertyMismatch(actual: unknown, expected: Fields): string | undefined {
  if (!isObject(actual)) return loadLazy("assert/diff").describeDifference(actual, expected, "deepStrictEqual");
  const keys = Object.keys(expected).concat(expected instanceof Error ? ["name", "message"] : []);
  if (keys.length === 0) throw invalidArgValue("error", expected, "may not be an empty object");
  const matchesPattern = (key: string): boolean => {
    const [text, pattern] = [actual[key], expected[key]];
    return typeof text === "string" && types.isRegExp(pattern) && text.search(pattern) >= 0;
  };
  const matches = (key: string): boolean =>
    matchesPattern(key) || (key in actual && isDeepStrictEqual(actual[key], expected[key]));
  if (keys.every(matches)) return undefined;
  const [ours, theirs] = [new Comparison() as Fields, new Comparison() as Fields];
  for (const key of keys) {
    if (key in actual) ours[key] = actual[key];
    theirs[key] = matchesPattern(key) ? actual[key] : expected[key];
  }
  return loadLazy("assert/diff").describeDifference(ours, theirs, "deepStrictEqual");
}

function classMismatch(actual: unknown, { name }: AnyFunction): string {
  const start = `The error is expected to be an instance of "${name}". Received`;
  if (!isError(actual)) return `${start} "${inspect(actual, { depth: -1 })}"`;
  const received = actual.constructor?.name || actual.name;
  const what = received === name ? "an error with identical name but a different prototype." : `"${received}"`;
  return `${start} ${what}${actual.message ? `\n\nError message:\n\n${actual.message}` : ""}`;
}

/** Says how a thrown value falls short of a pattern, an object, a class or a validating function. */
function mismatch(actual: unknown, expected: unknown): string | undefined {
  if (types.isRegExp(expected)) {
    return String(actual).search(expected) < 0 ? describeMismatch(expected, String(actual)) : undefined;
  }
  if (typeof expected !== "function") return propertyMismatch(actual, expected as Fields);
  if (expected.prototype !== undefined && actual instanceof expected) return undefined;
  if (isErrorClass(expected)) return classMismatch(actual, expected as AnyFunction);
  const verdict: unknown = expected.call({}, actual);
  if (verdict === true) return undefined;
  const subject = `The ${expected.name ? `"${expected.name}" ` : ""}validation function`;
  const caught = isError(actual) ? `\n\nCaught error:\n\n${actual}` : "";
  return `${subject} is expected to return "true". Received ${inspect(verdict)}${caught}`;
}

function refuseAmbiguous(outcome: Outcome, message: string): void {
  const thrown = outcome?.thrown;
  if ((isObject(thrown) ? thrown.message : thrown) !== message) return;
  const detail = `The error ${isObject(thrown) ? "message " : ""}"${message}" is identical to the message.`;
  throw nodeError(TypeError, "ERR_AMBIGUOUS_ARGUMENT", `The "error/message" argument is ambiguous. ${detail}`);
}

function expectFailure(operator: string, outcome: Outcome, args: unknown[]): void {
  let [expected, message] = args;
  if (typeof expected === "string" && args.length === 1) {
    refuseAmbiguous(outcome, expected);
    [expected, message] = [undefined, expected];
  } else if (expected !== undefined && typeof expected !== "object" && typeof expected !== "function") {
    throw invalidArgType("error", "of type function or an instance of Error, RegExp, or Object", expected);
  }
  if (!outcome) {
    const name = (expected as Fields | undefined)?.name;
    const details = `${name ? ` (${name})` : ""}${message ? `: ${message}` : "."}`;
    const noun = operator === "rejects" ? "rejection" : "exception";
    throw new AssertionError({ expected, operator, message: `Missing expected ${noun}${details}` });
  }
  const problem = expected ? mismatch(outcome.thrown, expected) : undefined;
  if (problem)
    raise({ actual: outcome.thrown, expected, operator, message: message || undefined }, (): string => problem);
}

function isForbidden(actual: unknown, filter: unknown): boolean {
  if (types.isRegExp(filter)) return String(actual).search(filter) >= 0;
  if (typeof filter !== "function")
    throw invalidArgType("expected", "of type function or an instance of RegExp", filter);
  if (filter.prototype !== undefined && actual instanceof filter) return true;
  return !isErrorClass(filter) && filter.call({}, actual) === true;
}

function expectSuccess(operator: string, outcome: Outcome, args: unknown[]): void {
  if (!outcome) return;
  const [expected, note] = typeof args[0] === "string" ? [undefined, args[0]] : args;
  const actual = outcome.thrown;
  if (expected && !isForbidden(actual, expected)) throw actual;
  const noun = operator === "doesNotReject" ? "rejection" : "exception";
  const message = `Got unwanted ${noun}${note ? `: ${note}` : "."}\nActual message: "${(actual as Error)?.message}"`;
  throw new AssertionError({ actual, expected, operator, message });
}

function attempt(action: unknown): Outcome {
  validateFunction(action, "fn");
  try {
    action();
    return undefined;
  } catch (thrown) {
    return { thrown };
  }
}

const isPromiseLike = (value: unknown): boolean =>
  isObject(value) && typeof value.then === "function" && typeof value.catch === "function";

async function attemptAsync(action: unknown): Promise<Outcome> {
  const promise: unknown = typeof action === "function" ? action() : action;
  if (!isPromiseLike(promise)) {
    if (typeof action !== "function")
      throw invalidArgType("promiseFn", "of type function or an instance of Promise", action);
    const got = invalidArgType("", "", promise).message.split("Received ")[1];
    const message = `Expected instance of Promise to be returned from the "promiseFn" function but got ${got}.`;
    throw nodeError(TypeError, "ERR_INVALID_RETURN_VALUE", message);
  }
  try {
    await promise;
    return undefined;
  } catch (thrown) {
    return { thrown };
  }
}

export const exceptionAssertions = {
  throws: (action: unknown, ...args: unknown[]): void => expectFailure("throws", attempt(action), args),
  rejects: async (action: unknown, ...args: unknown[]): Promise<void> =>
    expectFailure("rejects", await attemptAsync(action), args),
  doesNotThrow: (action: unknown, ...args: unknown[]): void => expectSuccess("doesNotThrow", attempt(action), args),
  doesNotReject: async (action: unknown, ...args: unknown[]): Promise<void> =>
    expectSuccess("doesNotReject", await attemptAsync(action), args),
  ifError(value: unknown): void {
    if (value === null || value === undefined) return;
    const hasMessage = isObject(value) && typeof value.message === "string";
    const message = `ifError got unwanted exception: ${hasMessage ? value.message || value.constructor?.name : inspect(value)}`;
    throw new AssertionError({ actual: value, expected: null, operator: "ifError", message });
  },
};
