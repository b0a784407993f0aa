import { type ErrnoCode, ErrnoError } from "../../fs/errno.ts";
import { singleQuoted } from "../../single-quoted.ts";

/** Ends a utility, which prints "name: message". Without a status, it exits with its usual one for failure. */
export class Failure extends Error {
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

/** A failure that is followed by the line that points to `--help`. */
export class UsageFailure extends Failure {}

/** Where glibc's words are not libuv's. */
const GLIBC_TEXTS: Partial<Record<ErrnoCode, string>> = {
  EIO: "Input/output error",
  ENOMEM: "Cannot allocate memory",
  EBUSY: "Device or resource busy",
  EEXIST: "File exists",
  EXDEV: "Invalid cross-device link",
  EISDIR: "Is a directory",
  ESPIPE: "Illegal seek",
  ENAMETOOLONG: "File name too long",
  ELOOP: "Too many levels of symbolic links",
  ENOTSUP: "Operation not supported",
};

/** C's text for a failed system call. Anything else that was caught is thrown again. */
export function strerror(error: unknown): string {
  if (!(error instanceof ErrnoError)) throw error;
  return GLIBC_TEXTS[error.code] ?? error.message.charAt(0).toUpperCase() + error.message.slice(1);
}

/** Makes a system call, and turns its errno into the failure "context: reason". */
export function orFail<Result>(context: string, call: () => Result, status?: number): Result {
  try {
    return call();
  } catch (error) {
    throw new Failure(`${context}: ${strerror(error)}`, status);
  }
}

/** A file's name in a sentence: `cannot open 'a b'`. */
export const quoteName = (name: string): string =>
  name.includes("'") && !/["$`\\]/.test(name) ? `"${name}"` : singleQuoted(name);

/** A file's name before a colon, which is quoted only if a shell would need it. */
export const quoteIfNeeded = (name: string): string =>
  /^[\w%+,./@\u0080-\uffff-]+$/.test(name) ? name : quoteName(name);

/** Any other word from the user: `invalid number: ‘x’`. */
export const quoteWord = (word: string): string => `‘${word}’`;
