import type { Stat } from "../../fs/inode.ts";

/** What a descriptor may be used for. WASI gives them 64 bits, and uses 30. */
export const Right = {
  datasync: 1 << 0,
  read: 1 << 1,
  seek: 1 << 2,
  setFlags: 1 << 3,
  sync: 1 << 4,
  tell: 1 << 5,
  write: 1 << 6,
  advise: 1 << 7,
  allocate: 1 << 8,
  createDirectory: 1 << 9,
  createFile: 1 << 10,
  linkSource: 1 << 11,
  linkTarget: 1 << 12,
  open: 1 << 13,
  readdir: 1 << 14,
  readlink: 1 << 15,
  renameSource: 1 << 16,
  renameTarget: 1 << 17,
  statPath: 1 << 18,
  truncatePath: 1 << 19,
  setPathTimes: 1 << 20,
  stat: 1 << 21,
  truncate: 1 << 22,
  setTimes: 1 << 23,
  symlink: 1 << 24,
  removeDirectory: 1 << 25,
  unlink: 1 << 26,
  poll: 1 << 27,
} as const;

export const ALL_RIGHTS = 2 ** 30 - 1;
export const WRITING_RIGHTS = Right.write | Right.allocate | Right.truncate;

const COMMON = Right.datasync | Right.sync | Right.setFlags | Right.stat | Right.setTimes;
const STREAM = COMMON | Right.read | Right.write | Right.poll;
const FILE = STREAM | Right.seek | Right.tell | Right.advise | Right.allocate | Right.truncate;
const FOLDER = COMMON | (Object.values(Right).reduce((all, right) => all | right) & ~FILE);

export function rightsFor(kind: Stat["kind"]): number {
  if (kind === "directory") return FOLDER;
  // A C library takes a device that cannot seek for a terminal, so devices keep those rights.
  return kind === "pipe" ? STREAM : FILE;
}

export function toRights(bits: bigint): number {
  return Number(bits & BigInt(ALL_RIGHTS));
}
