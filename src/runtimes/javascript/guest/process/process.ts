import { EventEmitter } from "node:events";
import { NODE_VERSION } from "../../../../node-version.ts";
import type { Invocation } from "../../command-line.ts";
import { readClock } from "../core/clock.ts";
import { missing, notProvided } from "../core/errors.ts";
import { nextTick } from "../core/event-loop.ts";
import { defineLazy, loadLazy } from "../core/lazy.ts";
import { loopHooks } from "../core/loop-hooks.ts";
import { system } from "../core/system.ts";
import { validateInteger, validateString } from "../core/validate.ts";
import { builtinName, requireBuiltin } from "../loader/builtins.ts";
import { exit, exitState, loopHooksOf, setExitCode } from "./exit.ts";
import { createOutput } from "./output.ts";
import { kill, listenForSignals } from "./signals.ts";
import { emitWarning, printWarning } from "./warnings.ts";

const EXECUTABLE = "/usr/local/bin/node";
const USER_ID = 1000;

type Pair = [seconds: number, nanoseconds: number];

function hrtime(since: Pair = [0, 0]): Pair {
  const nanoseconds = Math.round(readClock() * 1e6) - since[0] * 1e9 - since[1];
  const seconds = Math.floor(nanoseconds / 1e9);
  return [seconds, nanoseconds - seconds * 1e9];
}
hrtime.bigint = (): bigint => BigInt(Math.round(readClock() * 1e6));

function memoryUsage(): NodeJS.MemoryUsage {
  const { used, live } = system.memory();
  return { rss: used, heapTotal: used, heapUsed: live, external: 0, arrayBuffers: 0 };
}
memoryUsage.rss = (): number => system.memory().used;

function chdir(directory: unknown): void {
  validateString(directory, "directory");
  const failure = system.chdir(directory);
  if (!failure) return;
  const { code, errno, text } = failure;
  const path = system.cwd();
  const error = new Error(`${code}: ${text}, chdir '${path}' -> '${directory}'`);
  throw Object.assign(error, { errno, code, syscall: "chdir", path, dest: directory });
}

function umask(mask?: unknown): number {
  const value = typeof mask === "string" ? Number.parseInt(mask, 8) : mask;
  if (value !== undefined) validateInteger(value, "mask", 0, 2 ** 32 - 1);
  return system.umask(value);
}

const variables: Record<string, string> = {};
const env = new Proxy(variables, {
  set(target: Record<string, string>, name: string, value: unknown): boolean {
    if (name === "TZ") checkTimeZone(`${value}`);
    return Reflect.set(target, name, `${value}`);
  },
});

/** Dates are always in UTC here, so to accept another zone would be to give wrong times. */
function checkTimeZone(zone: string | undefined): void {
  if (zone && !/^:?(Etc\/)?(UTC|GMT|UCT|Zulu|Universal)0?$/i.test(zone))
    throw notProvided(`The time zone TZ=${zone} (pass timeZone to Intl instead)`);
}

const members = {
  title: "node",
  version: `v${NODE_VERSION}`,
  versions: { node: NODE_VERSION },
  release: { name: "node", lts: "Iron" },
  arch: "x64",
  platform: "linux",
  pid: 0,
  ppid: 0,
  execPath: EXECUTABLE,
  argv0: "node",
  argv: [EXECUTABLE],
  execArgv: [] as string[],
  env,
  config: { variables: {} },
  features: { inspector: false, require_module: true },
  stdout: createOutput(1),
  stderr: createOutput(2),
  nextTick,
  hrtime,
  memoryUsage,
  emitWarning,
  kill,
  chdir,
  umask,
  cwd: (): string => system.cwd(),
  uptime: (): number => readClock() / 1000,
  constrainedMemory: (): number => system.memory().limit,
  availableMemory: (): number => system.memory().limit - system.memory().used,
  cpuUsage: (since?: NodeJS.CpuUsage): NodeJS.CpuUsage => ({
    user: Math.round(readClock() * 1000) - (since?.user ?? 0),
    system: 0,
  }),
  getuid: (): number => USER_ID,
  geteuid: (): number => USER_ID,
  getgid: (): number => USER_ID,
  getegid: (): number => USER_ID,
  getgroups: (): number[] => [USER_ID],
  getBuiltinModule(id: string): unknown {
    const name = builtinName(id);
    return name && requireBuiltin(name);
  },
  openStdin: (): unknown => globalThis.process.stdin.resume(),
  abort: (): never => system.exit(134),
  reallyExit: (code: number): never => system.exit(code),
  exit(code?: unknown): never {
    if (code !== undefined) setExitCode(code);
    exitState.isMainPending = false;
    return exit(process);
  },
  ...Object.fromEntries(
    ["binding", "dlopen", "resourceUsage", "loadEnvFile", "setUncaughtExceptionCaptureCallback"].map((name) => [
      name,
      missing(`process.${name}`),
    ]),
  ),
};

export const process: EventEmitter & typeof members = Object.assign(new EventEmitter(), members);

Object.defineProperties(process, {
  [Symbol.toStringTag]: { value: "process", writable: true, configurable: true },
  exitCode: { get: (): unknown => exitState.code, set: setExitCode, enumerable: true },
  _exiting: { get: (): boolean => exitState.isExiting },
});
defineLazy(process, "stdin", () => loadLazy("process/stdin").openStdin(), true);
process.on("warning", printWarning);
listenForSignals(process);
Object.assign(loopHooks, loopHooksOf(process));

export interface Surroundings {
  readonly pid: number;
  readonly ppid: number;
  /** The standard descriptors that are terminals. */
  readonly terminals: readonly number[];
}

/** Fills in what differs from one process to the next. */
export function startProcess(
  { execArgv, operands }: Invocation,
  given: Record<string, string>,
  { pid, ppid, terminals }: Surroundings,
): void {
  Object.assign(process, { pid, ppid });
  process.execArgv.push(...execArgv);
  process.argv = process.argv.concat(operands);
  const { NODE_CHANNEL_FD: channel, ...variables } = given;
  Object.assign(env, variables);
  if (channel) loadLazy("child-process/channel").joinParent(process, channel);
  for (const fd of terminals.filter((fd) => fd > 0)) {
    const { makeTerminal } = loadLazy("process/terminal-output");
    makeTerminal(fd === 1 ? process.stdout : process.stderr, fd);
  }
  if (execArgv.includes("--no-warnings")) process.off("warning", printWarning);
  if (execArgv.includes("--no-deprecation")) Object.assign(process, { noDeprecation: true });
}
