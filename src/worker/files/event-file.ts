import { ErrnoError } from "../../fs/errno.ts";
import { type OpenFile, pipeStat } from "./open-file.ts";

function refuse(): never {
  throw new ErrnoError("EINVAL");
}

/** A file that is only ever polled, as a pidfd is, so that an event loop can wait for anything that it can for a pipe. */
export function eventFile(hasHappened: () => boolean): OpenFile {
  return {
    read: refuse,
    write: refuse,
    stat: pipeStat,
    readable: hasHappened,
    room: (): number => 0,
    close(): void {},
  };
}
