import fs from "node:fs";
import path from "node:path";
import { monotonicMs } from "../core/clock.ts";
import { inspect } from "../inspect/inspect.ts";
import { getHarness, type Harness } from "../test-runner/harness.ts";
import { realTimers } from "../test-runner/settings.ts";
import { Test } from "../test-runner/test.ts";

const SCRIPT = /(?<!\.d)\.[cm]?[jt]s$/;
const TEST_NAME = /^test(?:-.+)?\.\w+$|.[._-]test\.\w+$/;

/** Under a folder named "test" every script counts. Elsewhere a script's name must say that it is a test. */
function findIn(folder: string, takesAll: boolean): string[] {
  return fs.readdirSync(folder).flatMap((name: string): string[] => {
    const entry = path.join(folder, name);
    if (!fs.statSync(entry, { throwIfNoEntry: false })?.isDirectory()) {
      return SCRIPT.test(name) && (takesAll || TEST_NAME.test(name)) ? [entry] : [];
    }
    return name === "node_modules" ? [] : findIn(entry, takesAll || name === "test");
  });
}

function findTestFiles(targets: string[]): string[] {
  if (targets.length === 0) return findIn(process.cwd(), false).sort();
  const found = targets.flatMap((target: string): string[] =>
    fs.statSync(target).isDirectory() ? findIn(target, path.basename(target) === "test") : [target],
  );
  return [...new Set(found)].sort();
}

/** What tests print goes through the reporter, as it does when Node runs them in child processes. */
function captureOutput({ report }: Harness, name: "stdout" | "stderr"): () => void {
  const stream = process[name];
  const { write } = stream;
  const captured = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    report.output.emit({
      type: `test:${name}`,
      data: { message: typeof chunk === "string" ? chunk : `${Buffer.from(chunk)}` },
    });
    const done = rest.at(-1);
    if (typeof done === "function") process.nextTick(done);
    return true;
  };
  Object.assign(stream, { write: captured });
  return (): unknown => Object.assign(stream, { write });
}

async function runFile(harness: Harness, file: string, importFile: (file: string) => Promise<unknown>): Promise<void> {
  const { root } = harness;
  const whole = new Test({ kind: "test", name: file, options: {}, position: { file, line: 1, column: 1 } }, root);
  const startedAt = monotonicMs();
  const ended = Promise.withResolvers<void>();
  harness.onFileEnd = ended.resolve;
  process.argv.splice(1, Infinity, file);
  // Starting from the event loop makes sure that it runs dry, and says so, once more.
  await new Promise(realTimers.setImmediate);
  importFile(file).catch((error: unknown): void => {
    process.stderr.write(`${inspect(error)}\n`);
    whole.fail("test failed", "testCodeFailure");
  });
  await ended.promise;
  if (process.exitCode) whole.fail("test failed", "testCodeFailure");
  if (whole.error) Object.assign(whole.error, { exitCode: process.exitCode || 1, signal: null });
  process.exitCode = undefined;
  whole.duration = monotonicMs() - startedAt;
  // A file with no tests in it, or one that fails outside them, is itself reported as a test.
  if (whole.error || root.children.length === 0) {
    root.children.push(whole);
    whole.finish();
  }
  harness.closeFile();
}

export async function runTestFiles(
  paths: string[],
  importFile: (absolutePath: string) => Promise<unknown>,
): Promise<void> {
  const targets = paths.map((each: string): string => path.resolve(each));
  const missing = targets.find((target: string): boolean => !fs.existsSync(target));
  if (missing) {
    process.stderr.write(`Could not find '${missing}'\n`);
    process.exitCode = 1;
    return;
  }
  const harness = getHarness();
  const restores = [captureOutput(harness, "stdout"), captureOutput(harness, "stderr")];
  for (const file of findTestFiles(targets)) await runFile(harness, file, importFile);
  for (const restore of restores) restore();
  harness.end();
}
