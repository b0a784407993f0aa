import { type Stat, timesAt } from "../fs/inode.ts";
import type { Task } from "./task.ts";

export type { Stat };

/** What a descriptor refers to. A null position means the file's own offset. Failures are `ErrnoError`s. */
export interface OpenFile {
  /** Returns the number of bytes read, which is 0 at the end. */
  read(into: Uint8Array, position: number | null): Task<number>;
  /** Returns the number of bytes written. `bytes` must be copied to outlive the call. */
  write(bytes: Uint8Array, position: number | null): Task<number>;
  stat(): Stat;
  /** True when a read would not block. */
  readable(): boolean;
  /** Called once, when the process closes its last descriptor for the file. */
  close(): void;
}

export function pipeStat(): Stat {
  return { kind: "pipe", ino: 0, mode: 0o600, nlink: 1, size: 0, ...timesAt(0) };
}
