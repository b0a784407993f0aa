import type { OpenFile, Process, Task } from "../../../worker/syscalls.ts";
import type { GuestMemory } from "../engine/memory.ts";
import type { LibraryView } from "../library/view.ts";
import type { Extensions } from "../packages/extensions.ts";
import type { HeldOutput } from "./held-output.ts";
import type { LocalZone } from "./local-zone.ts";
import type { Mappings } from "./mappings.ts";

/** What system calls work on. */
export interface CallContext {
  readonly process: Process;
  readonly memory: GuestMemory;
  readonly library: LibraryView;
  readonly held: HeldOutput;
  readonly zone: LocalZone;
  readonly mappings: Mappings;
  /** What F_GETFL gives for each file that the process opened. */
  readonly flags: WeakMap<OpenFile, number>;
  /** How often the guest has asked for random bytes. */
  readonly draws: { count: number };
  /** For a process that runs in steps: how long it has nothing to do after this one. */
  readonly steps: { restMs: number };
  extensions(): Task<Extensions>;
}

/**
 * By the names in imports.wat, or by those that the guest's package sends through the gate in control.ts.
 * A call returns its result, or a task that does, or nothing. It throws an errno.
 */
export type Calls = Readonly<Record<string, (...args: never[]) => unknown>>;

export const BYTES_PER_UNIT = 8;

export function isTask(result: unknown): result is Task<number> {
  return typeof (result as Partial<Task<number>> | null | undefined)?.next === "function";
}
