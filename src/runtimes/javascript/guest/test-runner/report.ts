import { monotonicMs } from "../core/clock.ts";
import type { TestEvent, TestResult } from "./events.ts";
import { Output } from "./output.ts";
import type { Test } from "./test.ts";

const CANCELLATIONS = ["cancelledByParent", "testTimeoutFailure", "testAborted"];

const toNanoseconds = (ms: number): number => Number(ms.toFixed(6));

/** Tells reporters about tests in the order of their declaration, whatever the order in which they end. */
export class Report {
  readonly output = new Output();
  /** Shown before the totals. */
  readonly notes: string[] = [];
  hasFailed = false;
  readonly #counts = { tests: 0, suites: 0, pass: 0, fail: 0, cancelled: 0, skipped: 0, todo: 0 };
  /** For each test whose report has begun, how many of its children have been reported. */
  readonly #progress = new Map<Test, number>();
  readonly #startedAt = monotonicMs();
  #topLevelCount = 0;

  /** Reports what has become reportable under `parent`. */
  advance(parent: Test, nesting = 0): void {
    for (let index = this.#progress.get(parent) ?? 0; index < parent.children.length; index++) {
      const test = parent.children[index] as Test;
      if (test.state !== "done" && test.children[0]?.state !== "done") return;
      if (!this.#progress.has(test)) {
        this.#progress.set(test, 0);
        this.output.emit({ type: "test:start", data: { name: test.definition.name, nesting } });
      }
      this.advance(test, nesting + 1);
      if (test.state !== "done") return;
      this.#progress.set(parent, index + 1);
      this.#conclude(test, nesting, index + 1);
    }
  }

  end(): void {
    const totals = { ...this.#counts, duration_ms: toNanoseconds(monotonicMs() - this.#startedAt) };
    // The parent adds up all its children.
    const lines = this.output.isForParent ? [] : Object.entries(totals).map((total) => total.join(" "));
    if (lines.length > 0) this.output.emit({ type: "test:plan", data: { nesting: 0, count: this.#topLevelCount } });
    for (const message of [...this.notes, ...lines]) this.#note(0, message);
    this.output.end();
    if (this.hasFailed) process.exitCode = 1;
  }

  #note(nesting: number, message: string): void {
    this.output.emit({ type: "test:diagnostic", data: { nesting, message } });
  }

  #conclude(test: Test, nesting: number, testNumber: number): void {
    const { definition, children, error, skip, todo } = test;
    const isSuite = definition.kind === "suite";
    if (children.length > 0)
      this.output.emit({ type: "test:plan", data: { nesting: nesting + 1, count: children.length } });
    const data: TestResult = {
      name: definition.name,
      nesting,
      testNumber,
      details: {
        duration_ms: toNanoseconds(test.duration),
        ...(isSuite && { type: "suite" }),
        ...(error && { error }),
      },
      ...(skip ? { skip } : todo && { todo }),
      ...definition.position,
    };
    this.record({ type: error ? "test:fail" : "test:pass", data });
    for (const message of test.diagnostics) this.#note(nesting, message);
  }

  /** Passes on an event of this process or of a child, and counts it if it is a result. */
  record(event: TestEvent): void {
    if (event.type !== "test:pass" && event.type !== "test:fail") {
      this.output.emit(event);
      return;
    }
    const { nesting, skip, todo, details } = event.data;
    const { error } = details;
    const isSuite = details.type === "suite";
    if (nesting === 0) event.data.testNumber = ++this.#topLevelCount;
    this.output.emit(event);
    if (error && !todo) this.hasFailed = true;
    this.#counts[isSuite ? "suites" : "tests"]++;
    if (isSuite) return;
    if (skip || todo) this.#counts[skip ? "skipped" : "todo"]++;
    else if (error) this.#counts[CANCELLATIONS.includes(error.failureType) ? "cancelled" : "fail"]++;
    else this.#counts.pass++;
  }
}
