import { ErrnoError } from "../../../fs/errno.ts";
import type { MemoryAccount } from "../../../limits/memory-account.ts";
import { type OpenFile, pipeStat } from "../../../worker/open-file.ts";
import { done, type Task } from "../../../worker/task.ts";
import { CallError } from "./errno.ts";

const CAPACITY = 65_536;

function wrongEnd(): never {
  throw new ErrnoError("EBADF");
}

/** A pipe with both ends in one process. Nothing could end a wait on it, so waiting is EDEADLK. */
export function openPipe(account: MemoryAccount): [reader: OpenFile, writer: OpenFile] {
  if (!account.claim(CAPACITY)) throw new ErrnoError("ENOMEM");
  const buffer = new Uint8Array(CAPACITY);
  let used = 0;
  let hasReader = true;
  let hasWriter = true;
  const reader: OpenFile = {
    read(into: Uint8Array, position: number | null): Task<number> {
      if (position !== null) throw new ErrnoError("ESPIPE");
      if (into.length > 0 && !reader.readable()) throw new CallError("EDEADLK");
      const count = Math.min(into.length, used);
      into.set(buffer.subarray(0, count));
      buffer.copyWithin(0, count, used);
      used -= count;
      return done(count);
    },
    write: wrongEnd,
    stat: pipeStat,
    readable: (): boolean => used > 0 || !hasWriter,
    close(): void {
      hasReader = false;
      account.release(CAPACITY);
    },
  };
  const writer: OpenFile = {
    read: wrongEnd,
    write(bytes: Uint8Array, position: number | null): Task<number> {
      if (position !== null) throw new ErrnoError("ESPIPE");
      if (!hasReader) throw new ErrnoError("EPIPE");
      const fitting = bytes.subarray(0, CAPACITY - used);
      if (fitting.length === 0 && bytes.length > 0) throw new CallError("EDEADLK");
      buffer.set(fitting, used);
      used += fitting.length;
      return done(fitting.length);
    },
    stat: pipeStat,
    readable: (): boolean => false,
    close(): void {
      hasWriter = false;
    },
  };
  return [reader, writer];
}
