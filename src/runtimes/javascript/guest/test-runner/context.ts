import { nodeError } from "../core/errors.ts";
import { loadBuiltin, loadLazy } from "../core/lazy.ts";
import { type AnyFunction, validateFunction, validateInteger } from "../core/validate.ts";
import { callerPosition } from "../util/call-site.ts";
import type { HookKind, TestOptions } from "./definition.ts";
import { runsOnly } from "./settings.ts";
import { ONLY_NEEDS_FLAG, Test } from "./test.ts";

export function createMockTracker(): { reset(): void } {
  return new (loadLazy("test-runner/mock").MockTracker)();
}

export function addHook(test: Test, kind: HookKind, body: unknown, options: TestOptions = {}): void {
  validateFunction(body, "fn");
  test.addHook(kind, { body, options });
}

/** Adds a test or suite from `name, options, fn`, any of which may be left out. */
export function declare(parent: Test, kind: "test" | "suite", args: unknown[], forced?: TestOptions): Promise<void> {
  const body = args.find((arg: unknown): boolean => typeof arg === "function") as AnyFunction | undefined;
  const given = args.find((arg: unknown): boolean => typeof arg === "object" && arg !== null) as
    | TestOptions
    | undefined;
  const name = (typeof args[0] === "string" && args[0]) || body?.name || "<anonymous>";
  const isLate = parent.state === "done";
  const owner = isLate ? parent.root : parent;
  const test = new Test({ kind, name, body, options: { ...given, ...forced }, position: callerPosition() }, owner);
  test.context = kind === "suite" ? new SuiteContext(test) : new TestContext(test);
  if (isLate) test.fail("test could not be started because its parent finished", "parentAlreadyFinished");
  return owner.add(test);
}

class SuiteContext {
  readonly #test: Test;
  #controller: AbortController | undefined;

  constructor(test: Test) {
    this.#test = test;
  }

  get name(): string {
    return this.#test.definition.name;
  }

  get fullName(): string {
    const { parent } = this.#test;
    return parent?.parent ? `${(parent.context as SuiteContext).fullName} > ${this.name}` : this.name;
  }

  get signal(): AbortSignal {
    if (!this.#controller) {
      const controller = new AbortController();
      this.#controller = controller;
      if (this.#test.state === "done") controller.abort();
      else this.#test.cleanups.push((): void => controller.abort());
    }
    return this.#controller.signal;
  }
}

export class TestContext extends SuiteContext {
  readonly #test: Test;
  #mock: ReturnType<typeof createMockTracker> | undefined;
  #assert: Record<string, AnyFunction> | undefined;

  constructor(test: Test) {
    super(test);
    this.#test = test;
    test.cleanups.push((): void => this.#mock?.reset());
  }

  get error(): Error | null {
    return this.#test.error ?? null;
  }

  get passed(): boolean {
    return !this.#test.error;
  }

  get mock(): object {
    this.#mock ??= createMockTracker();
    return this.#mock;
  }

  /** The assert module's functions, counted towards the plan. */
  get assert(): object {
    if (this.#assert) return this.#assert;
    this.#assert = {};
    for (const [name, check] of Object.entries(loadBuiltin<Record<string, AnyFunction>>("assert"))) {
      if (/^(?:[A-Z]|strict$)/.test(name)) continue;
      this.#assert[name] = (...args: unknown[]): unknown => {
        this.#test.assertionCount++;
        return check(...args);
      };
    }
    return this.#assert;
  }

  plan(count: unknown): void {
    if (this.#test.planned !== undefined) throw nodeError(Error, "ERR_TEST_FAILURE", "cannot set plan more than once");
    validateInteger(count, "count", 0);
    this.#test.planned = count;
  }

  diagnostic(message: unknown): void {
    this.#test.diagnostics.push(`${message}`);
  }

  runOnly(value: unknown): void {
    if (runsOnly) this.#test.runsOnlyMarked = Boolean(value);
    else if (value) this.diagnostic(ONLY_NEEDS_FLAG);
  }

  skip(reason?: string): void {
    this.#test.skip = reason || true;
  }

  todo(reason?: string): void {
    this.#test.todo = reason || true;
  }

  test(...args: unknown[]): Promise<void> {
    this.#test.assertionCount++;
    return declare(this.#test, "test", args);
  }

  before(body: unknown, options?: TestOptions): void {
    addHook(this.#test, "before", body, options);
  }

  after(body: unknown, options?: TestOptions): void {
    addHook(this.#test, "after", body, options);
  }

  beforeEach(body: unknown, options?: TestOptions): void {
    addHook(this.#test, "beforeEach", body, options);
  }

  afterEach(body: unknown, options?: TestOptions): void {
    addHook(this.#test, "afterEach", body, options);
  }
}
