import { AssertionError } from "../assert/assertion-error.ts";
import { exceptionAssertions } from "../assert/exceptions.ts";
import { checkTruthy, valueAssertions } from "../assert/values.ts";
import { notProvided } from "../core/errors.ts";

function ok(...args: unknown[]): void {
  checkTruthy(args);
}

function strict(...args: unknown[]): void {
  checkTruthy(args);
}

function CallTracker(): never {
  throw notProvided("assert.CallTracker");
}

const members = { AssertionError, ok, ...valueAssertions, ...exceptionAssertions, CallTracker, strict };

Object.assign(strict, members, {
  equal: valueAssertions.strictEqual,
  notEqual: valueAssertions.notStrictEqual,
  deepEqual: valueAssertions.deepStrictEqual,
  notDeepEqual: valueAssertions.notDeepStrictEqual,
});

export default Object.assign(ok, members);
