// The flags that change how a process behaves. command-line.ts has let only known ones through.

import { loadBuiltin } from "../core/lazy.ts";
import { loopHooks } from "../core/loop-hooks.ts";
import { system } from "../core/system.ts";
import { inspect } from "../inspect/inspect.ts";
import { Module } from "../loader/commonjs.ts";
import { modules } from "../loader/compile.ts";
import { describeUncaught } from "../trace/uncaught.ts";
import { asError, exitState } from "./exit.ts";
import { loadEnvFile } from "./extras.ts";
import { flags } from "./given-flags.ts";
import { printWarning, warningOutput } from "./warnings.ts";

const SWITCHES = {
  "no-deprecation": "noDeprecation",
  "throw-deprecation": "throwDeprecation",
  "trace-deprecation": "traceDeprecation",
  "trace-warnings": "traceProcessWarnings",
};

const OPTIONAL_GLOBALS = {
  "no-experimental-fetch": ["fetch", "FormData", "Headers", "Request", "Response"],
  "no-experimental-global-customevent": ["CustomEvent"],
  "no-experimental-global-webcrypto": ["crypto", "Crypto", "CryptoKey", "SubtleCrypto"],
  "no-harmony-sharedarraybuffer": ["SharedArrayBuffer"],
};

const UNHANDLED =
  "Unhandled promise rejection. This error originated either by throwing inside of an async function without a catch " +
  "block, or by rejecting a promise which was not handled with .catch(). To terminate the node process on unhandled " +
  "promise rejection, use the CLI flag `--unhandled-rejections=strict` (see " +
  "https://nodejs.org/api/cli.html#cli_unhandled_rejections_mode).";

function handleRejections(mode: string): void {
  let count = 0;
  const warn = (reason: unknown): void => {
    const type = "UnhandledPromiseRejectionWarning";
    const hasStack = typeof reason === "object" && reason !== null && Object.hasOwn(reason, "stack");
    process.emitWarning(
      hasStack ? `${(reason as Error).stack}` : typeof reason === "string" ? reason : inspect(reason),
      type,
    );
    process.emitWarning(`${UNHANDLED} (rejection id: ${count})`, type);
  };
  loopHooks.unhandledRejection = (reason, promise): void => {
    count++;
    if (mode === "strict") loopHooks.uncaught(asError(reason), "unhandledRejection");
    let isHeard = true;
    try {
      isHeard = process.emit("unhandledRejection", reason, promise);
    } catch (error) {
      loopHooks.uncaught(error, "uncaughtException");
    }
    if (mode === "warn" || (!isHeard && mode !== "none")) warn(reason);
    if (!isHeard && mode === "warn-with-error-code") process.exitCode = 1;
  };
}

function warnOfParent(): void {
  const parents = new WeakMap<object, unknown>();
  const { deprecate } = loadBuiltin<typeof import("node:util")>("util");
  const message =
    "module.parent is deprecated due to accuracy issues. Please use require.main to find program entry point instead.";
  function get(this: object): unknown {
    return parents.get(this);
  }
  function set(this: object, parent: unknown): void {
    parents.set(this, parent);
  }
  const accessors = { get: deprecate(get, message, "DEP0144"), set: deprecate(set, message, "DEP0144") };
  Module._keepParent = (module, parent): void => {
    parents.set(module, parent);
    Object.defineProperty(module, "parent", accessors);
  };
}

export function applyFlags(): void {
  const last = (name: string): string | undefined => flags.get(name)?.at(-1);
  for (const path of flags.get("env-file") ?? []) loadEnvFile(path);
  for (const [flag, name] of Object.entries(SWITCHES)) if (flags.has(flag)) Reflect.set(process, name, true);
  for (const [flag, names] of Object.entries(OPTIONAL_GLOBALS)) {
    for (const name of flags.has(flag) ? names : []) Reflect.deleteProperty(globalThis, name);
  }
  if (flags.has("no-warnings")) process.off("warning", printWarning);
  process.title = last("title") ?? process.title;
  const path = last("redirect-warnings");
  if (path)
    warningOutput.write = (text): void => loadBuiltin<typeof import("node:fs")>("fs").appendFileSync(path, text);
  const mode = last("unhandled-rejections") ?? "throw";
  if (mode !== "throw") handleRejections(mode);
  if (flags.has("pending-deprecation")) warnOfParent();
  modules.configure(flags.get("conditions") ?? [], flags.has("preserve-symlinks"));
  if (!flags.has("abort-on-uncaught-exception")) return;
  exitState.report = (error): void => {
    system.write(2, describeUncaught(error));
    process.abort();
  };
}
