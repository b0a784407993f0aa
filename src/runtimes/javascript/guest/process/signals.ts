import type { EventEmitter } from "node:events";
import type { ChildrenService } from "../../services/children.ts";
import { invalidArgType, nodeError } from "../core/errors.ts";
import { whenReadable } from "../core/event-loop.ts";
import { service } from "../core/host.ts";
import { loadBuiltin } from "../core/lazy.ts";
import { system } from "../core/system.ts";

const table = (): [string, number][] => Object.entries(loadBuiltin<typeof import("node:os")>("os").constants.signals);

export function signalNumber(signal: string | number): number {
  const number =
    signal === 0
      ? 0
      : table().find((entry) => entry.includes(typeof signal === "string" ? signal.toUpperCase() : signal))?.[1];
  if (number === undefined) throw nodeError(TypeError, "ERR_UNKNOWN_SIGNAL", `Unknown signal: ${signal}`);
  return number;
}

export const signalName = (signal: number): string => table().find(([, number]) => number === signal)?.[0] ?? "";

export function kill(pid: unknown, signal: string | number = "SIGTERM"): true {
  if (pid === null || Number(pid) !== (Number(pid) | 0)) throw invalidArgType("pid", "of type number", pid);
  const failure = service<ChildrenService>("children").kill(
    Number(pid),
    Number.isInteger(signal) ? Number(signal) : signalNumber(signal),
  );
  if (failure)
    throw Object.assign(new Error(`kill ${failure.code}`), {
      errno: failure.errno,
      code: failure.code,
      syscall: "kill",
    });
  return true;
}

/** Has the kernel pass on each signal for as long as the process has a listener for it. */
export function listenForSignals(process: EventEmitter): void {
  let signalFd: number | undefined;
  const watch = (fd: number): void => {
    whenReadable(fd, () => {
      watch(fd);
      const signal = system.takeSignal();
      if (signal) process.emit(signalName(signal), signalName(signal), signal);
    }).keepsAlive = false;
  };
  const update = (name: unknown, isCaught: boolean): void => {
    const signal = typeof name === "string" && name.startsWith("SIG") && table().find(([known]) => known === name)?.[1];
    if (!signal || process.listenerCount(name) > 0) return;
    system.handleSignal(signal, isCaught ? "catch" : "default");
    if (signalFd !== undefined) return;
    signalFd = system.openSignals();
    watch(signalFd);
  };
  process.on("newListener", (name) => update(name, true)).on("removeListener", (name) => update(name, false));
}
