import { joinBytes } from "../../../fs/content.ts";
import { ErrnoError } from "../../../fs/errno.ts";
import { O_RDWR } from "../../../fs/open-flags.ts";
import {
  Children,
  type Ending,
  type OpenFile,
  type Process,
  type SpawnRequest,
  type Task,
  waitForFiles,
} from "../../../worker/syscalls.ts";
import { writeWhatFits } from "./process.ts";
import type { ProcessContext } from "./service.ts";

/** What a child is to run, and in what surroundings. */
export type ChildProgram = SpawnRequest;

/** One of a child's descriptors: one of ours, a new pipe that it reads or writes, or /dev/null. */
export type Slot = number | "reads" | "writes" | "ignore";
export type Failure = { readonly code: string; readonly errno: number };
/** `fds` has our end of each new pipe, in the order of the slots. */
export type Started = { readonly pid: number; readonly fds: readonly (number | null)[] };

export interface SyncOptions {
  readonly input: Uint8Array | undefined;
  readonly timeoutMs: number | undefined;
  readonly maxBuffer: number;
  readonly killSignal: number;
}

export interface Finished extends Ending {
  readonly pid: number;
  readonly outputs: readonly (Uint8Array | null)[];
  readonly cutShortBy?: "ETIMEDOUT" | "ENOBUFS";
}

export interface ChildrenService {
  /** `exitFd` becomes readable when the child ends. */
  spawn(program: ChildProgram, slots: readonly Slot[]): (Started & { readonly exitFd: number }) | Failure;
  reap(pid: number): Ending | undefined;
  kill(pid: number, signal: number): Failure | undefined;
  runToEnd(program: ChildProgram, slots: readonly Slot[], options: SyncOptions): Task<Finished | Failure>;
}

const CHUNK_BYTES = 65_536;

function failureOf(error: unknown): Failure {
  if (!(error instanceof ErrnoError)) throw error;
  return { code: error.code, errno: -error.errno };
}

export default function createChildrenService({ process, files, charge, hold }: ProcessContext): ChildrenService {
  const children = new Children(process);

  function start(program: ChildProgram, slots: readonly Slot[]): [Process, Started["fds"]] {
    const [theirs, ours]: [number[], (number | null)[]] = [[], []];
    const open = (slot: Slot): OpenFile => {
      if (typeof slot === "number") {
        ours.push(null);
        return files.get(slot);
      }
      const [their, our = null] =
        slot === "ignore"
          ? [files.open("/dev/null", O_RDWR)]
          : slot === "reads"
            ? files.pipe()
            : files.pipe().reverse();
      theirs.push(their as number);
      ours.push(our);
      return files.get(their as number);
    };
    try {
      return [children.spawn(program, new Map(slots.map(open).entries())), ours];
    } catch (error) {
      for (const fd of ours) if (fd !== null) files.close(fd);
      throw error;
    } finally {
      for (const fd of theirs) files.close(fd);
    }
  }

  /** Feeds the child and collects what it writes, until it has ended and its pipes are closed. */
  function* exchange(
    child: Process,
    fds: Started["fds"],
    options: SyncOptions,
    releases: (() => void)[],
  ): Task<Finished> {
    const { clock } = process;
    const open = new Set(fds.filter((fd) => fd !== null));
    const close = (fd: number): void => void (open.delete(fd) && files.close(fd));
    const [inputFd = null] = fds;
    const chunks = new Map([...open].filter((fd) => fd !== inputFd).map((fd): [number, Uint8Array[]] => [fd, []]));
    const buffer = new Uint8Array(CHUNK_BYTES);
    let input = options.input ?? new Uint8Array(0);
    let total = 0;
    let cutShortBy: Finished["cutShortBy"];
    const cutShort = (reason: Finished["cutShortBy"]): void => {
      cutShortBy = reason;
      process.childDeadline = undefined;
      if (!child.ending) child.signal(options.killSignal);
      for (const fd of open) close(fd);
    };
    releases.push((): void => [...open].forEach(close));
    process.childDeadline = options.timeoutMs ? clock.monotonicMs() + options.timeoutMs : undefined;
    while (open.size > 0 || !child.ending) {
      if (inputFd !== null && open.has(inputFd)) {
        const written = yield* writeWhatFits(process, inputFd, input);
        input = input.subarray(written < 0 ? input.length : written);
        if (input.length === 0) close(inputFd);
      }
      for (const [fd, pieces] of chunks) {
        if (!open.has(fd) || !files.get(fd).readable()) continue;
        const length = yield* files.get(fd).read(buffer, null);
        charge(length);
        releases.push(hold(length));
        pieces.push(buffer.slice(0, length));
        total += length;
        if (length === 0) close(fd);
      }
      if (total > options.maxBuffer && !cutShortBy) cutShort("ENOBUFS");
      const [readers, writers] = [[...open].filter((fd) => fd !== inputFd), [...open].filter((fd) => fd === inputFd)];
      const { ready } = waitForFiles(
        readers.map((fd) => files.get(fd)),
        writers.map((fd) => files.get(fd)),
      );
      yield {
        ready: (): boolean => (open.size === 0 ? child.ending !== undefined : ready()),
        until: process.childDeadline,
      };
      if (clock.monotonicMs() >= (process.childDeadline ?? Number.NaN)) cutShort("ETIMEDOUT");
    }
    children.reap(child.pid);
    const outputs = fds.map((fd) => (fd === null || fd === inputFd ? null : joinBytes(chunks.get(fd) ?? [])));
    // Without JSPI the kernel may have had to end it with SIGKILL.
    const signal = cutShortBy === "ETIMEDOUT" && child.ending.signal ? options.killSignal : child.ending.signal;
    return { pid: child.pid, code: child.ending.code, signal, outputs, cutShortBy };
  }

  return {
    spawn(program: ChildProgram, slots: readonly Slot[]): ReturnType<ChildrenService["spawn"]> {
      try {
        const [{ pid }, fds] = start(program, slots);
        return { pid, fds, exitFd: children.watch(pid) };
      } catch (error) {
        return failureOf(error);
      }
    },
    reap: (pid: number): Ending | undefined => children.reap(pid)?.[1],
    kill(pid: number, signal: number): Failure | undefined {
      try {
        children.kill(pid, signal);
        return undefined;
      } catch (error) {
        return failureOf(error);
      }
    },
    *runToEnd(program: ChildProgram, slots: readonly Slot[], options: SyncOptions): Task<Finished | Failure> {
      const releases: (() => void)[] = [];
      try {
        return yield* exchange(...start(program, slots), options, releases);
      } catch (error) {
        return failureOf(error);
      } finally {
        process.childDeadline = undefined;
        if (!process.ending) for (const release of releases) release();
      }
    },
  };
}
