import {
  O_APPEND,
  O_CREAT,
  O_DIRECTORY,
  O_EXCL,
  O_NOFOLLOW,
  O_RDONLY,
  O_RDWR,
  O_TRUNC,
  O_WRONLY,
} from "../../../fs/open-flags.ts";
import { FdFlag } from "../descriptors.ts";
import { Failure } from "../errno.ts";
import { followsLinks, pathArgument } from "../path-argument.ts";
import { Right, toRights, WRITING_RIGHTS } from "../rights.ts";
import { type SystemCalls, systemCall } from "../system-call.ts";

/** The kernel's flag for each bit of WASI's. */
const OPEN_FLAGS = [O_CREAT, O_DIRECTORY, O_EXCL, O_TRUNC];

const encoder = new TextEncoder();

function kernelFlags(openFlags: number, fdFlags: number, wanted: number): number {
  if (openFlags >>> OPEN_FLAGS.length || fdFlags & ~FdFlag.all) throw new Failure("EINVAL");
  const flags = OPEN_FLAGS.reduce((all, flag, bit) => (openFlags & (1 << bit) ? all | flag : all), 0);
  if (flags & O_CREAT && flags & O_DIRECTORY) throw new Failure("EINVAL");
  const writing = wanted & Right.read ? O_RDWR : O_WRONLY;
  return flags | (wanted & Right.write ? writing : O_RDONLY) | (fdFlags & FdFlag.append ? O_APPEND : 0);
}

const open = systemCall(
  "iiiiiIIii",
  (guest, from, lookupFlags, address, length, openFlags, base, _inheriting, fdFlags, resultAt): void => {
    const { process, memory, descriptors } = guest;
    const wanted = toRights(base);
    const flags = kernelFlags(openFlags, fdFlags, wanted) | (followsLinks(lookupFlags) ? 0 : O_NOFOLLOW);
    const needed = Right.open | (flags & O_CREAT ? Right.createFile : 0) | (flags & O_TRUNC ? Right.truncatePath : 0);
    const path = pathArgument(guest, needed, from, address, length);
    const result = memory.record(resultAt, 4);
    const { inheriting } = descriptors.get(from);
    if (wanted & (Right.read | Right.write) & ~inheriting) throw new Failure("ENOTCAPABLE");
    // Programs ask for rights loosely, so only reading and writing go by what was asked.
    const withheld = (wanted & Right.read ? 0 : Right.read) | (wanted & Right.write ? 0 : WRITING_RIGHTS);
    const fd = process.files.open(path, flags);
    descriptors.adopt(fd, inheriting & ~withheld, inheriting).flags = fdFlags;
    result.setUint32(0, fd, true);
  },
);

const link = systemCall("iiiiiii", (guest, fromFd, lookupFlags, from, fromLength, toFd, to, toLength): void => {
  guest.process.files.link(
    pathArgument(guest, Right.linkSource, fromFd, from, fromLength),
    pathArgument(guest, Right.linkTarget, toFd, to, toLength),
    followsLinks(lookupFlags),
  );
});

const rename = systemCall("iiiiii", (guest, fromFd, from, fromLength, toFd, to, toLength): void => {
  guest.process.files.rename(
    pathArgument(guest, Right.renameSource, fromFd, from, fromLength),
    pathArgument(guest, Right.renameTarget, toFd, to, toLength),
  );
});

const symlink = systemCall("iiiii", (guest, targetAt, targetLength, fd, address, length): void => {
  const path = pathArgument(guest, Right.symlink, fd, address, length);
  const target = guest.memory.path(targetAt, targetLength);
  // WASI forbids it, and the program's "/" is not the tree's.
  if (target.startsWith("/")) throw new Failure("EPERM");
  guest.process.files.symlink(target, path);
});

const readlink = systemCall("iiiiii", (guest, fd, address, length, bufferAt, room, resultAt): void => {
  const path = pathArgument(guest, Right.readlink, fd, address, length);
  const [buffer, result] = [guest.memory.bytes(bufferAt, room), guest.memory.record(resultAt, 4)];
  const target = encoder.encode(guest.process.files.readlink(path)).subarray(0, room);
  buffer.set(target);
  result.setUint32(0, target.length, true);
});

const unlink = systemCall("iii", (guest, fd, address, length): void => {
  guest.process.files.unlink(pathArgument(guest, Right.unlink, fd, address, length));
});

export const pathCalls: SystemCalls = {
  path_link: link,
  path_open: open,
  path_readlink: readlink,
  path_rename: rename,
  path_symlink: symlink,
  path_unlink_file: unlink,
};
