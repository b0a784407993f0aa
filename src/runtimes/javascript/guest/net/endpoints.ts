// Where a socket listens or connects.

import { readFileSync, unlinkSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { type NodeError, notProvided } from "../core/errors.ts";
import type { AnyFunction } from "../core/validate.ts";

export type Options = Record<string, unknown>;

export const isPath = (value: unknown): value is string => typeof value === "string" && !(Number(value) >= 0);

/** The arguments of `connect` and `listen`: options, a path, or a port and a host, and then a callback. */
export function endpointOf(args: readonly unknown[]): [Options, AnyFunction | undefined] {
  const [first, second] = args;
  if (Array.isArray(first)) return first as [Options, AnyFunction | undefined];
  const last = args.at(-1);
  const callback = typeof last === "function" ? (last as AnyFunction) : undefined;
  if (typeof first === "object" && first !== null) return [first as Options, callback];
  if (isPath(first)) return [{ path: first }, callback];
  return [args.length === 0 ? {} : { port: first, ...(typeof second === "string" && { host: second }) }, callback];
}

// The kernel has only TCP. A Unix socket listens on a free port, and its file says which.

const MARK = "A socket on port ";

function checkPath(path: string): string {
  if (path.startsWith("\0")) throw notProvided("An abstract Unix socket");
  return resolve(path);
}

/** Gives the function that removes the file. */
export function publishPort(given: string, port: number): () => void {
  const path = checkPath(given);
  try {
    writeFileSync(path, `${MARK}${port}\n`, { flag: "wx", mode: 0o777 });
  } catch (error) {
    throw Object.assign(error as Error, { code: (error as NodeError).code === "EEXIST" ? "EADDRINUSE" : "EACCES" });
  }
  return (): void => {
    try {
      unlinkSync(path);
    } catch {
      // The program has removed it.
    }
  };
}

/** Zero, on which nothing listens, if the file is no socket. */
export function publishedPort(path: string): number {
  const text = readFileSync(checkPath(path), "latin1");
  return text.startsWith(MARK) ? Number(text.slice(MARK.length)) : 0;
}
