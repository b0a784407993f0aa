import { ErrnoError } from "../../fs/errno.ts";
import type { FileSystem } from "../../fs/file-system.ts";
import { O_ACCMODE, O_NONBLOCK, O_RDONLY, O_WRONLY } from "../../fs/open-flags.ts";
import type { Task } from "../scheduling/task.ts";
import type { OpenFile, Stat } from "./open-file.ts";
import type { Pipe } from "./pipe.ts";

// On Linux, opening one end of a named pipe waits for the other. `open` cannot wait here, so the first read or write does.

/** A named pipe that is in use. Its name is in the tree, but what passes through it never is. */
interface Fifo {
  /** Only its buffer: the counts below say which ends are open. */
  pipe: Pipe | undefined;
  readers: number;
  writers: number;
  /** Writers that came and went while there was no reader. On Linux each would still be waiting for one. */
  unmetWriters: number;
  /** Every open for reading and for writing so far. */
  readOpens: number;
  writeOpens: number;
}

const fifos = new WeakMap<FileSystem, Map<number, Fifo>>();

export function openFifo(fs: FileSystem, stat: Stat, flags: number, newPipe: () => Pipe): OpenFile {
  const inUse = fifos.get(fs) ?? new Map<number, Fifo>();
  const idle = { pipe: undefined, readers: 0, writers: 0, unmetWriters: 0, readOpens: 0, writeOpens: 0 };
  const fifo: Fifo = inUse.get(stat.ino) ?? idle;
  const reads = (flags & O_ACCMODE) !== O_WRONLY;
  const writes = (flags & O_ACCMODE) !== O_RDONLY;
  if (flags & O_NONBLOCK && !reads && fifo.readers === 0) throw new ErrnoError("ENXIO");
  fifo.pipe ??= newPipe();
  const { pipe } = fifo;
  fifos.set(fs, inUse.set(stat.ino, fifo));

  // This end has met the other once one is open, or has been since.
  const readOpensBefore = fifo.readOpens - fifo.readers;
  let writeOpensBefore = fifo.writeOpens - fifo.writers;
  if (reads && fifo.writers === 0 && fifo.unmetWriters > 0) {
    fifo.unmetWriters--;
    writeOpensBefore--;
  }
  fifo.readers += Number(reads);
  fifo.readOpens += Number(reads);
  fifo.writers += Number(writes);
  fifo.writeOpens += Number(writes);
  const hasMetReader = (): boolean => fifo.readOpens > readOpensBefore;
  const readable = (): boolean =>
    reads && (pipe.size > 0 || (fifo.writers === 0 && fifo.writeOpens > writeOpensBefore));
  const room = (): number => (!hasMetReader() ? 0 : fifo.readers > 0 ? pipe.room() : Number.POSITIVE_INFINITY);

  return {
    readable,
    room,
    peek: () => pipe.peek(),
    stat: () => stat,
    *read(into, position): Task<number> {
      if (!reads || position !== null) throw new ErrnoError(reads ? "ESPIPE" : "EBADF");
      while (into.length > 0 && !readable()) yield { ready: readable };
      return pipe.take(into);
    },
    *write(bytes, position): Task<number> {
      if (!writes || position !== null) throw new ErrnoError(writes ? "ESPIPE" : "EBADF");
      for (let at = 0; at < bytes.length; ) {
        while (room() === 0) yield { ready: (): boolean => room() > 0 };
        const piece = bytes.subarray(at, at + room());
        // A pipe of the writer's own run, so that SIGPIPE goes to the writer.
        const target = fifo.readers > 0 ? pipe : newPipe();
        if (target !== pipe) target.reader.close();
        target.put(piece);
        at += piece.length;
      }
      return bytes.length;
    },
    close(): void {
      fifo.readers -= Number(reads);
      fifo.writers -= Number(writes);
      if (!hasMetReader()) fifo.unmetWriters++;
      if (fifo.readers + fifo.writers > 0) return;
      pipe.reader.close();
      fifo.pipe = undefined;
      if (fifo.unmetWriters === 0) inUse.delete(stat.ino);
    },
  };
}
