// How a worker's process becomes a thread of its parent's.

import { nodeError } from "../core/errors.ts";
import { system } from "../core/system.ts";
import { inspect } from "../inspect/inspect.ts";
import { exitState } from "../process/exit.ts";
import { isError } from "../util/types.ts";
import { type Thread, thread } from "./identity.ts";
import { Link } from "./link.ts";

/** A worker's first notice. */
export interface Birth extends Thread {
  readonly ids: { readonly pid: number; readonly ppid: number };
  readonly execArgv: string[];
  readonly argv: string[];
}

function canBeSent(value: unknown): boolean {
  try {
    structuredClone(value);
    return true;
  } catch {
    return false;
  }
}

/** A clone of an error loses its name and its fields, such as `code`, so those go beside it. */
function describeFailure(error: unknown): [error: unknown, fields?: object] {
  if (!isError(error)) return [canBeSent(error) ? error : inspect(error)];
  const fields = Object.fromEntries(Object.entries(error).filter(([, value]) => canBeSent(value)));
  const copy = canBeSent(error) ? error : Object.assign(new Error(error.message), { stack: error.stack });
  return [copy, { name: error.name, ...fields }];
}

function forbid(name: string): () => never {
  const refuse = (): never => {
    throw nodeError(TypeError, "ERR_WORKER_UNSUPPORTED_OPERATION", `process.${name}() is not supported in workers`);
  };
  return Object.assign(refuse, { disabled: true });
}

export function becomeWorker(fd: number): void {
  const link = new Link(fd, true);
  let birth: Birth | undefined;
  link.onNotice = (_name, contents): void => {
    birth = contents as Birth;
  };
  link.onClose = (): never => system.exit(1);
  while (!birth) link.read();
  const { ids, execArgv, argv, ...own } = birth;
  Object.assign(thread, own);
  const { umask } = process;
  Object.assign(process, ids, {
    execArgv,
    argv,
    chdir: forbid("chdir"),
    abort: forbid("abort"),
    umask: (mask?: number): number => (mask === undefined ? umask() : forbid("umask")()),
  });
  exitState.handlerFailedCode = 1;
  exitState.report = (error): void => link.send("error", describeFailure(error));
  link.send("online", true);
}
