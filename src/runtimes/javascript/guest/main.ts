import { Buffer } from "node:buffer";
import console from "node:console";
import type { GuestCell } from "../cells.ts";
import type { Invocation } from "../command-line.ts";
import { type Idle, queueMicrotask, runTask, turn } from "./core/event-loop.ts";
import { alignBuiltIns } from "./core/language.ts";
import { loadLazy } from "./core/lazy.ts";
import { copyBuiltIn, keepOriginals } from "./core/originals.ts";
import { moduleFailed, rejected, rejectionHandled } from "./core/rejections.ts";
import { installIntl } from "./intl/install.ts";
import { exposeReplGlobals, runEntry } from "./loader/entry.ts";
import { importMeta, moduleSource, resolveImport } from "./loader/esm.ts";
import { process, type Surroundings, startProcess } from "./process/process.ts";
import { timers } from "./timers/timers.ts";
import { errorMade, installTraces } from "./trace/stack.ts";
import { installWebGlobals } from "./web/globals.ts";

const HOST_ERRORS: Readonly<Record<string, ErrorConstructor>> = { TypeError, RangeError, SyntaxError, URIError };

/** All that the host asks of the guest library. */
const requests = {
  start(invocation: Invocation, env: Record<string, string>, surroundings: Surroundings): Idle {
    runTask(() => {
      startProcess(invocation, env, surroundings);
      runEntry(invocation);
    });
    return turn();
  },
  startCells(invocation: Invocation, env: Record<string, string>, surroundings: Surroundings): Idle {
    startProcess(invocation, env, surroundings);
    exposeReplGlobals(invocation);
    return { until: undefined, watches: [], outcome: { exitCode: 0, value: null } };
  },
  cell(cell: GuestCell): Idle {
    runTask(() => loadLazy("repl/cells").runCell(cell));
    return turn();
  },
  turn,
  errorMade,
  copyBuiltIn,
  rejected,
  rejectionHandled,
  moduleFailed,
  resolveImport,
  moduleSource,
  importMeta,
  throwHostError(name: string, message: string, code: string | undefined): never {
    const error = new (HOST_ERRORS[name] ?? Error)(message);
    if (error.name !== name) Object.defineProperty(error, "name", { value: name, writable: true, configurable: true });
    throw code === undefined ? error : Object.assign(error, { code });
  },
};

export type GuestRequests = typeof requests;

export function dispatch(name: keyof GuestRequests, first: never, second: never, third: never): unknown {
  return requests[name](first, second, third);
}

alignBuiltIns(globalThis);
installTraces(globalThis);
Object.assign(globalThis, { global: globalThis, queueMicrotask }, timers);
for (const [name, value] of Object.entries({ process, console, Buffer })) {
  Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
}
installWebGlobals();
installIntl(globalThis);
keepOriginals();
