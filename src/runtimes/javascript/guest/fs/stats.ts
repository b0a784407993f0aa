import { USER_ID } from "../../../../fs/inode.ts";
import type { StatRow } from "../../services/fs.ts";
import { constants } from "./constants.ts";

export type Kind = StatRow[0];

/** For each kind, its bits in a mode and libuv's number for it in a listing. */
const KINDS = {
  file: [constants.S_IFREG, 1],
  directory: [constants.S_IFDIR, 2],
  symlink: [constants.S_IFLNK, 3],
  pipe: [constants.S_IFIFO, 4],
  device: [constants.S_IFCHR, 6],
} as const;

const TIMES = ["atime", "mtime", "ctime", "birthtime"];
const TYPE = Symbol("type");
const IS = Symbol("is");

abstract class Typed {
  abstract [IS](kind: Kind): boolean;

  isFile(): boolean {
    return this[IS]("file");
  }
  isDirectory(): boolean {
    return this[IS]("directory");
  }
  isSymbolicLink(): boolean {
    return this[IS]("symlink");
  }
  isFIFO(): boolean {
    return this[IS]("pipe");
  }
  isCharacterDevice(): boolean {
    return this[IS]("device");
  }
  isBlockDevice(): boolean {
    return false;
  }
  isSocket(): boolean {
    return false;
  }
}

export class Stats extends Typed {
  declare mode: number | bigint;

  [IS](kind: Kind): boolean {
    return (Number(this.mode) & constants.S_IFMT) === KINDS[kind][0];
  }
}

class BigIntStats extends Stats {}

export function toStats([kind, ino, permissions, nlink, size, ...times]: StatRow, bigint?: boolean): Stats {
  const mode = KINDS[kind][0] | permissions;
  const blocks = kind === "symlink" ? 0 : Math.ceil(size / 4096) * 8;
  const fields: Record<string, number | bigint | Date> = {
    dev: 1,
    mode,
    nlink,
    uid: USER_ID,
    gid: USER_ID,
    rdev: 0,
    blksize: 4096,
    ino,
    size,
    blocks,
  };
  const addTimes = (suffix: string, convert: (ms: number) => number | bigint | Date): void => {
    for (let index = 0; index < TIMES.length; index++) fields[TIMES[index] + suffix] = convert(times[index] as number);
  };
  addTimes("Ms", Number);
  if (bigint) {
    for (const name of Object.keys(fields)) fields[name] = BigInt(Math.floor(fields[name] as number));
    addTimes("Ns", (ms): bigint => BigInt(Math.round(ms * 1000)) * 1000n);
  }
  addTimes("", (ms): Date => new Date(Math.round(ms)));
  return Object.setPrototypeOf(fields, (bigint ? BigIntStats : Stats).prototype);
}

export class Dirent extends Typed {
  name: string | Buffer;
  parentPath: string;
  path: string;
  [TYPE]: number;

  constructor(name: string | Buffer, kind: Kind, parentPath: string) {
    super();
    this.name = name;
    this.parentPath = this.path = parentPath;
    this[TYPE] = KINDS[kind][1];
  }

  [IS](kind: Kind): boolean {
    return this[TYPE] === KINDS[kind][1];
  }
}
