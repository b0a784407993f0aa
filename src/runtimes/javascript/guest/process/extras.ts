// The parts of `process` that few programs use.

import { readClock } from "../core/clock.ts";
import { invalidArgType, invalidArgValue, nodeError, notProvided } from "../core/errors.ts";
import { loadBuiltin } from "../core/lazy.ts";
import { system } from "../core/system.ts";
import { validateInteger, validateObject, validateString } from "../core/validate.ts";
import { toMode } from "../fs/arguments.ts";
import { validateArray, validateNumber } from "../util/validate.ts";
import { exitState } from "./exit.ts";

export function chdir(directory: unknown): void {
  validateString(directory, "directory");
  const failure = system.chdir(directory);
  if (!failure) return;
  const { code, errno, text } = failure;
  const path = system.cwd();
  const error = new Error(`${code}: ${text}, chdir '${path}' -> '${directory}'`);
  throw Object.assign(error, { errno, code, syscall: "chdir", path, dest: directory });
}

export const umask = (mask?: unknown): number => system.umask(mask === undefined ? mask : toMode(mask));

export function cpuUsage(since?: NodeJS.CpuUsage): NodeJS.CpuUsage {
  if (since) validateObject(since, "prevValue");
  for (const name of since ? (["user", "system"] as const) : []) {
    const value = since?.[name];
    validateNumber(value, `prevValue.${name}`);
    if (!(value >= 0 && value <= Number.MAX_SAFE_INTEGER))
      throw nodeError(RangeError, "ERR_INVALID_ARG_VALUE", invalidArgValue(`prevValue.${name}`, value).message);
  }
  return { user: Math.round(readClock() * 1000) - (since?.user ?? 0), system: 0 };
}

/** What the kernel does not count is zero, as it is on other systems. */
export function resourceUsage(): Record<string, number> {
  const uncounted = `sharedMemorySize unsharedDataSize unsharedStackSize minorPageFault majorPageFault swappedOut fsRead
    fsWrite ipcSent ipcReceived signalsCount voluntaryContextSwitches involuntaryContextSwitches`;
  return {
    userCPUTime: cpuUsage().user,
    systemCPUTime: 0,
    maxRSS: Math.ceil(system.memory().used / 1024),
    ...Object.fromEntries(uncounted.split(/\s+/).map((name) => [name, 0])),
  };
}

export function loadEnvFile(path = ".env"): void {
  const text = loadBuiltin<typeof import("node:fs")>("fs").readFileSync(path, "utf8");
  for (const [name, value] of Object.entries(loadBuiltin<typeof import("node:util")>("util").parseEnv(text)))
    process.env[name] ??= value;
}

export function setUncaughtExceptionCaptureCallback(callback: unknown): void {
  if (callback !== null && typeof callback !== "function")
    throw invalidArgType("fn", "of type function or null", callback);
  if (callback && exitState.capture) {
    const message = "`process.setupUncaughtExceptionCapture()` was called while a capture callback was already active";
    throw nodeError(Error, "ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET", message);
  }
  exitState.capture = callback as typeof exitState.capture;
}

export const hasUncaughtExceptionCaptureCallback = (): boolean => exitState.capture !== null;

export function _rawDebug(...values: unknown[]): void {
  system.write(2, `${loadBuiltin<typeof import("node:util")>("util").format(...values)}\n`);
}

/** There is one user, who cannot become another. */
function becomeOwn(kind: string, id: unknown, name = "id"): void {
  if (typeof id !== "number" && typeof id !== "string") throw invalidArgType(name, "one of type number or string", id);
  if (typeof id === "number") validateInteger(id, name, 0, 2 ** 32 - 1);
  if (id === process.getuid?.() || id === "user") return;
  if (typeof id === "string" && id !== "root")
    throw nodeError(Error, "ERR_UNKNOWN_CREDENTIAL", `${kind} identifier does not exist: ${id}`);
  throw Object.assign(new Error("EPERM, Operation not permitted"), { errno: 1, code: "EPERM" });
}

export const setuid = (id: unknown): void => becomeOwn("User", id);
export const setgid = (id: unknown): void => becomeOwn("Group", id);
export { setgid as setegid, setuid as seteuid };

export function setgroups(groups: unknown): void {
  validateArray(groups, "groups");
  for (const [index, id] of groups.entries()) becomeOwn("Group", id, `groups[${index}]`);
}

/** Packages read its header to choose a native build. No C library is named, since there is none. */
export const report = {
  excludeNetwork: false,
  getReport(): object {
    const {
      pid: processId,
      argv: commandLine,
      version: nodejsVersion,
      versions: componentVersions,
      arch,
      platform,
    } = process;
    const { limit, used, live } = system.memory();
    return {
      header: {
        reportVersion: 5,
        event: "JavaScript API",
        trigger: "GetReport",
        processId,
        cwd: system.cwd(),
        commandLine,
        nodejsVersion,
        componentVersions,
        arch,
        platform,
      },
      javascriptHeap: { totalMemory: used, usedMemory: live, memoryLimit: limit },
      resourceUsage: resourceUsage(),
      environmentVariables: { ...process.env },
      libuv: [],
      workers: [],
      sharedObjects: [],
    };
  },
  writeReport(): never {
    throw notProvided("process.report.writeReport");
  },
};
