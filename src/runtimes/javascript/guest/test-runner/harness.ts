import { firstPosition } from "../util/call-site.ts";
import { TestContext } from "./context.ts";
import type { FailureType } from "./events.ts";
import { Report } from "./report.ts";
import { forcesExit, realTimers } from "./settings.ts";
import { scopes, Test } from "./test.ts";

const STALLED = "Promise resolution is still pending but the event loop has already resolved";

function innermostRunning(test: Test): Test {
  const child = test.children.findLast((each: Test): boolean => each.state === "running");
  return child ? innermostRunning(child) : test;
}

/** The one report of a process, and its tests. */
export class Harness {
  readonly report = new Report();
  readonly root = this.#newRoot();
  #hasEnded = false;

  constructor() {
    process.on("uncaughtException", (error: unknown): void => this.#blame(error, "uncaughtException"));
    process.on("unhandledRejection", (error: unknown): void => this.#blame(error, "unhandledRejection"));
    process.on("beforeExit", (): void => this.#onIdle());
    process.on("exit", (): void => this.end());
  }

  /** Reports what is left, and the totals. */
  end(): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    const { root } = this;
    for (const test of root.children) test.cancel(STALLED);
    if (root.error) {
      const holder = new Test({ kind: "test", name: process.argv[1] ?? root.definition.name, options: {} }, root);
      holder.error = root.error;
      root.children.push(holder);
      holder.finish();
    }
    root.finish();
    this.report.end();
  }

  #newRoot(): Test {
    const root = new Test({ kind: "root", name: "<root>", options: {} });
    root.context = new TestContext(root);
    root.onProgress = (): void => {
      this.report.advance(root);
      if (root.isIdle) realTimers.setImmediate((): void => void this.#tearDown(root));
    };
    return root;
  }

  /** Top-level `after` hooks run once no test is left, since they may be what lets the event loop end. */
  async #tearDown(root: Test): Promise<void> {
    if (!root.isIdle) return;
    await root.runHooks(root.hooks.after.splice(0));
    if (forcesExit) process.exit();
  }

  #onIdle(): void {
    const { root } = this;
    for (const test of root.children) test.cancel(STALLED);
    if (root.hooks.after.length > 0) realTimers.setImmediate((): unknown => root.runHooks(root.hooks.after.splice(0)));
    else this.end();
  }

  #blame(error: unknown, type: FailureType): void {
    if (this.#hasEnded) throw error;
    const origin = firstPosition(`${(error as Error | undefined)?.stack}`);
    const test =
      scopes.around(origin, (each: Test): boolean => each.definition.kind === "test") ?? innermostRunning(this.root);
    if (test.parent && test.state !== "done") {
      test.interrupt(error, type);
      return;
    }
    const { name, position } = test.definition;
    const place = position
      ? ` at ${position.file.replace(`${process.cwd()}/`, "")}:${position.line}:${position.column}`
      : "";
    const [culprit, effect] = test.parent
      ? [`Test "${name}"${place}`, `and would have caused the test to fail, but instead triggered an ${type} event`]
      : ["A resource", `which triggered an ${type} event, caught by the test runner`];
    const activity = `generated asynchronous activity after the test ended. This activity created the error "${String(error)}"`;
    this.report.notes.push(`Error: ${culprit} ${activity} ${effect}.`);
    this.report.hasFailed = true;
  }
}

let harness: Harness | undefined;

export function getHarness(): Harness {
  harness ??= new Harness();
  return harness;
}
