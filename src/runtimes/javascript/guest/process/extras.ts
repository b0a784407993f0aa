// The parts of `process` that few programs use.

import { parseCommandLine } from "../../command-line.ts";
import { readClock } from "../core/clock.ts";
import { invalidArgType, invalidArgValue, nodeError, notProvided } from "../core/errors.ts";
import { loadBuiltin } from "../core/lazy.ts";
import { system } from "../core/system.ts";
import { validateInteger, validateObject, validateString } from "../core/validate.ts";
import { toMode } from "../fs/arguments.ts";
import { activeTimers } from "../timers/timers.ts";
import { validateArray, validateBoolean, validateNumber } from "../util/validate.ts";
import { exitState } from "./exit.ts";
import { warnOfDeprecation } from "./warnings.ts";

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
function becomeOwn(kind: string, id: unknown): void {
  checkId(id, "id");
  if (id === process.getuid?.() || id === "user") return;
  if (typeof id === "string" && id !== "root")
    throw nodeError(Error, "ERR_UNKNOWN_CREDENTIAL", `${kind} identifier does not exist: ${id}`);
  throw Object.assign(new Error("EPERM, Operation not permitted"), { errno: 1, code: "EPERM" });
}

function checkId(id: unknown, name: string): void {
  if (typeof id !== "number" && typeof id !== "string") throw invalidArgType(name, "one of type number or string", id);
  if (typeof id === "number") validateInteger(id, name, 0, 2 ** 32 - 1);
}

export const setuid = (id: unknown): void => becomeOwn("User", id);
export const setgid = (id: unknown): void => becomeOwn("Group", id);
export { setgid as setegid, setuid as seteuid };

export function setgroups(groups: unknown): void {
  validateArray(groups, "groups");
  for (const [index, id] of groups.entries()) checkId(id, `groups[${index}]`);
  for (const id of groups.toSorted((id) => (typeof id === "string" ? -1 : 1))) setgid(id);
}

export function initgroups(user: unknown, group: unknown): void {
  checkId(user, "user");
  checkId(group, "extraGroup");
  setgid(group);
  setuid(user);
}

export function warnOfVariable(): void {
  const message =
    "Assigning any value other than a string, number, or boolean to a process.env property is deprecated. " +
    "Please make sure to convert the value to a string before setting process.env with it.";
  warnOfDeprecation("DEP0104", message);
}

export function defineVariable(name: PropertyKey, descriptor: PropertyDescriptor): boolean {
  const refuse = (rule: string): Error =>
    nodeError(TypeError, "ERR_INVALID_OBJECT_DEFINE_PROPERTY", `'process.env' ${rule} descriptor`);
  if (descriptor.get || descriptor.set) throw refuse("does not accept an accessor(getter/setter)");
  if (!descriptor.configurable || !descriptor.writable || !descriptor.enumerable)
    throw refuse("only accepts a configurable, writable, and enumerable data");
  return Reflect.set(process.env, name, descriptor.value);
}

/** Only timers are listed. */
export const getActiveResourcesInfo = (): string[] =>
  [...activeTimers].flatMap((timer) => (timer.hasRef() ? timer.constructor.name : []));

/** Traces of TypeScript always point into the source, and no other maps are read. */
export const setSourceMapsEnabled = (value: unknown): void => validateBoolean(value, "val");

export function assert(value: unknown, message?: string): void {
  warnOfDeprecation("DEP0100", "process.assert() is deprecated. Please use the `assert` module instead.");
  if (!value) throw nodeError(Error, "ERR_ASSERTION", message || "assertion error");
}

/** Tools ask this which of their flags to hand on to `node`. */
export const allowedNodeEnvironmentFlags = Object.assign(new Set<string>(), {
  has(flag: unknown): boolean {
    const word = `${flag}`.replaceAll("_", "-").replace(/^(?!-)/, "--");
    return (
      word.startsWith("-") &&
      !/^-(-?$|[epcivh]$|-(eval|print|check|interactive|test))/.test(word) &&
      !("exitCode" in parseCommandLine([word, "none"]))
    );
  },
});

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
