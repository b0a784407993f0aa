import { notProvided } from "../core/errors.ts";

class ReadStream {
  constructor() {
    throw notProvided("A terminal");
  }
}

class WriteStream extends ReadStream {}

/** A process's streams are always pipes. */
export default { isatty: (): boolean => false, ReadStream, WriteStream };
