import { attempt, ErrnoError } from "../../../fs/errno.ts";
import {
  CannotBlock,
  type CellOutcome,
  Children,
  interruptible,
  type OpenFile,
  type SignalAction,
  type SpawnRequest,
  socketCalls,
  type Task,
} from "../../../worker/syscalls.ts";
import { type CallContext, type Calls, isTask } from "./context.ts";
import { pageRequests } from "./page.ts";
import { semaphoreRequests } from "./semaphores.ts";

const UNITS_PER_BYTE = 10;
const LARGEST_REQUEST_BYTES = 8 * 2 ** 20;
const LONGEST_MESSAGE = 600;
const PACKAGE_REQUESTS = "packages.";
const ACTIONS: readonly SignalAction[] = ["default", "catch", "ignore"];

const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

type OnCellEnd = (outcome: CellOutcome) => void;

/** By the names that guest/_sandglass uses. */
function processRequests(context: CallContext, onCellEnd: OnCellEnd): Calls {
  const { process, memory, mappings, zone } = context;
  const { files } = process;
  const children = new Children(process);
  return {
    ...Object.fromEntries(Object.entries(socketCalls(process)).map(([name, call]) => [`socket.${name}`, call])),
    ...pageRequests(context),
    ...semaphoreRequests(context),
    restBetweenSteps(ms: number | null): void {
      context.steps.restMs = ms === null ? Number.POSITIVE_INFINITY : Number(ms) || 0;
    },
    resources: (): number[] => [Math.min(process.limits.memoryBytes, Number.MAX_SAFE_INTEGER), process.memory.used],
    /** `shared` pairs each of the child's descriptors with the parent's. */
    spawn(launch: SpawnRequest, shared: [number, number][], umask: number): number {
      const descriptors = new Map<number, OpenFile>();
      for (const [fd, own] of shared) {
        const file = attempt(() => files.get(own));
        if (file) descriptors.set(fd, file);
      }
      mappings.synchronize();
      const child = children.spawn(launch, descriptors);
      if (umask >= 0) child.files.umask = umask & 0o777;
      return child.pid;
    },
    *wait(pid: number, blocks: boolean): Task<[pid: number, status: number]> {
      if (blocks) yield* children.join(pid);
      mappings.synchronize();
      const [ended, { code, signal }] = children.reap(pid) ?? [0, { code: 0 }];
      return [ended, signal ?? code << 8];
    },
    endCell(exitCode: number, address: number, length: number): void {
      mappings.synchronize();
      process.charge(length);
      const value = length < 0 ? null : decoder.decode(memory.slice(address, length));
      onCellEnd({ exitCode: Number(exitCode), value });
    },
    watch: (pid: number): number => children.watch(pid),
    kill: (pid: number, signal: number): void => children.kill(pid, signal),
    ids: (): number[] => [process.pid, process.parent?.pid ?? 1],
    groupOf(pid: number): number {
      const found = process.processes.find((other) => other.pid === (pid || process.pid));
      if (!found) throw new ErrnoError("ESRCH");
      return found.group;
    },
    limitChildren(ms: number | null): void {
      process.childDeadline = ms === null ? undefined : process.clock.monotonicMs() + Number(ms);
    },
    handleSignal: (signal: number, action: number): void => process.signals.set(signal, ACTIONS[action] ?? "default"),
    setZone: (setting: string): Task<void> => zone.choose(String(setting)),
    isProgram: (path: string): boolean => /^\/usr\/bin\//.test(path) && process.programs.isBuiltIn(path),
  };
}

/** What has no system call in this libc goes through one gate, as JSON. */
export function controlCalls(context: CallContext, onCellEnd: OnCellEnd): Calls {
  const { process, memory } = context;
  let requests: Calls | undefined;

  function* answer(request: Uint8Array): Task<unknown> {
    requests ??= processRequests(context, onCellEnd);
    try {
      const [name, ...args] = JSON.parse(decoder.decode(request)) as [string, ...never[]];
      const isForPackages = name.startsWith(PACKAGE_REQUESTS);
      const table = isForPackages ? (yield* context.extensions()).requests : requests;
      const key = isForPackages ? name.slice(PACKAGE_REQUESTS.length) : name;
      const result = (Object.hasOwn(table, key) ? table[key] : undefined)?.(...args);
      if (!isTask(result)) return { value: result ?? null };
      // A signal must not cut short a wait for a package or a zone, which only a worker that lacks it has.
      return { value: (yield* isForPackages || name === "setZone" ? result : interruptible(process, result)) ?? null };
    } catch (error) {
      if (error instanceof ErrnoError && error.code !== "EINTR")
        return { errno: error.errno, message: error.detail?.slice(0, LONGEST_MESSAGE) };
      if (error instanceof CannotBlock) return { errno: new ErrnoError("ENOSYS").errno, message: error.message };
      // The request was not one that our own code would make.
      throw error instanceof TypeError || error instanceof SyntaxError ? new ErrnoError("EINVAL") : error;
    }
  }

  return {
    /** `command` holds the address and length of the request, and then of the room for the answer. */
    *control(command: number): Task<number> {
      const [from = 0, length = 0, into = 0, room = 0] = memory
        .path(command)
        .split(" ")
        .map((word) => Number(word) | 0);
      if (length > LARGEST_REQUEST_BYTES) throw new ErrnoError("E2BIG");
      process.charge(length * UNITS_PER_BYTE);
      const reply = JSON.stringify(yield* answer(memory.slice(from, length)));
      return encoder.encodeInto(reply, memory.slice(into, room)).written;
    },
    takeSignal: (): number => process.signals.take() ?? 0,
  };
}
