import { done, type OpenFile, pipeStat, type Task } from "../../worker/syscalls.ts";

/** A stream for a tool, which reads as empty and drops what is written unless it is told what to do. */
export function stream(calls: Partial<Pick<OpenFile, "read" | "write">> = {}): OpenFile {
  return {
    read: (): Task<number> => done(0),
    write: (bytes): Task<number> => done(bytes.length),
    stat: pipeStat,
    readable: (): boolean => true,
    close(): void {},
    ...calls,
  };
}
