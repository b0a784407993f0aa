import { encode as encodeRaw } from "../../../fs/raw-text.ts";
import { Exited, type Task } from "../../../worker/syscalls.ts";
import { Failure } from "../errno.ts";
import { type Guest, type SystemCall, type SystemCalls, systemCall } from "../system-call.ts";

/** Seeded bytes take several nanoseconds each. */
const RANDOM_SLICE_BYTES = 65_536;

/** The two calls by which a program gets a list of strings: one for its size, one for the list. */
function stringListCalls(listOf: (guest: Guest) => readonly string[]): [sizes: SystemCall, get: SystemCall] {
  const encode = (guest: Guest): [strings: Uint8Array[], bytes: number] => {
    const strings = listOf(guest).map((text) => encodeRaw(`${text}\0`));
    const bytes = strings.reduce((sum, string) => sum + string.length, 0);
    guest.process.charge(bytes);
    return [strings, bytes];
  };
  const sizes = (guest: Guest, countAt: number, bytesAt: number): void => {
    const [count, size] = [guest.memory.record(countAt, 4), guest.memory.record(bytesAt, 4)];
    const [strings, bytes] = encode(guest);
    count.setUint32(0, strings.length, true);
    size.setUint32(0, bytes, true);
  };
  const get = (guest: Guest, pointersAt: number, textAt: number): void => {
    const [strings, bytes] = encode(guest);
    const [pointers, text] = [guest.memory.record(pointersAt, strings.length * 4), guest.memory.bytes(textAt, bytes)];
    let used = 0;
    for (const [index, string] of strings.entries()) {
      pointers.setUint32(index * 4, textAt + used, true);
      text.set(string, used);
      used += string.length;
    }
  };
  return [systemCall("ii", sizes), systemCall("ii", get)];
}

function* getRandom({ memory, process }: Guest, address: number, length: number): Task<void> {
  const bytes = memory.bytes(address, length);
  for (let at = 0; at < length; at += RANDOM_SLICE_BYTES) {
    const slice = bytes.subarray(at, at + RANDOM_SLICE_BYTES);
    process.charge(slice.length);
    process.fillRandom(slice);
    yield;
  }
}

function exit(_guest: Guest, code: number): never {
  throw new Exited(code);
}

function raise(): never {
  throw new Failure("ENOSYS");
}

const [args_sizes_get, args_get] = stringListCalls(({ process }) => process.argv);
const [environ_sizes_get, environ_get] = stringListCalls(({ process }) =>
  Object.entries(process.env).map(([name, value]) => `${name}=${value}`),
);

export const processCalls: SystemCalls = {
  args_get,
  args_sizes_get,
  environ_get,
  environ_sizes_get,
  proc_exit: systemCall("i", exit),
  proc_raise: systemCall("i", raise),
  random_get: systemCall("ii", getRandom),
  // Every call begins by letting others run, if their turn has come.
  sched_yield: systemCall("", (): void => {}),
};
