import { type DirectoryInode, READ } from "../../../fs/inode.ts";
import { inodeAt } from "../../../fs/tree.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { type ListedName, Listing } from "../listing.ts";
import { pathArgument } from "../path-argument.ts";
import { Right } from "../rights.ts";
import { ENTRY_UNITS, type Guest, type SystemCalls, systemCall } from "../system-call.ts";
import { FILE_TYPES } from "./stat.ts";

const HEADER_BYTES = 24;
const NAMES_PER_TURN = 256;

const encoder = new TextEncoder();

function encodeEntry({ name, ino, next }: ListedName, type: number): Uint8Array {
  const text = encoder.encode(name);
  const entry = new Uint8Array(HEADER_BYTES + text.length);
  const header = new DataView(entry.buffer);
  header.setBigUint64(0, BigInt(next), true);
  header.setBigUint64(8, BigInt(ino), true);
  header.setUint32(16, text.length, true);
  header.setUint8(20, type);
  entry.set(text, HEADER_BYTES);
  return entry;
}

function listingOf({ descriptors }: Guest, fd: number, afresh: boolean): Listing {
  const descriptor = descriptors.folder(fd, Right.readdir);
  if (afresh || !descriptor.listing) {
    const { fs, inode } = descriptors.seekable(fd, 0);
    fs.demand(inode, READ);
    descriptor.listing = new Listing(inode as DirectoryInode);
  }
  return descriptor.listing;
}

/** A cookie is the number of names to pass over. The last entry is cut off if it does not fit. */
function* readdir(guest: Guest, fd: number, at: number, room: number, cookie: bigint, resultAt: number): Task<void> {
  const { process, memory } = guest;
  const skipped = Number(BigInt.asUintN(64, cookie));
  const listing = listingOf(guest, fd, skipped === 0);
  const [buffer, result] = [memory.bytes(at, room), memory.record(resultAt, 4)];
  const { fs } = guest.descriptors.seekable(fd, 0);
  const { bookmark } = listing;
  let used = 0;
  let listed = listing.after(bookmark && bookmark.next <= skipped ? bookmark : undefined);
  for (; listed && used < room; listed = listing.after(listed)) {
    process.charge(ENTRY_UNITS);
    if (listed.next % NAMES_PER_TURN === 0) yield;
    const inode = listed.next > skipped && inodeAt(fs.tree, listed.ino);
    if (!inode) continue;
    const entry = encodeEntry(listed, FILE_TYPES[inode.kind]);
    if (used + entry.length <= room) listing.bookmark = listed;
    buffer.set(entry.subarray(0, room - used), used);
    used = Math.min(room, used + entry.length);
  }
  process.charge(used);
  result.setUint32(0, used, true);
}

function makeFolder(guest: Guest, fd: number, address: number, length: number): void {
  guest.process.files.mkdir(pathArgument(guest, Right.createDirectory, fd, address, length));
}

function removeFolder(guest: Guest, fd: number, address: number, length: number): void {
  guest.process.files.rmdir(pathArgument(guest, Right.removeDirectory, fd, address, length));
}

export const folderCalls: SystemCalls = {
  fd_readdir: systemCall("iiiIi", readdir),
  path_create_directory: systemCall("iii", makeFolder),
  path_remove_directory: systemCall("iii", removeFolder),
};
