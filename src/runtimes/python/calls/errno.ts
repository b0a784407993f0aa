import { ErrnoError } from "../../../fs/errno.ts";

/** Emscripten's numbers. The guest turns them into Linux's before a program sees them. */
export const Errno = {
  E2BIG: 1,
  EACCES: 2,
  EAGAIN: 6,
  EBADF: 8,
  EBUSY: 10,
  ECHILD: 12,
  ECONNRESET: 15,
  EDEADLK: 16,
  EEXIST: 20,
  EFAULT: 21,
  // CPython would take Linux's number for EFBIG as Emscripten's EINTR, and try again for ever.
  EFBIG: 51,
  EILSEQ: 25,
  EINTR: 27,
  EINVAL: 28,
  EIO: 29,
  EISDIR: 31,
  ELOOP: 32,
  EMFILE: 33,
  EMLINK: 34,
  ENAMETOOLONG: 37,
  ENODEV: 43,
  ENOENT: 44,
  ENOEXEC: 45,
  ENOLCK: 46,
  ENOMEM: 48,
  ENOSPC: 51,
  ENOSYS: 52,
  ENOTCONN: 53,
  ENOTDIR: 54,
  ENOTEMPTY: 55,
  ENOTTY: 59,
  ENXIO: 60,
  EPERM: 63,
  EPIPE: 64,
  ERANGE: 68,
  EROFS: 69,
  ESPIPE: 70,
  ESRCH: 71,
  EXDEV: 75,
  ENOTSUP: 138,
} as const;

/** A failure that the kernel has no code for. */
export class CallError extends Error {
  readonly code: keyof typeof Errno;

  constructor(code: CallError["code"]) {
    super(code);
    this.code = code;
  }
}

/** Anything else is thrown on, and ends the process. */
export function errnoOf(error: unknown): number {
  if (!(error instanceof ErrnoError || error instanceof CallError)) throw error;
  const numbers: Readonly<Record<string, number>> = Errno;
  return numbers[error.code] ?? Errno.EIO;
}
