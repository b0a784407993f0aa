import { ChildProcess, inheritedFlags } from "../child-process/child.ts";
import { exec, execFile } from "../child-process/exec.ts";
import { type Options, requestOf, stdioOf } from "../child-process/spawn-request.ts";
import { execFileSync, execSync, spawnSync } from "../child-process/sync.ts";
import { nodeError } from "../core/errors.ts";
import { validateObject } from "../core/validate.ts";
import { toPath } from "../fs/arguments.ts";
import { validateArray } from "../util/validate.ts";

type ForkOptions = Options & { execPath?: string; execArgv?: string[]; silent?: boolean };

function spawn(file: unknown, args?: unknown, options?: unknown): ChildProcess {
  return new ChildProcess().start(requestOf(file, args, options));
}

function fork(module: unknown, ...rest: unknown[]): ChildProcess {
  const path = toPath(module, "modulePath");
  const hasArgs = Array.isArray(rest[0] ?? []);
  const [args, given] = hasArgs ? rest : [[], rest[0]];
  if (!hasArgs && typeof given !== "object") validateArray(given, "args");
  validateObject(given ?? {}, "options");
  const options = { ...(given as ForkOptions) };
  const {
    execPath = process.execPath,
    execArgv = inheritedFlags(),
    stdio = options.silent ? "pipe" : "inherit",
  } = options;
  if (Array.isArray(stdio) && !stdio.includes("ipc")) {
    const message = "Forked processes must have an IPC channel, missing value 'ipc' in options.stdio";
    throw nodeError(Error, "ERR_CHILD_PROCESS_IPC_REQUIRED", message);
  }
  const withChannel = Array.isArray(stdio) ? stdio : [...stdioOf(stdio), "ipc"];
  return spawn(execPath, [...execArgv, path, ...((args ?? []) as unknown[])], {
    ...options,
    stdio: withChannel,
    shell: false,
  });
}

export default { ChildProcess, exec, execFile, execFileSync, execSync, fork, spawn, spawnSync };
