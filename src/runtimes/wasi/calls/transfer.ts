import { ErrnoError } from "../../../fs/errno.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { FdFlag } from "../descriptors.ts";
import { Failure } from "../errno.ts";
import { Right } from "../rights.ts";
import { ENTRY_UNITS, type Guest, SLICE_BYTES, type SystemCall, type SystemCalls, systemCall } from "../system-call.ts";

/** As on Linux, so that the count fits a signed 32-bit number. */
const MAX_BYTES = 0x7ffff000;

type Direction = "read" | "write";

interface Request {
  readonly fd: number;
  readonly vectorsAt: number;
  readonly count: number;
  readonly position: number | null;
  readonly resultAt: number;
}

export function toOffset(value: bigint): number {
  if (value < 0n) throw new Failure("EINVAL");
  if (value > Number.MAX_SAFE_INTEGER) throw new Failure("EFBIG");
  return Number(value);
}

function* transfer({ process, memory, descriptors }: Guest, direction: Direction, request: Request): Task<void> {
  const { position } = request;
  const { file, flags } = descriptors.get(request.fd, Right[direction] | (position === null ? 0 : Right.seek));
  const buffers = memory.vectors(request.vectorsAt, request.count);
  const result = memory.record(request.resultAt, 4);
  process.charge(request.count * ENTRY_UNITS);
  const isRead = direction === "read";
  if (isRead && flags & FdFlag.nonblock && buffers.length > 0 && !file.readable()) throw new Failure("EAGAIN");
  let total = 0;
  try {
    moving: for (const buffer of buffers) {
      for (let at = 0; at < buffer.length; at += SLICE_BYTES) {
        // A read that has something to give does not wait for more.
        if (total === MAX_BYTES || (isRead && total > 0 && !file.readable())) break moving;
        const slice = buffer.subarray(at, at + Math.min(SLICE_BYTES, MAX_BYTES - total));
        const moved = yield* file[direction](slice, position === null ? null : position + total);
        const passesSlice = Math.floor((total + moved) / SLICE_BYTES) > Math.floor(total / SLICE_BYTES);
        total += moved;
        process.charge(moved);
        if (moved < slice.length) break moving;
        if (passesSlice) yield;
      }
    }
  } catch (error) {
    // What was moved is reported. The next call meets the error again.
    if (total === 0 || !(error instanceof ErrnoError)) throw error;
  }
  result.setUint32(0, total, true);
}

function atOwnOffset(direction: Direction): SystemCall {
  return systemCall("iiii", (guest, fd, vectorsAt, count, resultAt) =>
    transfer(guest, direction, { fd, vectorsAt, count, position: null, resultAt }),
  );
}

function atGivenOffset(direction: Direction): SystemCall {
  return systemCall("iiiIi", (guest, fd, vectorsAt, count, offset, resultAt) =>
    transfer(guest, direction, { fd, vectorsAt, count, position: toOffset(offset), resultAt }),
  );
}

function seek({ memory, descriptors }: Guest, fd: number, offset: bigint, whence: number, resultAt: number): void {
  const onlyTells = offset === 0n && whence === 1;
  const file = descriptors.seekable(fd, onlyTells ? Right.tell : Right.seek);
  const result = memory.record(resultAt, 8);
  const base = [0, file.offset, file.stat().size][whence];
  if (base === undefined) throw new Failure("EINVAL");
  file.offset = toOffset(BigInt(base) + offset);
  result.setBigUint64(0, BigInt(file.offset), true);
}

export const transferCalls: SystemCalls = {
  fd_pread: atGivenOffset("read"),
  fd_pwrite: atGivenOffset("write"),
  fd_read: atOwnOffset("read"),
  fd_seek: systemCall("iIii", seek),
  fd_tell: systemCall("ii", (guest, fd, resultAt) => seek(guest, fd, 0n, 1, resultAt)),
  fd_write: atOwnOffset("write"),
};
