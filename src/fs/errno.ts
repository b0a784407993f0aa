/** Linux's number and libuv's text for each error that a system call here can give. */
export const ERRNOS = {
  EPERM: [1, "operation not permitted"],
  ENOENT: [2, "no such file or directory"],
  ESRCH: [3, "no such process"],
  EINTR: [4, "interrupted system call"],
  EIO: [5, "i/o error"],
  ENXIO: [6, "no such device or address"],
  E2BIG: [7, "argument list too long"],
  ENOEXEC: [8, "exec format error"],
  EBADF: [9, "bad file descriptor"],
  ECHILD: [10, "no child processes"],
  EAGAIN: [11, "resource temporarily unavailable"],
  ENOMEM: [12, "not enough memory"],
  EACCES: [13, "permission denied"],
  EBUSY: [16, "resource busy or locked"],
  EEXIST: [17, "file already exists"],
  EXDEV: [18, "cross-device link not permitted"],
  ENOTDIR: [20, "not a directory"],
  EISDIR: [21, "illegal operation on a directory"],
  EINVAL: [22, "invalid argument"],
  EMFILE: [24, "too many open files"],
  ENOTTY: [25, "inappropriate ioctl for device"],
  EFBIG: [27, "file too large"],
  ENOSPC: [28, "no space left on device"],
  ESPIPE: [29, "invalid seek"],
  EROFS: [30, "read-only file system"],
  EMLINK: [31, "too many links"],
  EPIPE: [32, "broken pipe"],
  EDEADLK: [35, "resource deadlock avoided"],
  ENAMETOOLONG: [36, "name too long"],
  ENOLCK: [37, "no locks available"],
  ENOSYS: [38, "function not implemented"],
  ENOTEMPTY: [39, "directory not empty"],
  ELOOP: [40, "too many symbolic links encountered"],
  ENOTSOCK: [88, "socket operation on non-socket"],
  ENOTSUP: [95, "operation not supported on socket"],
  EADDRINUSE: [98, "address already in use"],
  ENETUNREACH: [101, "network is unreachable"],
  ECONNRESET: [104, "connection reset by peer"],
  EISCONN: [106, "socket is already connected"],
  ENOTCONN: [107, "socket is not connected"],
  ECONNREFUSED: [111, "connection refused"],
} as const;

export type ErrnoCode = keyof typeof ERRNOS;

export class ErrnoError extends Error {
  readonly code: ErrnoCode;
  /** Says more than the code's own text does. */
  readonly detail: string | undefined;

  constructor(code: ErrnoCode, detail?: string) {
    super(detail ?? ERRNOS[code][1]);
    this.detail = detail;
    this.code = code;
  }

  get errno(): number {
    return ERRNOS[this.code][0];
  }
}

/** Undefined when the call fails with an errno. */
export function attempt<Result>(call: () => Result): Result | undefined {
  try {
    return call();
  } catch (error) {
    if (error instanceof ErrnoError) return undefined;
    throw error;
  }
}
