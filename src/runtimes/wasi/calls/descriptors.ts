import { InodeFile } from "../../../worker/syscalls.ts";
import { FdFlag } from "../descriptors.ts";
import { Failure } from "../errno.ts";
import { cleared } from "../guest-memory.ts";
import { Right, toRights } from "../rights.ts";
import { type Guest, type SystemCalls, systemCall } from "../system-call.ts";
import { FILE_TYPES } from "./stat.ts";
import { toOffset } from "./transfer.ts";

const LAST_ADVICE = 5;

const encoder = new TextEncoder();

function getState({ memory, descriptors }: Guest, fd: number, resultAt: number): void {
  const { kind, flags, rights, inheriting } = descriptors.get(fd);
  const result = cleared(memory.record(resultAt, 24));
  result.setUint8(0, FILE_TYPES[kind]);
  result.setUint16(2, flags, true);
  result.setUint32(8, rights, true);
  result.setUint32(16, inheriting, true);
}

function setFlags({ descriptors }: Guest, fd: number, flags: number): void {
  const descriptor = descriptors.get(fd, Right.setFlags);
  if (flags & ~FdFlag.all) throw new Failure("EINVAL");
  descriptor.flags = flags;
  if (descriptor.file instanceof InodeFile) descriptor.file.appends = (flags & FdFlag.append) !== 0;
}

function setRights({ descriptors }: Guest, fd: number, base: bigint, inherited: bigint): void {
  const descriptor = descriptors.get(fd);
  const [rights, inheriting] = [toRights(base), toRights(inherited)];
  if (rights & ~descriptor.rights || inheriting & ~descriptor.inheriting) throw new Failure("ENOTCAPABLE");
  descriptor.rights = rights;
  descriptor.inheriting = inheriting;
}

function preopenName({ descriptors }: Guest, fd: number): Uint8Array {
  const { preopen } = descriptors.get(fd);
  if (preopen === undefined) throw new Failure("EBADF");
  return encoder.encode(preopen);
}

function getPreopen(guest: Guest, fd: number, resultAt: number): void {
  const { length } = preopenName(guest, fd);
  cleared(guest.memory.record(resultAt, 8)).setUint32(4, length, true);
}

function getPreopenName(guest: Guest, fd: number, address: number, room: number): void {
  const name = preopenName(guest, fd);
  if (name.length > room) throw new Failure("ENAMETOOLONG");
  guest.memory.bytes(address, room).set(name);
}

// Files are in memory, so advice and syncing have only their arguments to check.

function advise({ descriptors }: Guest, fd: number, offset: bigint, length: bigint, advice: number): void {
  descriptors.get(fd, Right.advise);
  if (offset < 0n || length < 0n || advice > LAST_ADVICE) throw new Failure("EINVAL");
}

function sync({ descriptors }: Guest, fd: number, right: number): void {
  if (descriptors.get(fd, right).kind === "pipe") throw new Failure("EINVAL");
}

function allocate({ process, descriptors }: Guest, fd: number, offset: bigint, length: bigint): void {
  const file = descriptors.seekable(fd, Right.allocate);
  if (offset < 0n || length <= 0n) throw new Failure("EINVAL");
  const end = toOffset(offset + length);
  if (end > file.stat().size) process.files.truncate(fd, end);
}

function setSize({ process, descriptors }: Guest, fd: number, size: bigint): void {
  descriptors.get(fd, Right.truncate);
  process.files.truncate(fd, toOffset(size));
}

export const descriptorCalls: SystemCalls = {
  fd_advise: systemCall("iIIi", advise),
  fd_allocate: systemCall("iII", allocate),
  fd_close: systemCall("i", ({ descriptors }, fd) => descriptors.close(fd)),
  fd_datasync: systemCall("i", (guest, fd) => sync(guest, fd, Right.datasync)),
  fd_fdstat_get: systemCall("ii", getState),
  fd_fdstat_set_flags: systemCall("ii", setFlags),
  fd_fdstat_set_rights: systemCall("iII", setRights),
  fd_filestat_set_size: systemCall("iI", setSize),
  fd_prestat_dir_name: systemCall("iii", getPreopenName),
  fd_prestat_get: systemCall("ii", getPreopen),
  fd_renumber: systemCall("ii", ({ descriptors }, from, to) => descriptors.renumber(from, to)),
  fd_sync: systemCall("i", (guest, fd) => sync(guest, fd, Right.sync)),
};
