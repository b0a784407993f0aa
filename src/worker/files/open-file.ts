import { type Stat, timesAt } from "../../fs/inode.ts";
import type { Task, Wait } from "../scheduling/task.ts";
import type { Tty } from "./tty.ts";

export type { Stat };

/** What a descriptor refers to. A null position means the file's own offset. Failures are `ErrnoError`s. */
export interface OpenFile {
  /** Returns the number of bytes read, which is 0 at the end. */
  read(into: Uint8Array, position: number | null): Task<number>;
  /** Writes all of `bytes`, and returns their number. They must be copied to outlive the call. */
  write(bytes: Uint8Array, position: number | null): Task<number>;
  stat(): Stat;
  /** True when a read would not block. */
  readable(): boolean;
  /** Some of the bytes that the next read would give, without taking them. */
  peek?(): Uint8Array;
  /** How much can be written without blocking, for a file that can block. */
  room?(): number;
  /** Set if the bytes come from outside the run, so that waiting for them is off the clock. */
  readonly isLive?: boolean;
  /** Set if the file is a terminal. */
  readonly tty?: Tty;
  /** Called for each of its descriptors, with the table that had it. */
  onDescriptorClosed?(table: object): void;
  /** Called once, when the last descriptor for the file is closed, in whichever process. */
  close(): void;
}

export function pipeStat(): Stat {
  return { kind: "pipe", ino: 0, mode: 0o600, nlink: 1, size: 0, ...timesAt(0) };
}

export const roomIn = (file: OpenFile): number => file.room?.() ?? Number.POSITIVE_INFINITY;

/** Over once any of the files can be read or written. */
export function waitForFiles(readers: readonly OpenFile[], writers: readonly OpenFile[], until?: number): Wait {
  const isSleep = readers.length + writers.length === 0;
  return {
    ready: (): boolean => readers.some((file) => file.readable()) || writers.some((file) => roomIn(file) > 0),
    until,
    on: isSleep ? "clock" : readers.some(({ isLive }) => isLive) ? "input" : undefined,
  };
}
