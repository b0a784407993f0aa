import type { Content } from "./content.ts";
import type { OrderedMap } from "./ordered-map.ts";
import { utf8Length } from "./paths.ts";

export const USER_ID = 1000;
export const MAX_LINKS = 1024;

/** The owner's permission bits. There is one user, so the others decide nothing. */
export const READ = 0o400;
export const WRITE = 0o200;
export const EXECUTE = 0o100;

/** A named pipe is kept as an empty file that has this bit, Linux's S_IFIFO, beside its permissions. */
export const FIFO = 0o10000;
export const PERMISSIONS = 0o7777;

/** One name of an inode. */
export interface Link {
  readonly parent: number;
  readonly name: string;
}

export interface Times {
  readonly atimeMs: number;
  readonly mtimeMs: number;
  readonly ctimeMs: number;
  readonly birthtimeMs: number;
  /** Nanoseconds to add to the two times that a program can set, which a number of milliseconds is too coarse for. */
  readonly atimeRestNs?: number;
  readonly mtimeRestNs?: number;
}

export interface Metadata {
  readonly ino: number;
  /** Permission bits, and `FIFO`. */
  readonly mode: number;
  readonly times: Times;
  /** Empty for the root, and for what is removed but still open. */
  readonly links: readonly Link[];
}

export interface FileBody {
  readonly kind: "file";
  readonly content: Content;
}

export interface DirectoryBody {
  readonly kind: "directory";
  readonly entries: OrderedMap<string, number>;
  readonly subfolders: number;
}

export interface SymlinkBody {
  readonly kind: "symlink";
  readonly target: string;
}

export const DEVICES = ["full", "null", "random", "stderr", "stdin", "stdout", "tty", "urandom", "zero"] as const;
export type Device = (typeof DEVICES)[number];

export interface DeviceBody {
  readonly kind: "device";
  readonly device: Device;
}

export type Body = FileBody | DirectoryBody | SymlinkBody | DeviceBody;
export type Inode = Metadata & Body;
export type FileInode = Metadata & FileBody;
export type DirectoryInode = Metadata & DirectoryBody;

export const EMPTY_DIRECTORY: DirectoryBody = { kind: "directory", entries: undefined, subfolders: 0 };

export interface Stat extends Times {
  readonly kind: Inode["kind"] | "pipe";
  readonly ino: number;
  /** Permission bits only. */
  readonly mode: number;
  readonly nlink: number;
  readonly size: number;
}

export function timesAt(now: number): Times {
  return { atimeMs: now, mtimeMs: now, ctimeMs: now, birthtimeMs: now };
}

export type TimeChanges = Partial<Pick<Times, "atimeMs" | "mtimeMs" | "atimeRestNs" | "mtimeRestNs">>;

/** A time that changes loses its old nanoseconds. */
export function timesWith(old: Times, changes: TimeChanges, ctimeMs: number): Times {
  const { atimeMs = old.atimeMs, mtimeMs = old.mtimeMs } = changes;
  const { atimeRestNs } = changes.atimeMs === undefined ? old : changes;
  const { mtimeRestNs } = changes.mtimeMs === undefined ? old : changes;
  const times = { atimeMs, mtimeMs, ctimeMs, birthtimeMs: old.birthtimeMs };
  if (!atimeRestNs && !mtimeRestNs) return times;
  return { ...times, atimeRestNs: atimeRestNs ?? 0, mtimeRestNs: mtimeRestNs ?? 0 };
}

/** What counts toward the disk limit. */
export function bytesOf(body: Body | undefined): number {
  if (body?.kind === "file") return body.content.size;
  return body?.kind === "symlink" ? utf8Length(body.target) : 0;
}

export const isFifo = (inode: Inode): boolean =>
  inode.kind === "file" && inode.mode > PERMISSIONS && !inode.content.size;

export function statOf(inode: Inode): Stat {
  const { ino, times } = inode;
  const kind = isFifo(inode) ? "pipe" : inode.kind;
  const mode = inode.mode & PERMISSIONS;
  if (inode.kind === "directory") return { kind, ino, mode, nlink: 2 + inode.subfolders, size: 4096, ...times };
  return { kind, ino, mode, nlink: inode.links.length, size: bytesOf(inode), ...times };
}

export function sameLink(first: Link | undefined, second: Link | undefined): boolean {
  return first?.parent === second?.parent && first?.name === second?.name;
}
