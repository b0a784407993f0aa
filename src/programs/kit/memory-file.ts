import { done, type OpenFile, pipeStat, type Task } from "../../worker/syscalls.ts";

/** Bytes in memory, for a `Reader`. */
export function fileOf(bytes: Uint8Array): OpenFile {
  let rest = bytes;
  return {
    read(into): Task<number> {
      const piece = rest.subarray(0, into.length);
      into.set(piece);
      rest = rest.subarray(piece.length);
      return done(piece.length);
    },
    write: () => done(0),
    stat: pipeStat,
    readable: () => true,
    close(): void {},
  };
}
