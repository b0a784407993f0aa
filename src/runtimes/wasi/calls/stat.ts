import type { Stat, TimeChanges } from "../../../fs/inode.ts";
import { Failure } from "../errno.ts";
import { cleared } from "../guest-memory.ts";
import { followsLinks, pathArgument } from "../path-argument.ts";
import { Right } from "../rights.ts";
import { type Guest, type SystemCalls, systemCall } from "../system-call.ts";
import { NS_PER_MS, toNanoseconds } from "./clocks.ts";

/** WASI has no type for a pipe, so that is "unknown". */
export const FILE_TYPES: Readonly<Record<Stat["kind"], number>> = {
  pipe: 0,
  device: 2,
  directory: 3,
  file: 4,
  symlink: 7,
};

const SET_TO_GIVEN = 1;
const SET_TO_NOW = 2;

/** WASI's times are unsigned. */
function timestamp(ms: number, restNs = 0): bigint {
  return toNanoseconds(Math.max(0, ms)) + BigInt(restNs);
}

function writeStat({ memory }: Guest, resultAt: number, stat: Stat): void {
  const result = cleared(memory.record(resultAt, 64));
  result.setUint8(0, stat.kind === "pipe" ? 0 : 1);
  result.setBigUint64(8, BigInt(stat.ino), true);
  result.setUint8(16, FILE_TYPES[stat.kind]);
  result.setUint32(24, stat.nlink, true);
  result.setBigUint64(32, BigInt(stat.size), true);
  result.setBigUint64(40, timestamp(stat.atimeMs, stat.atimeRestNs), true);
  result.setBigUint64(48, timestamp(stat.mtimeMs, stat.mtimeRestNs), true);
  result.setBigUint64(56, timestamp(stat.ctimeMs), true);
}

function chosenTime({ process }: Guest, given: bigint, choice: number): [ms?: number, restNs?: number] {
  if (choice === 0) return [];
  if (choice === SET_TO_NOW) return [process.clock.nowMs()];
  if (choice !== SET_TO_GIVEN) throw new Failure("EINVAL");
  const ns = BigInt.asUintN(64, given);
  return [Number(ns / BigInt(NS_PER_MS)), Number(ns % BigInt(NS_PER_MS))];
}

/** `flags` has two bits for each time. */
function timeChanges(guest: Guest, accessed: bigint, modified: bigint, flags: number): TimeChanges {
  const [atimeMs, atimeRestNs] = chosenTime(guest, accessed, flags & 3);
  const [mtimeMs, mtimeRestNs] = chosenTime(guest, modified, flags >>> 2);
  return { atimeMs, atimeRestNs, mtimeMs, mtimeRestNs };
}

export const statCalls: SystemCalls = {
  fd_filestat_get: systemCall("ii", (guest, fd, resultAt): void => {
    writeStat(guest, resultAt, guest.descriptors.get(fd, Right.stat).file.stat());
  }),
  fd_filestat_set_times: systemCall("iIIi", (guest, fd, accessed, modified, flags): void => {
    guest.descriptors.get(fd, Right.setTimes);
    guest.process.files.setAttributes(fd, timeChanges(guest, accessed, modified, flags));
  }),
  path_filestat_get: systemCall("iiiii", (guest, fd, lookupFlags, address, length, resultAt): void => {
    const path = pathArgument(guest, Right.statPath, fd, address, length);
    writeStat(guest, resultAt, guest.process.files.stat(path, followsLinks(lookupFlags)));
  }),
  path_filestat_set_times: systemCall(
    "iiiiIIi",
    (guest, fd, lookupFlags, address, length, accessed, modified, flags): void => {
      const path = pathArgument(guest, Right.setPathTimes, fd, address, length);
      guest.process.files.setAttributes(path, timeChanges(guest, accessed, modified, flags), followsLinks(lookupFlags));
    },
  ),
};
