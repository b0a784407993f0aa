import { ChildProcess } from "../child-process/child.ts";
import { exec, execFile } from "../child-process/exec.ts";
import { type Options, requestOf, stdioOf } from "../child-process/spawn-request.ts";
import { execFileSync, execSync, spawnSync } from "../child-process/sync.ts";
import { nodeError } from "../core/errors.ts";
import { loadBuiltin } from "../core/lazy.ts";

type ForkOptions = Options & { execPath?: string; execArgv?: string[]; silent?: boolean };

function spawn(file: unknown, args?: unknown, options?: unknown): ChildProcess {
  return ChildProcess.start(requestOf(file, args, options));
}

/** Without the code that `-e` gave, which the child would run again. */
function inheritedFlags(): string[] {
  const isCode = (flag = ""): boolean => /^(-p?e|-p|--eval|--print)$/.test(flag);
  return process.execArgv.filter((flag, at, flags) => !isCode(flag) && !isCode(flags[at - 1]));
}

function fork(module: string | URL, ...rest: unknown[]): ChildProcess {
  const args = Array.isArray(rest[0]) ? rest[0] : [];
  const options = (rest.find((item) => item && !Array.isArray(item)) ?? {}) as ForkOptions;
  const {
    execPath = process.execPath,
    execArgv = inheritedFlags(),
    stdio = options.silent ? "pipe" : "inherit",
  } = options;
  if (Array.isArray(stdio) && !stdio.includes("ipc")) {
    const message = "Forked processes must have an IPC channel, missing value 'ipc' in options.stdio";
    throw nodeError(Error, "ERR_CHILD_PROCESS_IPC_REQUIRED", message);
  }
  const path =
    typeof module === "string" ? module : loadBuiltin<typeof import("node:url")>("url").fileURLToPath(module);
  const withChannel = Array.isArray(stdio) ? stdio : [...stdioOf(stdio), "ipc"];
  return spawn(execPath, [...execArgv, path, ...args], { ...options, stdio: withChannel, shell: false });
}

export default { ChildProcess, exec, execFile, execFileSync, execSync, fork, spawn, spawnSync };
