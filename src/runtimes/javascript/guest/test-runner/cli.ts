import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import type { Readable } from "node:stream";
import { monotonicMs } from "../core/clock.ts";
import { CHILD_ENVIRONMENT, eventsIn } from "./child-events.ts";
import { type TestEvent, testFailure } from "./events.ts";
import { Report } from "./report.ts";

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

/** This process's options, less those for finding files and reporting. */
function childOptions(): string[] {
  const isReporting = (option = ""): boolean => /^--test-reporter(-destination)?$/.test(option);
  return process.execArgv.filter(
    (option, index, all) => option !== "--test" && !isReporting(option.split("=")[0]) && !isReporting(all[index - 1]),
  );
}

/** Each line keeps its line break. */
function forEachLine(stream: Readable, take: (line: string) => void): void {
  let unfinished = "";
  stream.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() as string;
    for (const line of lines) take(`${line}\n`);
  });
  stream.on("end", () => unfinished && take(unfinished));
}

/** As in Node, each file has a process of its own, so that none sees another's globals, modules or exit. */
async function runFile(report: Report, file: string): Promise<void> {
  const startedAt = monotonicMs();
  const env = { ...process.env, ...CHILD_ENVIRONMENT };
  const child = spawn(process.execPath, [...childOptions(), file], { env, stdio: ["ignore", "pipe", "pipe"] });
  let hasResults = false;
  let hasFailures = false;
  const relay = (event: TestEvent): void => {
    hasResults ||= event.type === "test:pass" || event.type === "test:fail";
    hasFailures ||= event.type === "test:fail" && !event.data.todo;
    report.record(event);
  };
  forEachLine(child.stdout, (line) => eventsIn(line).forEach(relay));
  forEachLine(child.stderr, (message) => relay({ type: "test:stderr", data: { message } }));
  const [exitCode, signal] = await new Promise<unknown[]>((resolve, reject) => {
    child.on("close", (...ending) => resolve(ending)).on("error", reject);
  });
  // A file with no tests in it, or one that fails outside them, is itself reported as a test.
  if (exitCode === 0 ? hasResults : hasFailures) return;
  const details = { duration_ms: Number((monotonicMs() - startedAt).toFixed(6)) };
  const data = { name: file, nesting: 0, testNumber: 0, file, line: 1, column: 1, details };
  if (exitCode !== 0) {
    const error = Object.assign(testFailure("test failed", "testCodeFailure"), { exitCode, signal });
    Object.assign(details, { error });
  }
  report.record({ type: "test:start", data: { name: file, nesting: 0 } });
  report.record({ type: exitCode === 0 ? "test:pass" : "test:fail", data });
}

export async function runTestFiles(paths: readonly string[]): Promise<void> {
  const targets = paths.map((each: string): string => path.resolve(each));
  const missing = targets.find((target: string): boolean => !fs.existsSync(target));
  if (missing) {
    process.stderr.write(`Could not find '${missing}'\n`);
    process.exitCode = 1;
    return;
  }
  const report = new Report();
  for (const file of findTestFiles(targets)) await runFile(report, file);
  report.end();
}
