import type { ChildProgram, ChildrenService, Failure, Slot } from "../../services/children.ts";
import { invalidArgType, invalidArgValue, nodeError, outOfRange } from "../core/errors.ts";
import { service } from "../core/host.ts";
import { loadBuiltin } from "../core/lazy.ts";
import { validateObject, validateString } from "../core/validate.ts";
import { signalNumber } from "../process/signals.ts";

export const children = service<ChildrenService>("children");

export interface Options {
  cwd?: string | URL;
  env?: Record<string, unknown>;
  argv0?: string;
  stdio?: unknown;
  shell?: boolean | string;
  detached?: boolean;
  timeout?: number;
  killSignal?: string | number;
  signal?: AbortSignal;
  maxBuffer?: number;
  encoding?: string | null;
  input?: string | ArrayBufferView;
  serialization?: string;
  uid?: number;
  gid?: number;
}

export interface SpawnRequest {
  readonly program: ChildProgram & { readonly env: Record<string, string> };
  readonly options: Options;
}

/** Streams that a child has inherited. The reading is left to that child. */
export const sharedStreams = new WeakSet<object>();

const DEFAULT_MAX_BUFFER = 1024 * 1024;

function withoutNul(value: string, name: string): string {
  if (value.includes("\0")) throw invalidArgValue(name, value, "must be a string without null bytes");
  return value;
}

const OPTION_TYPES = {
  detached: "boolean",
  windowsHide: "boolean",
  windowsVerbatimArguments: "boolean",
  argv0: "string",
  shell: "boolean or string",
  uid: "number",
  gid: "number",
  killSignal: "string or number",
};

function checkOptions(options: Options): void {
  for (const [name, types] of Object.entries(OPTION_TYPES)) {
    const value = Reflect.get(options, name) ?? undefined;
    const isWrong = !types.includes(typeof value) || (name.endsWith("id") && value !== (value | 0));
    if (value !== undefined && isWrong)
      throw invalidArgType(`options.${name}`, `${types.includes(" ") ? "one " : ""}of type ${types}`, value);
    if (typeof value === "string") withoutNul(value, `options.${name}`);
  }
  const { timeout, killSignal } = options;
  if (!(Number.isInteger(timeout ?? 0) && (timeout ?? 0) >= 0))
    throw outOfRange("timeout", "an unsigned integer", timeout);
  if (killSignal === 0) throw nodeError(TypeError, "ERR_UNKNOWN_SIGNAL", "Unknown signal: 0");
  options.killSignal = signalNumber(killSignal ?? "SIGTERM");
}

export function maxBufferOf({ maxBuffer = DEFAULT_MAX_BUFFER }: Options): number {
  if (maxBuffer === null) return Number.POSITIVE_INFINITY;
  if (typeof maxBuffer === "number" && maxBuffer >= 0) return maxBuffer;
  throw outOfRange("options.maxBuffer", "a positive number", maxBuffer);
}

/** Reads the arguments of `spawn` and `spawnSync`. */
export function requestOf(file: unknown, second: unknown, third: unknown): SpawnRequest {
  validateString(file, "file");
  if (withoutNul(file, "file") === "") throw invalidArgValue("file", file, "cannot be empty");
  const hasArgs = Array.isArray(second) || second === undefined || second === null;
  if (!hasArgs && typeof second !== "object") throw invalidArgType("args", "of type object", second);
  const args = Array.isArray(second) ? second.map((word, index) => withoutNul(`${word}`, `args[${index}]`)) : [];
  const chosen = hasArgs ? third : second;
  if (chosen !== undefined) validateObject(chosen, "options");
  const options = { ...chosen } as Options;
  checkOptions(options);
  if ([options.uid, options.gid].some((id) => typeof id === "number" && id !== process.getuid?.()))
    throw spawnError({ code: "EPERM", errno: -1 }, "spawn", { file, argv: [file, ...args], env: {} });
  const env: Record<string, string> = {};
  const given = options.env ?? process.env;
  for (const name in given)
    if (given[name] !== undefined)
      env[withoutNul(name, `options.env['${name}']`)] = withoutNul(`${given[name]}`, `options.env['${name}']`);
  const url = (): typeof import("node:url") => loadBuiltin("url");
  const folder = options.cwd ?? "";
  const cwd = folder instanceof URL ? url().fileURLToPath(folder) : folder === "" ? undefined : folder;
  if (cwd !== undefined) validateString(cwd, "options.cwd");
  withoutNul(cwd ?? "", "options.cwd");
  const shell = options.shell === true ? "/bin/sh" : options.shell;
  const argv = shell ? [shell, "-c", [file, ...args].join(" ")] : [options.argv0 ?? file, ...args];
  return { program: { file: shell || file, argv, env, cwd, leadsGroup: options.detached }, options };
}

/** One entry for each of the child's descriptors. */
export function stdioOf(stdio: unknown = "pipe"): unknown[] {
  if (typeof stdio === "string" && /^(pipe|overlapped|ignore|inherit)$/.test(stdio)) return [stdio, stdio, stdio];
  if (!Array.isArray(stdio)) throw invalidArgValue("stdio", stdio);
  return Array.from({ length: Math.max(3, stdio.length) }, (_, fd) => stdio[fd] ?? (fd < 3 ? "pipe" : "ignore"));
}

export function slotOf(entry: unknown, fd: number): Slot {
  if (entry === "pipe" || entry === "overlapped") return fd === 0 ? "reads" : "writes";
  if (entry === "inherit") return fd;
  if (entry === "ignore") return entry;
  if (entry === "ipc") throw nodeError(Error, "ERR_IPC_SYNC_FORK", "IPC cannot be used with synchronous forks");
  if (typeof entry === "string")
    throw nodeError(
      TypeError,
      "ERR_INVALID_SYNC_FORK_INPUT",
      `Asynchronous forks do not support Buffer, TypedArray, DataView or string input: '${entry}'`,
    );
  const stream = entry as { fd?: unknown; _handle?: { fd?: unknown; readStop?(): void } };
  const own = typeof entry === "number" ? entry : (stream.fd ?? stream._handle?.fd);
  if (typeof own !== "number") throw invalidArgValue("stdio", entry);
  if (stream._handle) sharedStreams.add(stream);
  stream._handle?.readStop?.();
  return own;
}

export function spawnError({ code, errno }: Failure, call: string, { file, argv }: ChildProgram): Error {
  const syscall = `${call} ${file}`;
  return Object.assign(new Error(`${syscall} ${code}`), { errno, code, syscall, path: file, spawnargs: argv.slice(1) });
}
