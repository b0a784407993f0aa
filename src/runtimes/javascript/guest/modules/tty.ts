import { notProvided } from "../core/errors.ts";
import { system } from "../core/system.ts";

/** The standard streams count as these when they are terminals. No other can be made. */
function streamClass(streams: () => unknown[]): unknown {
  return class {
    constructor() {
      throw notProvided("Opening a terminal stream");
    }

    static [Symbol.hasInstance](value: { isTTY?: boolean }): boolean {
      return streams().includes(value) && value.isTTY === true;
    }
  };
}

export default {
  isatty: (fd: unknown): boolean => system.terminalSize(fd as number) !== undefined,
  ReadStream: streamClass(() => [process.stdin]),
  WriteStream: streamClass(() => [process.stdout, process.stderr]),
};
