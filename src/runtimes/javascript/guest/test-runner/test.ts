import { monotonicMs } from "../core/clock.ts";
import { type AnyFunction, validateInteger } from "../core/validate.ts";
import { validateNumber, validateSignal } from "../util/validate.ts";
import { arm } from "./deadline.ts";
import type { Definition, Hook, HookKind, TestOptions } from "./definition.ts";
import { type FailureType, type TestFailure, testFailure } from "./events.ts";
import { Scopes } from "./scope.ts";
import { defaultTimeout, namePatterns, runsOnly } from "./settings.ts";

export const ONLY_NEEDS_FLAG = "'only' and 'runOnly' require the --test-only command-line option.";
const CANCELLED = "test did not finish before its parent and was cancelled";

export const scopes = new Scopes<Test>();

/** A test, a suite, or the root that holds one file's tests. */
export class Test {
  readonly definition: Definition;
  readonly parent: Test | undefined;
  readonly children: Test[] = [];
  readonly hooks: Record<HookKind, Hook[]> = { before: [], after: [], beforeEach: [], afterEach: [] };
  readonly diagnostics: string[] = [];
  readonly cleanups: (() => void)[] = [];
  /** What the test's function and hooks receive. */
  context: object = {};
  state: "waiting" | "running" | "done" = "waiting";
  skip: TestOptions["skip"];
  todo: TestOptions["todo"];
  error: TestFailure | undefined;
  duration = 0;
  planned: number | undefined;
  assertionCount = 0;
  runsOnlyMarked: boolean;
  /** Set on a root, and called whenever a test under it ends. */
  onProgress: (() => void) | undefined;

  readonly #finished = Promise.withResolvers<void>();
  readonly #interrupted = Promise.withResolvers<void>();
  readonly #concurrency: number;
  readonly #timeout: number;
  readonly #isSelected: boolean;
  #startedAt: number | undefined;
  #started = 0;
  #runningCount = 0;
  #beforeCount = 0;
  #beforeFailure: TestFailure | undefined;
  /** Whether a suite has been built and set up. */
  #isOpen = false;
  /** Children start once this has settled: a suite's function, then the `before` hooks. */
  #ready: Promise<unknown> = Promise.resolve();

  constructor(definition: Definition, parent?: Test) {
    const { kind, name, options } = definition;
    const concurrency = options.concurrency ?? (parent ? parent.#concurrency : 1);
    const timeout = options.timeout ?? (parent ? parent.#timeout : defaultTimeout);
    if (typeof (options.concurrency ?? false) !== "boolean")
      validateInteger(concurrency, "options.concurrency", 1, 2 ** 32 - 1);
    if (timeout !== Infinity) validateNumber(timeout, "options.timeout", 0, 2 ** 31 - 1);
    validateSignal(options.signal, "options.signal");
    this.definition = definition;
    this.parent = parent;
    this.#concurrency = concurrency === true ? Infinity : concurrency || 1;
    this.#timeout = timeout;
    this.planned = options.plan;
    this.todo = options.todo || undefined;
    this.skip = options.skip || undefined;
    this.runsOnlyMarked = runsOnly && kind !== "test";
    if (parent?.runsOnlyMarked && !options.only) this.skip = "'only' option not set";
    const isMatch = (pattern: RegExp): boolean => name.search(pattern) >= 0;
    this.#isSelected = parent ? parent.#isSelected || namePatterns.some(isMatch) : namePatterns.length === 0;
    if (kind === "test" && !this.#isSelected) this.skip = "test name does not match pattern";
    if (options.only && !runsOnly) this.diagnostics.push(ONLY_NEEDS_FLAG);
    if (!parent) this.state = "running";
  }

  get root(): Test {
    return this.parent?.root ?? this;
  }

  get isIdle(): boolean {
    return this.#runningCount === 0 && this.#started === this.children.length;
  }

  /** Settles when the child has ended, and never rejects. */
  add(child: Test): Promise<void> {
    this.children.push(child);
    if (child.definition.kind === "suite" && !child.skip) child.#build();
    this.#startChildren();
    return child.#finished.promise;
  }

  addHook(kind: HookKind, hook: Hook): void {
    if (kind !== "before" || this.state !== "running") this.hooks[kind].push(hook);
    else
      this.#ready =
        this.#beforeCount++ > 0 ? this.#ready.then((): unknown => this.#runBefore(hook)) : this.#runBefore(hook);
  }

  fail(cause: unknown, type: FailureType): void {
    this.error ??= testFailure(cause, type);
  }

  /** Fails the test and stops waiting for its function. Its hooks still run. */
  interrupt(cause: unknown, type: FailureType): void {
    this.fail(cause, type);
    this.#interrupted.resolve();
  }

  /** Ends the test and all under it at once. */
  cancel(reason = CANCELLED): void {
    if (this.state === "done") return;
    this.interrupt(reason, "cancelledByParent");
    this.finish();
  }

  finish(): void {
    if (this.state === "done") return;
    const wasRunning = this.state === "running";
    for (const child of this.children) child.cancel();
    this.state = "done";
    const failed = this.children.filter((child: Test): unknown => child.error && !child.todo).length;
    if (failed > 0 && this.parent) this.fail(`${failed} subtest${failed > 1 ? "s" : ""} failed`, "subtestsFailed");
    if (this.#startedAt !== undefined) this.duration = monotonicMs() - this.#startedAt;
    for (const cleanup of this.cleanups) cleanup();
    this.#finished.resolve();
    const { parent } = this;
    if (!parent) return;
    if (wasRunning) parent.#runningCount--;
    this.#finished.promise.then((): void => parent.#startChildren());
    this.root.onProgress?.();
  }

  async runHooks(hooks: Hook[]): Promise<void> {
    for (const hook of hooks) {
      const failure = await this.#runHook(hook);
      if (!failure) continue;
      this.error ??= failure;
      return;
    }
  }

  #build(): void {
    const failBuild = (error: unknown): void => this.fail(error, "testCodeFailure");
    try {
      const built = scopes.enter(this, (): unknown => this.definition.body?.call(this.context, this.context));
      this.#ready = Promise.resolve(built).catch(failBuild);
    } catch (error) {
      failBuild(error);
    }
  }

  #startChildren(): void {
    while (this.state === "running" && this.#runningCount < this.#concurrency && this.#started < this.children.length) {
      if (this.definition.kind === "suite" && !this.#isOpen) return;
      const child = this.children[this.#started++] as Test;
      if (child.state === "done") continue;
      this.#runningCount++;
      void child.#run(this);
    }
  }

  async #runBefore(hook: Hook): Promise<void> {
    this.#beforeFailure ??= await this.#runHook(hook);
  }

  async #runHook({ body, options }: Hook): Promise<TestFailure | undefined> {
    const stop = Promise.withResolvers<void>();
    const disarm = arm(options.timeout ?? Infinity, options.signal, stop.reject);
    try {
      await Promise.race([this.#call(body), stop.promise]);
      return undefined;
    } catch (error) {
      return testFailure(error, "hookFailed");
    } finally {
      disarm();
    }
  }

  /** Calls a test's or a hook's function, which may take a callback or return a promise. */
  #call(body: AnyFunction): unknown {
    const call = (...extra: unknown[]): unknown =>
      scopes.enter(this, (): unknown => body.call(this.context, this.context, ...extra));
    if (body.length !== 2) return call();
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const result = call((error: unknown): void => (error ? reject(error) : resolve()));
    if (!(result instanceof Promise)) return promise;
    this.fail("passed a callback but also returned a Promise", "callbackAndPromisePresent");
    return result;
  }

  #inherited(kind: "beforeEach" | "afterEach"): Hook[] {
    if (!this.parent) return [];
    const [outer, own] = [this.parent.#inherited(kind), this.parent.hooks[kind]];
    return kind === "beforeEach" ? [...outer, ...own] : [...own, ...outer];
  }

  async #run(parent: Test): Promise<void> {
    this.state = "running";
    this.#startedAt = monotonicMs();
    if (parent.#beforeCount > 0 || !parent.parent) await parent.#ready;
    this.error ??= parent.#beforeFailure;
    if (!this.skip && !this.error) {
      const isSuite = this.definition.kind === "suite";
      const setUp = isSuite ? [] : this.#inherited("beforeEach");
      if (setUp.length > 0) await this.runHooks(setUp);
      if (!this.error) await this.#runBody(isSuite);
      const tearDown = isSuite ? [] : this.#inherited("afterEach");
      if (tearDown.length > 0) await this.runHooks(tearDown);
      if (this.hooks.after.length > 0) await this.runHooks(this.hooks.after);
    }
    this.finish();
  }

  async #runBody(isSuite: boolean): Promise<void> {
    const { body, options } = this.definition;
    const disarm = arm(this.#timeout, options.signal, (cause: unknown): void =>
      this.interrupt(cause, typeof cause === "string" ? "testTimeoutFailure" : "testAborted"),
    );
    try {
      if (!this.error)
        await Promise.race([isSuite ? this.#runSuite() : body && this.#call(body), this.#interrupted.promise]);
    } catch (error) {
      this.fail(error, "testCodeFailure");
    }
    disarm();
    this.error ??= this.#beforeFailure;
    if (this.planned !== undefined && this.planned !== this.assertionCount) {
      this.fail(`plan expected ${this.planned} assertions but received ${this.assertionCount}`, "testCodeFailure");
    }
  }

  async #runSuite(): Promise<void> {
    await this.#ready;
    if (!this.error) await this.runHooks(this.hooks.before);
    if (this.error) return;
    this.#isOpen = true;
    this.#startChildren();
    for (const child of this.children) await child.#finished.promise;
  }
}
