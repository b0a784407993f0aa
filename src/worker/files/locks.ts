import { ErrnoError } from "../../fs/errno.ts";
import type { Handle } from "../../fs/open-inodes.ts";
import type { Task } from "../scheduling/task.ts";

// Advisory file locks, as Linux has them. A sandbox's live processes are all on one worker and share one `Handle` for
// each open inode, so a lock on the handle binds every run of the sandbox.

export interface Lock {
  /** `flock` locks and `fcntl`'s record locks do not see each other. */
  readonly family: "flock" | "record";
  /** An open file, or for a classic record lock the descriptor table of a process. */
  readonly owner: object;
  /** "none" asks to unlock. */
  readonly mode: "shared" | "exclusive" | "none";
  readonly start: number;
  /** Infinity covers whatever is appended later. */
  readonly end: number;
  /** What F_GETLK tells of the holder. */
  readonly pid: number;
}

/** Each call looks at all of a file's locks. */
const MAX_LOCKS_PER_FILE = 1000;

const locksOn = new WeakMap<Handle, readonly Lock[]>();
/** What each blocked owner is waiting for. */
const awaited = new WeakMap<object, readonly [Handle, Lock]>();

const overlap = (one: Lock, other: Lock): boolean =>
  one.family === other.family && one.start < other.end && other.start < one.end;

/** The other owners' locks that stand in the way. */
export function conflictsWith(file: Handle, wanted: Lock): Lock[] {
  if (wanted.mode === "none") return [];
  const isInTheWay = (held: Lock): boolean =>
    held.owner !== wanted.owner && overlap(held, wanted) && (held.mode === "exclusive" || wanted.mode === "exclusive");
  return locksOn.get(file)?.filter(isInTheWay) ?? [];
}

/** True if those who are in the way wait, directly or through others, for the one who asks. */
function wouldDeadlock(file: Handle, wanted: Lock): boolean {
  const owners = new Set(conflictsWith(file, wanted).map(({ owner }) => owner));
  for (const owner of owners) {
    const wait = awaited.get(owner);
    for (const held of wait ? conflictsWith(...wait) : []) owners.add(held.owner);
  }
  return owners.has(wanted.owner);
}

/** Replaces whatever the owner holds in that range. */
function grant(file: Handle, wanted: Lock): void {
  const kept: Lock[] = [];
  let { start, end } = wanted;
  for (const held of locksOn.get(file) ?? []) {
    const isOwn = held.owner === wanted.owner && held.family === wanted.family;
    if (!isOwn || held.end < wanted.start || held.start > wanted.end) kept.push(held);
    else if (held.mode === wanted.mode) {
      start = Math.min(start, held.start);
      end = Math.max(end, held.end);
    } else {
      if (held.start < wanted.start) kept.push({ ...held, end: wanted.start });
      if (held.end > wanted.end) kept.push({ ...held, start: wanted.end });
    }
  }
  if (wanted.mode !== "none") kept.push({ ...wanted, start, end });
  if (kept.length > MAX_LOCKS_PER_FILE) throw new ErrnoError("ENOLCK");
  locksOn.set(file, kept);
}

/** Takes, changes or drops a lock. If it is in another's hands this waits, or else throws EAGAIN. */
export function* setLock(file: Handle, wanted: Lock, waits: boolean): Task<void> {
  // As on Linux, `flock` drops the old lock first, so two readers that both want to write do not wait for each other.
  if (wanted.family === "flock") grant(file, { ...wanted, mode: "none" });
  const ready = (): boolean => conflictsWith(file, wanted).length === 0;
  try {
    while (!ready()) {
      if (!waits) throw new ErrnoError("EAGAIN");
      if (wanted.family === "record" && wouldDeadlock(file, wanted)) throw new ErrnoError("EDEADLK");
      awaited.set(wanted.owner, [file, wanted]);
      yield { ready };
    }
  } finally {
    awaited.delete(wanted.owner);
  }
  grant(file, wanted);
}

export function releaseLocks(file: Handle, owner: object): void {
  const locks = locksOn.get(file);
  if (locks)
    locksOn.set(
      file,
      locks.filter((held) => held.owner !== owner),
    );
}
