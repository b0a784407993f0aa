import { AssertionError } from "../assert/assertion-error.ts";
import { exceptionAssertions } from "../assert/exceptions.ts";
import { checkTruthy, valueAssertions } from "../assert/values.ts";
import { defineLazyExports } from "../core/lazy.ts";

function ok(...args: unknown[]): void {
  checkTruthy(args);
}

function strict(...args: unknown[]): void {
  checkTruthy(args);
}

const members = { AssertionError, ok, ...valueAssertions, ...exceptionAssertions, strict };

Object.assign(strict, members, {
  equal: valueAssertions.strictEqual,
  notEqual: valueAssertions.notStrictEqual,
  deepEqual: valueAssertions.deepStrictEqual,
  notDeepEqual: valueAssertions.notDeepStrictEqual,
});

for (const form of [ok, strict]) defineLazyExports(form, "assert/call-tracker", ["CallTracker"]);

export default Object.assign(ok, members);
