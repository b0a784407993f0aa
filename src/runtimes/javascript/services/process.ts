import { ERRNOS, ErrnoError } from "../../../fs/errno.ts";
import { Exited } from "../../../worker/ending.ts";
import type { Task } from "../../../worker/task.ts";
import type { ProcessContext } from "./service.ts";

export interface ProcessService {
  write(fd: number, data: string | Uint8Array): Task<void>;
  /** Empty at the end of the file. */
  read(fd: number, most: number): Task<Uint8Array>;
  readAllText(fd: number): Task<string>;
  isReadable(fd: number): boolean;
  monotonicMs(): number;
  cwd(): string;
  chdir(path: string): { code: string; errno: number; text: string } | undefined;
  /** Returns the one before. */
  umask(mask: number | undefined): number;
  memory(): { limit: number; used: number; live: number };
  wasRefusedMemory(): boolean;
  exit(code: number): never;
}

const MOST_READ_BYTES = 65_536;
const encoder = new TextEncoder();

export default function createProcessService({
  process,
  files,
  charge,
  hold,
  heapUsed,
}: ProcessContext): ProcessService {
  const { job, memory } = process;
  function* read(fd: number, most: number): Task<Uint8Array> {
    const bytes = new Uint8Array(Math.min(most, MOST_READ_BYTES));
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
        for (let bytes = yield* read(fd, MOST_READ_BYTES); bytes.length > 0; bytes = yield* read(fd, MOST_READ_BYTES)) {
          releases.push(hold(bytes.length));
          text += decoder.decode(bytes, { stream: true });
        }
        return text + decoder.decode();
      } finally {
        for (const release of releases) release();
      }
    },
    isReadable: (fd: number): boolean => files.get(fd).readable(),
    monotonicMs: job.clock.monotonicMs,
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
      limit: job.budget.limits.memoryBytes,
      used: memory.used,
      live: heapUsed(),
    }),
    wasRefusedMemory: (): boolean => job.budget.refusedBy === "memory",
    exit(code: number): never {
      throw new Exited(code);
    },
  };
}
