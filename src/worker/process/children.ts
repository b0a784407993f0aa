import { ErrnoError } from "../../fs/errno.ts";
import { eventFile } from "../files/event-file.ts";
import type { Task } from "../scheduling/task.ts";
import type { Ending, Process, SpawnOptions } from "./process.ts";

/** About what a child that has ended keeps alive until it is reaped. */
const BYTES_PER_CHILD = 4096;

/** A request to start a program, as a guest sends it. Nothing in it is trusted. */
export interface SpawnRequest {
  readonly file: string;
  readonly argv: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly cwd?: string | null;
  readonly leadsGroup?: boolean;
}

function text(value: unknown): string {
  if (typeof value !== "string" || value.includes("\0")) throw new ErrnoError("EINVAL");
  return value;
}

/** The children of a guest, which knows them by number. */
export class Children {
  readonly #process: Process;
  readonly #unreaped = new Map<number, Process>();

  constructor(process: Process) {
    this.#process = process;
  }

  /** Throws ENOENT, EACCES, EAGAIN and so on. */
  spawn({ file, argv, env, cwd, leadsGroup }: SpawnRequest, descriptors: SpawnOptions["descriptors"]): Process {
    if (!Array.isArray(argv) || typeof env !== "object" || env === null) throw new ErrnoError("EINVAL");
    const options: SpawnOptions = {
      argv: [file, ...argv.slice(1)].map(text),
      env: Object.fromEntries(Object.entries(env).map(([name, value]) => [text(name), text(value)])),
      cwd: text(cwd ?? "."),
      descriptors,
      group: leadsGroup ? "own" : undefined,
      resetsSignals: true,
    };
    if (!this.#process.memory.claim(BYTES_PER_CHILD)) throw new ErrnoError("ENOMEM");
    try {
      const child = this.#process.spawn(options);
      this.#unreaped.set(child.pid, child);
      return child;
    } catch (error) {
      this.#process.memory.release(BYTES_PER_CHILD);
      throw error;
    }
  }

  /** A descriptor that becomes readable when the child ends. */
  watch(pid: number): number {
    const child = this.#unreaped.get(pid);
    if (!child) throw new ErrnoError("ESRCH");
    return this.#process.files.adopt(eventFile(() => child.ending !== undefined));
  }

  /** Forgets a child that has ended, if there is one. A `pid` below 1 means any. */
  reap(pid: number): [pid: number, ending: Ending] | undefined {
    const children = this.#matching(pid);
    for (const child of children) child.isWatched = true;
    const child = children.find(({ ending }) => ending);
    if (!child?.ending) return undefined;
    this.#unreaped.delete(child.pid);
    this.#process.memory.release(BYTES_PER_CHILD);
    return [child.pid, child.ending];
  }

  /** Waits until `reap` would find one. */
  *join(pid: number): Task<void> {
    const children = this.#matching(pid);
    const ready = (): boolean => children.some(({ ending }) => ending);
    while (!ready()) yield { ready };
  }

  /** As `Process.kill`, but a child that has ended is still there until it is reaped. */
  kill(pid: number, signal: number): void {
    if (!this.#unreaped.get(pid)?.ending) this.#process.kill(pid, signal);
  }

  #matching(pid: number): Process[] {
    const children = pid > 0 ? [this.#unreaped.get(pid) ?? []].flat() : [...this.#unreaped.values()];
    if (children.length === 0) throw new ErrnoError("ECHILD");
    this.#process.charge(children.length * 100);
    return children;
  }
}
