import { attempt, ERRNOS, ErrnoError } from "../../../fs/errno.ts";
import { O_RDWR } from "../../../fs/open-flags.ts";
import {
  COOKED,
  Exited,
  eventFile,
  type OpenFile,
  PipeEnd,
  type Process,
  RAW,
  roomIn,
  type SignalAction,
  Socket,
  type Task,
  type Wait,
  waitForFiles,
} from "../../../worker/syscalls.ts";
import { FIRST_HIDDEN_FD, type ProcessContext } from "./service.ts";

export interface ProcessService {
  write(fd: number, data: string | Uint8Array): Task<void>;
  /** Empty at the end of the file. */
  read(fd: number, most: number): Task<Uint8Array>;
  readAllText(fd: number): Task<string>;
  /** Never blocks. Returns how much it wrote, or -1 if the reader has gone. */
  writeSome(fd: number, bytes: Uint8Array): Task<number>;
  close(fd: number): void;
  openNull(): number;
  /** `watch` is a descriptor to read, or the complement of one to write. */
  isReady(watch: number): boolean;
  terminalSize(fd: number): [cols: number, rows: number] | undefined;
  setRawMode(fd: number, isRaw: boolean): void;
  handleSignal(signal: number, action: SignalAction): void;
  /** A descriptor that is readable while `takeSignal` has one to give. */
  openSignals(): number;
  takeSignal(): number | undefined;
  monotonicMs(): number;
  /** The same, when it is the program that asks. */
  readClock(): number;
  takeSpunMs(): number;
  cwd(): string;
  chdir(path: string): { code: string; errno: number; text: string } | undefined;
  /** Returns the one before. */
  umask(mask: number | undefined): number;
  memory(): { limit: number; used: number; live: number };
  wasRefusedMemory(): boolean;
  exit(code: number): never;
}

const MAX_READ_BYTES = 65_536;
const encoder = new TextEncoder();

/** What the event loop waits for. A descriptor that the program has closed is ready, so that its user hears EBADF. */
export function waitFor({ files }: Process, watches: readonly number[], until?: number): Wait {
  const filesOf = (fds: number[]): OpenFile[] =>
    fds.map((fd) => files.find(fd) ?? { ...eventFile(() => true), room: undefined });
  const writers = watches.filter((watch) => watch < 0).map((watch) => ~watch);
  return waitForFiles(filesOf(watches.filter((watch) => watch >= 0)), filesOf(writers), until);
}

export function* writeWhatFits(process: Process, fd: number, bytes: Uint8Array): Task<number> {
  const file = process.files.get(fd);
  // A write would raise SIGPIPE, which only the standard streams should.
  if (file instanceof Socket ? file.isAbandoned : file instanceof PipeEnd && !file.pipe.reader.isOpen) return -1;
  const fitting = bytes.subarray(0, roomIn(file));
  process.charge(fitting.length / 4);
  return yield* file.write(fitting, null);
}

export default function createProcessService({
  process,
  files,
  charge,
  hold,
  heapUsed,
  clockWatch,
}: ProcessContext): ProcessService {
  const { memory, signals } = process;
  function* read(fd: number, most: number): Task<Uint8Array> {
    const bytes = new Uint8Array(Math.min(most, MAX_READ_BYTES));
    const length = yield* files.get(fd).read(bytes, null);
    charge(length / 4);
    return bytes.subarray(0, length);
  }
  return {
    read,
    *write(fd: number, data: string | Uint8Array): Task<void> {
      const bytes = data instanceof Uint8Array ? data : encoder.encode(data);
      for (let at = 0; at < bytes.length; ) at += yield* files.get(fd).write(at ? bytes.subarray(at) : bytes, null);
    },
    *readAllText(fd: number): Task<string> {
      const decoder = new TextDecoder();
      const releases: (() => void)[] = [];
      let text = "";
      try {
        for (let bytes = yield* read(fd, MAX_READ_BYTES); bytes.length > 0; bytes = yield* read(fd, MAX_READ_BYTES)) {
          releases.push(hold(bytes.length));
          text += decoder.decode(bytes, { stream: true });
        }
        return text + decoder.decode();
      } finally {
        for (const release of releases) release();
      }
    },
    writeSome: (fd: number, bytes: Uint8Array): Task<number> => writeWhatFits(process, fd, bytes),
    close: (fd: number): void => attempt(() => files.close(fd)),
    openNull: (): number => files.open("/dev/null", O_RDWR),
    isReady: (watch: number): boolean => waitFor(process, [watch]).ready(),
    terminalSize(fd: number): [number, number] | undefined {
      const size = files.find(fd)?.tty?.size;
      return size && [size.cols, size.rows];
    },
    setRawMode(fd: number, isRaw: boolean): void {
      const { tty } = files.get(fd);
      if (tty) tty.mode = isRaw ? RAW : COOKED;
    },
    handleSignal: (signal: number, action: SignalAction): void => signals.set(signal, action),
    openSignals: (): number =>
      files.adopt(
        eventFile(() => signals.pending.size > 0),
        FIRST_HIDDEN_FD,
      ),
    takeSignal: (): number | undefined => signals.take(),
    monotonicMs: process.clock.monotonicMs,
    readClock: (): number => clockWatch.note(process.clock.monotonicMs()),
    takeSpunMs: (): number => clockWatch.takeSpunMs(),
    cwd: (): string => files.cwd,
    chdir(path: string): ReturnType<ProcessService["chdir"]> {
      try {
        files.chdir(String(path));
        return undefined;
      } catch (error) {
        if (!(error instanceof ErrnoError)) throw error;
        return { code: error.code, errno: -error.errno, text: ERRNOS[error.code][1] };
      }
    },
    umask(mask: number | undefined): number {
      const before = files.umask;
      if (mask !== undefined) files.umask = mask & 0o777;
      return before;
    },
    memory: (): ReturnType<ProcessService["memory"]> => ({
      limit: process.memory.limit,
      used: memory.used,
      live: heapUsed(),
    }),
    wasRefusedMemory: (): boolean => process.usage.refusedBy === "memory",
    exit(code: number): never {
      throw new Exited(code);
    },
  };
}
