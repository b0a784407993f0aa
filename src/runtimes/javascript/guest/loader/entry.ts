import type { Invocation } from "../../command-line.ts";
import { defineLazy, loadLazy } from "../core/lazy.ts";
import { loopHooks } from "../core/loop-hooks.ts";
import { system } from "../core/system.ts";
import { exitState } from "../process/exit.ts";
import { builtinModules, requireBuiltin } from "./builtins.ts";
import { Module, makeRequire } from "./commonjs.ts";
import { evaluate, formatOf, looksLikeModule, modules, takeFile } from "./compile.ts";
import { importFrom, importMain } from "./esm.ts";

/** A failure is an uncaught error, and the process exits 13 if it goes idle first. */
function awaitMain(main: Promise<unknown>): void {
  exitState.isMainPending = true;
  const settle = (): void => {
    exitState.isMainPending = false;
  };
  main.then(settle, (error: unknown) => {
    settle();
    loopHooks.uncaught(error, "unhandledRejection");
  });
}

/** Compiles a module without running it: linking fails last, on an import that we add. */
function checkModule(source: string, path: string): void {
  const marker = "node:sandglass-syntax-check";
  try {
    evaluate(`import "${marker}";${source}`, path, { kind: "module" });
  } catch (error) {
    if (!(error instanceof Error && error.message.includes(marker))) throw error;
  }
}

function runFile({ operands: [script = ""], mode }: Invocation): void {
  const given = modules.absolute(script);
  process.argv[1] = given;
  const { runMain } = Module as { runMain?: (path: string) => void };
  if (runMain && mode !== "check") runMain(given);
  else startFile(given, mode);
}

export function startFile(given: string, mode?: string): void {
  const path = Module._resolveFilename(given);
  if (mode === "check") {
    const file = takeFile(path);
    if (file.format === "module") checkModule(file.source, path);
  } else if (formatOf(path) === "module") awaitMain(importMain(path));
  else Module._load(path, undefined, true);
}

/** Code from `-e`, `-p` or stdin runs as a script, with `require` and the built-in modules as globals. */
function runCode(source: string, name: string, { inputType, mode }: Invocation): void {
  const path = modules.absolute(name);
  let isModule = inputType === "module";
  try {
    if (!isModule) evaluate(source, name, { kind: "check" });
  } catch (error) {
    if (inputType || mode === "print" || !looksLikeModule(error, source)) throw error;
    isModule = true;
  }
  if (isModule && mode === "print") throw new Error("--print cannot be used with ESM input");
  if (mode === "check") {
    if (isModule) checkModule(source, path);
    return;
  }
  exposeBuiltins();
  if (isModule) awaitMain(importMain(path, source));
  else runScript(source, name, path, mode === "print");
}

function exposeBuiltins(): void {
  for (const builtin of builtinModules) {
    if (!builtin.includes("/") && !(builtin in globalThis))
      defineLazy(globalThis, builtin, () => requireBuiltin(builtin));
  }
}

export function exposeReplGlobals({ source, code }: Invocation): void {
  exposeBuiltins();
  runScript(source === "eval" ? code : "", "[eval]", modules.absolute("[repl]"), false);
}

function runRepl(invocation: Invocation): void {
  exposeReplGlobals(invocation);
  loadLazy("repl/repl").startRepl();
}

function runScript(source: string, name: string, path: string, printsValue: boolean): void {
  const module = Module.at(path);
  Object.assign(globalThis, {
    module,
    exports: module.exports,
    require: makeRequire(module),
    __filename: name,
    __dirname: ".",
  });
  const value = evaluate(source, name);
  if (printsValue) console.log(value);
}

function runProgram(invocation: Invocation): void {
  const { source, mode, code, operands } = invocation;
  if (mode === "test") loadLazy("test-runner/cli").runTestFiles(operands);
  else if (source === "file") runFile(invocation);
  else if (mode === "repl" || (source === "stdin" && operands.length === 0 && system.terminalSize(0)))
    runRepl(invocation);
  else if (source === "eval") runCode(code, "[eval]", invocation);
  else
    runCode(
      system.readAllText(0).replace(/^\ufeff?(#!)?/, (_all, shebang) => (shebang ? "//" : "")),
      "[stdin]",
      invocation,
    );
}

/** Does what the command line asks. */
export function runEntry(invocation: Invocation): void {
  const specifiers = (kind: string): string[] =>
    invocation.preloads.filter((preload) => preload.kind === kind).map(({ specifier }) => specifier);
  for (const specifier of specifiers("require")) Module._load(specifier);
  const imports = specifiers("import");
  const importAll = async (): Promise<void> => {
    for (const specifier of imports) await importFrom(modules.absolute("[import]"), specifier);
    runProgram(invocation);
  };
  if (imports.length > 0) importAll();
  else runProgram(invocation);
}
