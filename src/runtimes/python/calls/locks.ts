import { ErrnoError } from "../../../fs/errno.ts";
import { conflictsWith, InodeFile, interruptible, type Lock, setLock, type Task } from "../../../worker/syscalls.ts";
import type { CallContext } from "./context.ts";

interface LockCommand {
  readonly action: "get" | "set" | "await";
  /** Linux's newer kind of record lock belongs to the open file, and not to the process. */
  readonly isOwnedByFile: boolean;
}

const RECORD_COMMANDS: Readonly<Record<number, LockCommand>> = {
  12: { action: "get", isOwnedByFile: false },
  13: { action: "set", isOwnedByFile: false },
  14: { action: "await", isOwnedByFile: false },
  36: { action: "get", isOwnedByFile: true },
  37: { action: "set", isOwnedByFile: true },
  38: { action: "await", isOwnedByFile: true },
};
/** No real command. guest/_sandglass/locks.py sends `flock` this way, with its operation as the argument. */
const FLOCK_COMMAND = -1;

/** By F_RDLCK, F_WRLCK and F_UNLCK. */
const RECORD_MODES: readonly Lock["mode"][] = ["shared", "exclusive", "none"];
/** By LOCK_SH, LOCK_EX and LOCK_UN. */
const FLOCK_MODES: Readonly<Record<number, Lock["mode"]>> = { 1: "shared", 2: "exclusive", 8: "none" };
const LOCK_NB = 4;
/** The fields of `struct flock`. */
const Field = { type: 0, whence: 2, start: 8, length: 16, pid: 24, end: 32 } as const;
const UNITS_PER_LOCK = 2000;

export const isLockCommand = (command: number): boolean => command === FLOCK_COMMAND || command in RECORD_COMMANDS;

/** `flock`, and the locking commands of `fcntl`. */
export function* lockCall(context: CallContext, fd: number, command: number, argument: number): Task<number> {
  const { process, memory, mappings } = context;
  const { pid, files } = process;
  const file = files.get(fd);
  process.charge(UNITS_PER_LOCK);
  // Anything else is a stream or the read-only library, neither of which has contents that a lock could protect.
  if (!(file instanceof InodeFile)) throw new ErrnoError("ENOLCK");

  function* set(lock: Lock, waits: boolean, { handle }: InodeFile): Task<number> {
    mappings.synchronize();
    yield* interruptible(process, setLock(handle, lock, waits));
    mappings.synchronize();
    return 0;
  }

  if (command === FLOCK_COMMAND) {
    const operation = memory.word(argument);
    const mode = FLOCK_MODES[operation & ~LOCK_NB];
    if (!mode) throw new ErrnoError("EINVAL");
    const lock: Lock = { family: "flock", owner: file, mode, start: 0, end: Number.POSITIVE_INFINITY, pid };
    return yield* set(lock, !(operation & LOCK_NB), file);
  }

  const { action, isOwnedByFile } = RECORD_COMMANDS[command] as LockCommand;
  const fields = memory.struct(memory.word(argument), Field.end);
  const mode = RECORD_MODES[fields.getInt16(Field.type, true)];
  const origin = [0, file.offset, file.stat().size][fields.getInt16(Field.whence, true)] ?? Number.NaN;
  const from = origin + Number(fields.getBigInt64(Field.start, true));
  const length = Number(fields.getBigInt64(Field.length, true));
  const start = Math.min(from, from + length);
  if (!mode || !(start >= 0)) throw new ErrnoError("EINVAL");
  const end = length === 0 ? Number.POSITIVE_INFINITY : Math.max(from, from + length);
  const owner = isOwnedByFile ? file : files.lockOwner;
  const lock: Lock = { family: "record", owner, mode, start, end, pid: isOwnedByFile ? -1 : pid };
  if (action !== "get") {
    if (mode === "shared" ? !file.isOpenForReading : mode === "exclusive" && !file.writable)
      throw new ErrnoError("EBADF");
    return yield* set(lock, action === "await", file);
  }
  const [held] = conflictsWith(file.handle, lock);
  fields.setInt16(Field.type, RECORD_MODES.indexOf(held?.mode ?? "none"), true);
  if (held) {
    fields.setInt16(Field.whence, 0, true);
    fields.setBigInt64(Field.start, BigInt(held.start), true);
    fields.setBigInt64(Field.length, BigInt(Number.isFinite(held.end) ? held.end - held.start : 0), true);
    fields.setInt32(Field.pid, held.pid, true);
  }
  return 0;
}
