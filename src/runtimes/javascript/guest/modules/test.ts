import { notProvided } from "../core/errors.ts";
import { defineLazy } from "../core/lazy.ts";
import type { AnyFunction } from "../core/validate.ts";
import { addHook, createMockTracker, declare } from "../test-runner/context.ts";
import type { HookKind, TestOptions } from "../test-runner/definition.ts";
import { getHarness } from "../test-runner/harness.ts";
import { scopes, type Test } from "../test-runner/test.ts";
import { callerPosition } from "../util/call-site.ts";

const isUnfinished = (test: Test): boolean => test.state !== "done";
const currentParent = (): Test => scopes.current ?? scopes.around(callerPosition(), isUnfinished) ?? getHarness().root;

function declarer(kind: "test" | "suite"): AnyFunction {
  const variant =
    (forced?: TestOptions): AnyFunction =>
    (...args: unknown[]): Promise<void> => {
      const parent = currentParent();
      const ended = declare(parent, kind, args, forced);
      // A suite's tests start only after its function has returned, so awaiting one there must not wait for it.
      return parent.definition.kind === "suite" ? Promise.resolve() : ended;
    };
  return Object.assign(variant(), {
    skip: variant({ skip: true }),
    todo: variant({ todo: true }),
    only: variant({ only: true }),
  });
}

function hook(kind: HookKind): (body: unknown, options?: TestOptions) => void {
  return (body: unknown, options?: TestOptions): void => addHook(currentParent(), kind, body, options);
}

const test = declarer("test");
const suite = declarer("suite");

Object.assign(test, {
  after: hook("after"),
  afterEach: hook("afterEach"),
  before: hook("before"),
  beforeEach: hook("beforeEach"),
  describe: suite,
  it: test,
  run(): never {
    throw notProvided("The run function of node:test");
  },
  suite,
  test,
});
defineLazy(test, "mock", createMockTracker, true);

export default test;
