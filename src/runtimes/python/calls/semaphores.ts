import { ErrnoError } from "../../../fs/errno.ts";
import type { Task } from "../../../worker/syscalls.ts";
import type { CallContext, Calls } from "./context.ts";

const BYTES_PER_SEMAPHORE = 16;

/** The value of each, by its handle. They last as long as their run. */
const semaphoresOfRun = new WeakMap<object, number[]>();

/** What guest/_multiprocessing.py asks. Each brings mapped files in step, as what a lock guards may be in one. */
export function semaphoreRequests({ process, mappings }: CallContext): Calls {
  const { clock } = process;
  const values = semaphoresOfRun.get(process.runKey) ?? [];
  semaphoresOfRun.set(process.runKey, values);

  function valueAt(handle: number): number {
    const value = Number.isInteger(handle) ? values[handle] : undefined;
    if (value === undefined) throw new ErrnoError("EINVAL");
    return value;
  }

  return {
    "semaphore.create"(value: number): number {
      if (!process.sharedMemory.claim(BYTES_PER_SEMAPHORE)) throw new ErrnoError("ENOMEM");
      return values.push(value | 0) - 1;
    },
    "semaphore.value": valueAt,
    *"semaphore.take"(handle: number, timeoutMs: number | null): Task<boolean> {
      const ready = (): boolean => valueAt(handle) > 0;
      const until = timeoutMs === null ? undefined : clock.monotonicMs() + (Number(timeoutMs) || 0);
      mappings.synchronize();
      while (!ready() && !(clock.monotonicMs() >= (until ?? Number.NaN))) yield { ready, until };
      if (!ready()) return false;
      values[handle] = valueAt(handle) - 1;
      mappings.synchronize();
      return true;
    },
    "semaphore.give"(handle: number, maximum: number): boolean {
      if (valueAt(handle) >= maximum) return false;
      mappings.synchronize();
      values[handle] = valueAt(handle) + 1;
      return true;
    },
  };
}
