import { ErrnoError } from "../../fs/errno.ts";
import type { Stat } from "../../fs/inode.ts";
import { O_RDONLY } from "../../fs/open-flags.ts";
import { errnoOf } from "../../runtimes/wasi/errno.ts";
import { HALT } from "../../runtimes/wasi/gate.ts";
import { cleared } from "../../runtimes/wasi/guest-memory.ts";
import { ALL_RIGHTS, WRITING_RIGHTS } from "../../runtimes/wasi/rights.ts";
import type { Guest, SystemCall } from "../../runtimes/wasi/system-call.ts";
import { SYSTEM_CALLS } from "../../runtimes/wasi/system-calls.ts";
import { Exited, Killed, type Task } from "../../worker/syscalls.ts";
import { parseTime } from "./parse-time.ts";

/** One of Emscripten's imports. Unlike WASI's, it may answer with a value. */
export interface Call {
  readonly signature: string;
  readonly answers: boolean;
  run(guest: Guest, ...values: number[]): Task<number> | number;
}

const SIGABRT = 6;
const MODES: Readonly<Record<Stat["kind"], number>> = { pipe: 1, device: 2, directory: 4, file: 8, symlink: 10 };
const FileType = { terminal: 2, other: 4 } as const;

const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

function bytesAt({ memory, process }: Guest, address: number): Uint8Array {
  const rest = memory.bytes(address, memory.size - address);
  const bytes = rest.subarray(0, rest.indexOf(0));
  process.charge(bytes.length);
  return bytes;
}

const textAt = (guest: Guest, address: number): string => decoder.decode(bytesAt(guest, address));

function putText({ memory }: Guest, text: string, address: number, room: number): number {
  return encoder.encodeInto(text, memory.bytes(address, room)).written;
}

function putStat({ memory }: Guest, { kind, mode, size }: Stat, address: number): number {
  const record = cleared(memory.record(address, 96));
  record.setUint32(4, (MODES[kind] << 12) | mode, true);
  record.setBigInt64(24, BigInt(size), true);
  return 0;
}

/** A call in Linux's manner, which fails with a negative errno. */
const linux = (signature: string, run: (guest: Guest, ...values: number[]) => number): Call => ({
  signature,
  answers: true,
  run(guest, ...values): number {
    try {
      return run(guest, ...values);
    } catch (error) {
      // The number of EACCES is one that steers the gate.
      return -errnoOf(-errnoOf(error) === HALT ? new ErrnoError("EPERM") : error);
    }
  },
});

function wasi(name: string): [string, Call] {
  const call = SYSTEM_CALLS.get(name) as SystemCall;
  const run = function* (guest: Guest, ...values: number[]): Task<number> {
    try {
      yield* call.run(guest, ...values) ?? [];
      return 0;
    } catch (error) {
      return errnoOf(error);
    }
  };
  return [name, { signature: call.signature, answers: name !== "proc_exit", run }];
}

const ending = (signature: string, end: (code: number) => unknown): Call => ({
  signature,
  answers: false,
  run(_, code): never {
    throw end(code);
  },
});

const abort = (): Killed => new Killed(SIGABRT);

export const CALLS: ReadonlyMap<string, Call> = new Map([
  ...["environ_get", "environ_sizes_get", "fd_close", "fd_read", "fd_seek", "fd_write", "proc_exit", "random_get"].map(
    wasi,
  ),
  ...Object.entries<Call>({
    exit: ending("i", (code) => new Exited(code)),
    abort_js: ending("", abort),
    assert_fail: ending("iiii", abort),
    call_sighandler: ending("ii", abort),
    emscripten_runtime_keepalive_clear: ending("", abort),
    // jq only asks whether a stream is a terminal.
    fd_fdstat_get: linux("ii", ({ memory, process }, fd, address) => {
      cleared(memory.record(address, 24)).setUint8(0, process.files.get(fd).tty ? FileType.terminal : FileType.other);
      return 0;
    }),
    syscall_ioctl: linux("iii", () => -errnoOf(new ErrnoError("ENOTTY"))),
    // It only reads files, so their flags are always 0.
    syscall_fcntl64: linux("iii", () => O_RDONLY),
    syscall_openat: linux("iiii", (guest, _, path) => {
      const fd = guest.process.files.open(textAt(guest, path), O_RDONLY);
      guest.descriptors.adopt(fd, ALL_RIGHTS & ~WRITING_RIGHTS, 0);
      return fd;
    }),
    syscall_fstat64: linux("ii", (guest, fd, into) => putStat(guest, guest.process.files.get(fd).stat(), into)),
    syscall_stat64: linux("ii", (guest, path, into) =>
      putStat(guest, guest.process.files.stat(textAt(guest, path)), into),
    ),
    syscall_lstat64: linux("ii", (guest, path, into) =>
      putStat(guest, guest.process.files.stat(textAt(guest, path), false), into),
    ),
    syscall_newfstatat: linux("iiii", (guest, _, path, into) =>
      putStat(guest, guest.process.files.stat(textAt(guest, path)), into),
    ),
    syscall_getcwd: linux("ii", (guest, into, room) => putText(guest, `${guest.process.files.cwd}\0`, into, room)),
    syscall_readlinkat: linux("iiii", (guest, _, path, into, room) =>
      putText(guest, guest.process.files.readlink(textAt(guest, path)), into, room),
    ),
    strptime: linux("iii", (guest, text, format, into) => {
      const [input, pattern] = [textAt(guest, text), textAt(guest, format)];
      guest.process.charge(200 * pattern.length);
      const end = parseTime(input, pattern, guest.memory.record(into, 40));
      return end === undefined ? 0 : text + encoder.encode(input.slice(0, end)).length;
    }),
  }),
]);
