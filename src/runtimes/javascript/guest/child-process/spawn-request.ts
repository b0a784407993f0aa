import type { ChildProgram, ChildrenService, Failure, Slot } from "../../services/children.ts";
import { invalidArgType, invalidArgValue, nodeError } from "../core/errors.ts";
import { service } from "../core/host.ts";
import { loadBuiltin } from "../core/lazy.ts";
import { validateInteger, validateObject, validateString } from "../core/validate.ts";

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

export const DEFAULT_MAX_BUFFER = 1024 * 1024;

function withoutNul(value: string, name: string): string {
  if (value.includes("\0")) throw invalidArgValue(name, value, "must be a string without null bytes");
  return value;
}

/** Reads the arguments of `spawn` and `spawnSync`. */
export function requestOf(file: unknown, second: unknown, third: unknown): SpawnRequest {
  validateString(file, "file");
  if (withoutNul(file, "file") === "") throw invalidArgValue("file", file, "cannot be empty");
  const hasArgs = Array.isArray(second) || second === undefined || second === null;
  if (!hasArgs && typeof second !== "object") throw invalidArgType("args", "of type object", second);
  const options = ((hasArgs ? third : second) ?? {}) as Options;
  validateObject(options, "options");
  const args = Array.isArray(second) ? second.map((word, index) => withoutNul(`${word}`, `args[${index}]`)) : [];
  if (options.timeout !== undefined && options.timeout !== null) validateInteger(options.timeout, "timeout", 0);
  if ([options.uid, options.gid].some((id) => typeof id === "number" && id !== process.getuid?.()))
    throw spawnError({ code: "EPERM", errno: -1 }, "spawn", { file, argv: [file, ...args], env: {} });
  const env: Record<string, string> = {};
  const given = options.env ?? process.env;
  for (const name in given)
    if (given[name] !== undefined) env[name] = withoutNul(`${given[name]}`, `options.env['${name}']`);
  const url = (): typeof import("node:url") => loadBuiltin("url");
  const cwd =
    typeof options.cwd === "object" && options.cwd ? url().fileURLToPath(options.cwd) : options.cwd || undefined;
  if (cwd !== undefined) validateString(cwd, "options.cwd");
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
  const stream = entry as { fd?: unknown; share?: () => unknown };
  const own = typeof entry === "number" ? entry : (stream.share?.() ?? stream.fd);
  if (typeof own !== "number") throw invalidArgValue("stdio", entry);
  return own;
}

export function spawnError({ code, errno }: Failure, call: string, { file, argv }: ChildProgram): Error {
  const syscall = `${call} ${file}`;
  return Object.assign(new Error(`${syscall} ${code}`), { errno, code, syscall, path: file, spawnargs: argv.slice(1) });
}
