import type { EventEmitter } from "node:events";
import { inspect } from "node:util";
import { invalidArgType } from "../core/errors.ts";
import type { LoopHooks } from "../core/loop-hooks.ts";
import { system } from "../core/system.ts";
import { validateInteger } from "../core/validate.ts";
import { describeUncaught } from "../trace/uncaught.ts";

export const exitState = {
  code: undefined as number | string | null | undefined,
  isExiting: false,
  /** True while the main module's top-level await is unsettled. */
  isMainPending: false,
  handlerFailedCode: 7,
  /** From `setUncaughtExceptionCaptureCallback`. */
  capture: null as ((error: unknown) => void) | null,
  /** Tells of the error that ends the process. A worker tells its parent. */
  report: (error: unknown): void => system.write(2, describeUncaught(error)),
};

const UNSETTLED_AWAIT = 13;

export function setExitCode(code: unknown): void {
  if (code !== null && code !== undefined) {
    const number = typeof code === "string" && code !== "" && !Number.isNaN(Number(code)) ? Number(code) : code;
    if (typeof number !== "number") throw invalidArgType("code", "of type number", code);
    validateInteger(number, "code");
  }
  exitState.code = code as typeof exitState.code;
}

function announceExit(process: EventEmitter): void {
  if (exitState.isExiting) return;
  exitState.isExiting = true;
  process.emit("exit", Number(exitState.code ?? 0));
}

export function exit(process: EventEmitter): never {
  announceExit(process);
  // Packages such as signal-exit replace this, to hear of the very end.
  Reflect.get(process, "reallyExit").call(process, Number(exitState.code ?? 0));
  return system.exit(Number(exitState.code ?? 0));
}

export function asError(reason: unknown): unknown {
  if (typeof reason === "object" && reason !== null && Object.hasOwn(reason, "stack")) return reason;
  // The engine throws null when it has no memory for an error.
  if (reason === null && system.wasRefusedMemory()) return reason;
  const shown = typeof reason === "string" ? reason : inspect(reason);
  const error = new Error(`A promise was rejected with the reason "${shown}", and nothing handled it.`);
  return Object.assign(error, { name: "UnhandledPromiseRejection", code: "ERR_UNHANDLED_REJECTION" });
}

/** How errors and an idle loop end this process, or are kept from ending it by its listeners. */
export function loopHooksOf(process: EventEmitter): LoopHooks {
  const die = (error: unknown, code: number): never => {
    exitState.code = code;
    exitState.report(error);
    try {
      if (code === 1) announceExit(process);
    } catch {
      // The first error is the one that matters.
    }
    return system.exit(Number(exitState.code ?? code));
  };
  const uncaught: LoopHooks["uncaught"] = (error, origin) => {
    try {
      process.emit("uncaughtExceptionMonitor", error, origin);
      exitState.capture?.(error);
      if (exitState.capture || process.emit("uncaughtException", error, origin)) return;
    } catch (second) {
      die(second, exitState.handlerFailedCode);
    }
    die(error, 1);
  };
  const emit = (event: string, ...args: unknown[]): boolean => {
    try {
      return process.emit(event, ...args);
    } catch (error) {
      uncaught(error, "uncaughtException");
      return true;
    }
  };
  return {
    uncaught,
    unhandledRejection(reason: unknown, promise: Promise<unknown>): void {
      if (!emit("unhandledRejection", reason, promise)) uncaught(asError(reason), "unhandledRejection");
    },
    handledLate: (promise: Promise<unknown>): void => {
      if (emit("rejectionHandled", promise)) return;
      globalThis.process.emitWarning("Promise rejection was handled asynchronously", "PromiseRejectionHandledWarning");
    },
    drained: (): void => void process.emit("beforeExit", Number(exitState.code ?? 0)),
    finished(): never {
      if (exitState.isMainPending) exitState.code ??= UNSETTLED_AWAIT;
      try {
        announceExit(process);
      } catch (error) {
        uncaught(error, "uncaughtException");
      }
      return exit(process);
    },
  };
}
