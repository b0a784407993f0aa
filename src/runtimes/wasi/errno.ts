import { type ErrnoCode, ErrnoError } from "../../fs/errno.ts";

type WasiOnlyCode = "EFAULT" | "EILSEQ" | "ENOTCAPABLE" | "ENOTSOCK";

/** WASI's own numbers, which are not Linux's. */
const NUMBERS: Readonly<Record<ErrnoCode | WasiOnlyCode, number>> = {
  E2BIG: 1,
  EACCES: 2,
  EADDRINUSE: 3,
  ECONNREFUSED: 14,
  ECONNRESET: 15,
  EISCONN: 30,
  ENETUNREACH: 40,
  ENOTCONN: 53,
  EAGAIN: 6,
  EBADF: 8,
  EBUSY: 10,
  EDEADLK: 16,
  ENOLCK: 46,
  ECHILD: 12,
  EEXIST: 20,
  EFAULT: 21,
  EFBIG: 22,
  EILSEQ: 25,
  EINTR: 27,
  EINVAL: 28,
  EIO: 29,
  EISDIR: 31,
  ELOOP: 32,
  EMFILE: 33,
  EMLINK: 34,
  ENAMETOOLONG: 37,
  ENOENT: 44,
  ENOEXEC: 45,
  ENOMEM: 48,
  ENOSPC: 51,
  ENOSYS: 52,
  ENOTDIR: 54,
  ENOTEMPTY: 55,
  ENOTSOCK: 57,
  ENOTSUP: 58,
  ENOTTY: 59,
  ENXIO: 60,
  EPERM: 63,
  EPIPE: 64,
  EROFS: 69,
  ESPIPE: 70,
  ESRCH: 71,
  EXDEV: 75,
  ENOTCAPABLE: 76,
};

/** Fails a system call. It is no `Error`, because programs probe with calls that fail, and a stack trace is slow. */
export class Failure {
  readonly code: keyof typeof NUMBERS;

  constructor(code: keyof typeof NUMBERS) {
    this.code = code;
  }
}

/** What the guest is told. Anything but a failed call is thrown on. */
export function errnoOf(error: unknown): number {
  if (error instanceof Failure || error instanceof ErrnoError) return NUMBERS[error.code];
  throw error;
}
