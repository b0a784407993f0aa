import { SandboxError } from "../../errors.ts";
import { Stopped } from "../../limits/budget.ts";
import type { Outcome } from "../scheduling/fiber.ts";
import type { KernelProcess } from "./kernel-process.ts";
import type { Ending } from "./process.ts";
import { Killed, Signal } from "./signals.ts";

/** Unwinds a process that has asked to exit. */
export class Exited {
  readonly code: number;

  constructor(code: number) {
    this.code = code & 0xff;
  }
}

const killedBy = (signal: number): Ending => ({ code: 128 + signal, signal });
const STOPPED: Ending = { ...killedBy(Signal.KILL), isStopped: true };

/** V8 and JavaScriptCore throw a RangeError, SpiderMonkey an InternalError. */
function isHostStackOverflow(error: unknown): boolean {
  return error instanceof Error && /call stack size|too much recursion/i.test(error.message);
}

function crash(process: KernelProcess, error: unknown): Ending {
  const { budget, output } = process.job;
  // An engine that was refused memory may fail in any way.
  const end = budget.refusedBy === "memory" ? process.outOfMemory() : budget.stop("crash");
  const message = `${process.argv[0]}: crashed: ${error instanceof Error ? error.message : error}`;
  process.job.crashCause ??= message;
  try {
    output.write("stderr", new TextEncoder().encode(`${message}\n`));
  } catch {
    // The output limit is reached, and the run has its reason already.
  }
  return endingOf(process, { error: end });
}

/** Stops the run too, if the outcome is one that no guest can have meant. */
export function endingOf(process: KernelProcess, outcome: Outcome): Ending {
  if ("value" in outcome) return { code: outcome.value & 0xff };
  const { error } = outcome;
  if (error instanceof Exited) return { code: error.code };
  if (error instanceof Killed) return killedBy(error.signal);
  if (error instanceof SandboxError) process.job.fail(error);
  else if (isHostStackOverflow(error)) process.job.budget.stop("stack");
  else if (!(error instanceof Stopped)) return crash(process, error);
  return STOPPED;
}
