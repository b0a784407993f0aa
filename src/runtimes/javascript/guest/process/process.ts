import { EventEmitter } from "node:events";
import { NODE_VERSION } from "../../../../node-version.ts";
import type { Invocation } from "../../command-line.ts";
import { readClock } from "../core/clock.ts";
import { invalidArgType, missing, notProvided, outOfRange } from "../core/errors.ts";
import { nextTick } from "../core/event-loop.ts";
import { defineLazy, defineLazyExports, loadLazy } from "../core/lazy.ts";
import { loopHooks } from "../core/loop-hooks.ts";
import { system } from "../core/system.ts";
import { builtinName, requireBuiltin } from "../loader/builtins.ts";
import { exit, exitState, loopHooksOf, setExitCode } from "./exit.ts";
import { flags } from "./given-flags.ts";
import { createOutput } from "./output.ts";
import { kill, listenForSignals } from "./signals.ts";
import { emitWarning, printWarning } from "./warnings.ts";

const EXECUTABLE = "/usr/bin/node";
const USER_ID = 1000;

type Pair = [seconds: number, nanoseconds: number];

function hrtime(since: Pair = [0, 0]): Pair {
  if (!Array.isArray(since)) throw invalidArgType("time", "an instance of Array", since);
  if (since.length !== 2) throw outOfRange("time", "2", (since as number[]).length);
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

const variables: Record<string, string> = {};
const env = new Proxy(variables, {
  set(target: Record<string, string>, name: string, value: unknown): boolean {
    if (name === "TZ") checkTimeZone(`${value}`);
    if (flags.has("pending-deprecation") && !/^[snb]/.test(typeof value)) loadLazy("process/extras").warnOfVariable();
    return `${name}` === "" || Reflect.set(target, name, `${value}`);
  },
  defineProperty: (_target, name, descriptor): boolean => loadLazy("process/extras").defineVariable(name, descriptor),
});

const EXTRAS = `chdir umask cpuUsage resourceUsage loadEnvFile setUncaughtExceptionCaptureCallback
hasUncaughtExceptionCaptureCallback _rawDebug setuid seteuid setgid setegid setgroups initgroups
getActiveResourcesInfo setSourceMapsEnabled assert`;

/** Dates are always in UTC here, so to accept another zone would be to give wrong times. */
function checkTimeZone(zone: string | undefined): void {
  if (zone && !/^:?(Etc\/)?(UTC|GMT|UCT|Zulu|Universal)0?$/i.test(zone))
    throw notProvided(`The time zone TZ=${zone} (pass timeZone to Intl instead)`);
}

const members = {
  title: "node",
  version: `v${NODE_VERSION}`,
  // Packages choose what to use by these, so they are those of the Node that the library follows.
  versions: { node: NODE_VERSION, modules: "115", openssl: "3.0.19", uv: "1.46.0", v8: "11.3.244.8" },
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
  config: { variables: { v8_enable_i18n_support: 1, node_module_version: 115 } },
  features: { inspector: false, require_module: true },
  stdout: createOutput(1),
  stderr: createOutput(2),
  nextTick,
  hrtime,
  memoryUsage,
  emitWarning,
  kill,
  cwd: (): string => system.cwd(),
  uptime: (): number => readClock() / 1000,
  constrainedMemory: (): number => system.memory().limit,
  availableMemory: (): number => system.memory().limit - system.memory().used,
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
  binding: missing("process.binding"),
  dlopen: missing("process.dlopen"),
  ...Object.fromEntries(
    EXTRAS.split(/\s/).map((name) => [
      name,
      (...args: unknown[]) => Reflect.get(loadLazy("process/extras"), name)(...args),
    ]),
  ),
};

// Not a class: jest calls each constructor along the chain without `new`, on its own copy of the object.
const Process = function process(): void {};
Object.setPrototypeOf(Process.prototype, EventEmitter.prototype);

export const process: EventEmitter & typeof members = Object.assign(
  Reflect.construct(EventEmitter, [], Process),
  members,
);

Object.defineProperties(process, {
  [Symbol.toStringTag]: { value: "process", writable: true, configurable: true },
  exitCode: { get: (): unknown => exitState.code, set: setExitCode, enumerable: true },
  _exiting: { get: (): boolean => exitState.isExiting, set(): void {} },
});
defineLazy(process, "stdin", () => loadLazy("process/stdin").openStdin(), true);
defineLazyExports(process, "process/extras", ["report", "allowedNodeEnvironmentFlags"]);
process.on("warning", printWarning);
listenForSignals(process);
Object.assign(loopHooks, loopHooksOf(process));

export interface Surroundings {
  readonly argv0: string;
  readonly pid: number;
  readonly ppid: number;
  /** The standard descriptors that are terminals. */
  readonly terminals: readonly number[];
}

/** Fills in what differs from one process to the next. */
export function startProcess(
  { execArgv, operands, settings }: Invocation,
  given: Record<string, string>,
  { argv0, pid, ppid, terminals }: Surroundings,
): void {
  process.argv0 = argv0;
  process.pid = pid;
  process.ppid = ppid;
  process.execArgv.push(...execArgv);
  process.argv = process.argv.concat(operands);
  const { NODE_CHANNEL_FD: channel, NODE_CHANNEL_SERIALIZATION_MODE: mode, NODE_WORKER_FD: link, ...rest } = given;
  // Not through `env`, whose trap is slow enough to show in a short run.
  checkTimeZone(rest.TZ);
  Object.assign(variables, rest);
  if (channel) loadLazy("child-process/channel").joinParent(process, Number(channel), mode);
  for (const fd of terminals.filter((fd) => fd > 0)) {
    const { makeTerminal } = loadLazy("process/terminal-output");
    makeTerminal(fd === 1 ? process.stdout : process.stderr, fd);
  }
  for (const [name, value] of settings) flags.set(name, [...(flags.get(name) ?? []), value]);
  if (settings.length > 0) loadLazy("process/flags").applyFlags();
  if (link) loadLazy("threads/thread").becomeWorker(Number(link));
}
