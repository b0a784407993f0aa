import type { TestFile } from "./test262-files.ts";

/** One run of one test. */
export interface Trial extends Pick<TestFile, "includes" | "negative"> {
  readonly file: string;
  readonly goal: "sloppy" | "strict" | "module";
  readonly isAsync: boolean;
}

/**
 * The main script of each run, which is sent to the sandbox as text. It prints "passed" or why not.
 * The test runs in the realm that users' programs get, so it also checks the built-ins that our library replaces.
 */
export function runTrial(require: NodeJS.Require, { file, goal, includes, negative, isAsync }: Trial): void {
  const { readFileSync, writeSync } = require("node:fs") as typeof import("node:fs");
  const vm = require("node:vm") as typeof import("node:vm");
  const { exit } = process;
  const path = `${process.cwd()}/${file}`;

  function finish(verdict: string): void {
    writeSync(1, verdict);
    exit(0);
  }

  function print(text: string): void {
    if (text === "Test262:AsyncTestComplete") finish("passed");
    if (typeof text === "string" && text.startsWith("Test262:AsyncTestFailure")) finish(text);
  }

  function equip(evalScript: (code: string) => unknown): object {
    const global = evalScript("globalThis") as object;
    const $262 = {
      global,
      evalScript,
      createRealm(): object {
        const context = vm.createContext();
        return equip((code) => vm.runInContext(code, context));
      },
      detachArrayBuffer(buffer: ArrayBuffer): void {
        if (!buffer.detached) buffer.transfer();
      },
    };
    Object.defineProperty(global, "$262", { value: $262, writable: true, configurable: true });
    Object.defineProperty(global, "print", { value: print, writable: true, configurable: true });
    return $262;
  }

  function completed(): void {
    if (negative) finish(`expected a ${negative.type}`);
    if (!isAsync) finish("passed");
  }

  /** A module's phases cannot be told apart from here. Tests that must not start throw a string if they do. */
  function threw(error: Error, phase?: string): void {
    const isExpected = negative && error?.constructor?.name === negative.type && (!phase || phase === negative.phase);
    finish(isExpected ? "passed" : `${error}`);
  }

  process.on("unhandledRejection", () => {});
  equip((code) => vm.runInThisContext(code));
  const source = (goal === "strict" ? '"use strict";\n' : "") + readFileSync(path, "utf8");
  for (const name of includes) vm.runInThisContext(readFileSync(`harness/${name}`, "utf8"), name);
  if (goal === "module") {
    import(path).then(completed, threw);
    return;
  }
  let phase = "parse";
  try {
    const script = new vm.Script(source, { filename: path });
    phase = "runtime";
    script.runInThisContext();
  } catch (error) {
    threw(error as Error, phase);
  }
  completed();
}
