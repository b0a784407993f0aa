import { run } from "sandglass";
import { assemble } from "./assemble.ts";

/** The calls that tests use, written out apart from the host's own table: "i" is an i32 and "I" an i64. */
export const SIGNATURES = {
  args_get: "ii",
  args_sizes_get: "ii",
  clock_res_get: "ii",
  clock_time_get: "iIi",
  environ_get: "ii",
  environ_sizes_get: "ii",
  fd_allocate: "iII",
  fd_close: "i",
  fd_fdstat_get: "ii",
  fd_fdstat_set_flags: "ii",
  fd_fdstat_set_rights: "iII",
  fd_filestat_get: "ii",
  fd_filestat_set_size: "iI",
  fd_pread: "iiiIi",
  fd_prestat_dir_name: "iii",
  fd_prestat_get: "ii",
  fd_pwrite: "iiiIi",
  fd_read: "iiii",
  fd_readdir: "iiiIi",
  fd_renumber: "ii",
  fd_seek: "iIii",
  fd_tell: "ii",
  fd_write: "iiii",
  path_create_directory: "iii",
  path_filestat_get: "iiiii",
  path_filestat_set_times: "iiiiIIi",
  path_link: "iiiiiii",
  path_open: "iiiiiIIii",
  path_readlink: "iiiiii",
  path_remove_directory: "iii",
  path_rename: "iiiiii",
  path_symlink: "iiiii",
  path_unlink_file: "iii",
  poll_oneoff: "iiii",
  proc_exit: "i",
  random_get: "ii",
  sched_yield: "",
  sock_shutdown: "ii",
};

export const ERRNO = {
  AGAIN: 6,
  BADF: 8,
  EXIST: 20,
  FAULT: 21,
  ILSEQ: 25,
  INVAL: 28,
  ISDIR: 31,
  MFILE: 33,
  ROFS: 69,
  NAMETOOLONG: 37,
  NOENT: 44,
  NOSPC: 51,
  NOTDIR: 54,
  NOTEMPTY: 55,
  NOTSOCK: 57,
  PERM: 63,
  SPIPE: 70,
  NOTCAPABLE: 76,
};

const typeOf = (letter) => (letter === "I" ? "i64" : "i32");

const IMPORTS = Object.entries(SIGNATURES).map(([name, signature]) => {
  const type = `(param ${[...signature].map(typeOf).join(" ")}) ${name === "proc_exit" ? "" : "(result i32)"}`;
  return `(import "wasi_snapshot_preview1" "${name}" (func $${name} ${type}))`;
});

/** A call's text. A string argument is an expression. It leaves the errno on the stack. */
export function sys(name, ...values) {
  const operands = values.map((value, index) =>
    typeof value === "string" ? value : `(${typeOf(SIGNATURES[name][index])}.const ${value})`,
  );
  return `(call $${name} ${operands.join(" ")})`;
}

/** A program with every import, and `$print`, which uses the last 12 bytes of the first page. */
export function program(body, { fields = "", memory = "1" } = {}) {
  return assemble(`(module ${IMPORTS.join("\n")} (memory (export "memory") ${memory}) ${fields}
    (func $print (param i32 i32)
      (i32.store (i32.const 65524) (local.get 0)) (i32.store (i32.const 65528) (local.get 1))
      (drop ${sys("fd_write", 1, 65524, 1, 65532)}))
    (func (export "_start") (local $i i32) ${body}))`);
}

export const data = (address, text) => `(data (i32.const ${address}) "${text}")`;
export const print = (address, length) => `(call $print (i32.const ${address}) (i32.const ${length}))`;
export const vector = (at, address, length) =>
  `(i32.store (i32.const ${at}) (i32.const ${address})) (i32.store (i32.const ${at + 4}) (i32.const ${length}))`;

export const runModule = (bytes, { files, args = [], ...options } = {}) =>
  run(["/usr/local/bin/p", ...args], { ...options, files: { ...files, "/usr/local/bin/p": bytes } });

export const OUTPUT_BYTES = 4096;
export const UNTOUCHED = 0xaa;
const ERRNOS_AT = OUTPUT_BYTES;
const INPUTS_AT = 8192;

const escaped = (bytes) => Array.from(bytes, (byte) => `\\${byte.toString(16).padStart(2, "0")}`).join("");

/** Little-endian 32-bit words. */
export const words = (...values) => new Uint8Array(Uint32Array.from(values).buffer);

/**
 * Makes system calls in order, and gives their errnos and the first bytes of memory, which start as `UNTOUCHED`.
 * Of a call's arguments, a string stands for its address and length, bytes for their address,
 * `{ text }` for one iovec that holds it, and `{ at }` for the word that an earlier call left at that address.
 */
export async function trace(calls, options) {
  let free = INPUTS_AT;
  let fields = "";
  const place = (bytes) => {
    fields += data(free, escaped(bytes));
    free += bytes.length;
    return free - bytes.length;
  };
  const expand = (value) => {
    if (value instanceof Uint8Array) return [place(value)];
    if (value.text !== undefined) return [place(words(...expand(value.text))), 1];
    if (typeof value.at === "number") return [`(i32.load (i32.const ${value.at}))`];
    if (typeof value !== "string") return [value];
    const bytes = new TextEncoder().encode(value);
    return [place(bytes), bytes.length];
  };
  const steps = calls.map(
    ([name, ...values], index) =>
      `(i32.store8 (i32.const ${ERRNOS_AT + index}) ${sys(name, ...values.flatMap(expand))})`,
  );
  const body = `(memory.fill (i32.const 0) (i32.const ${UNTOUCHED}) (i32.const ${OUTPUT_BYTES})) ${steps.join("\n")}
    ${vector(65524, 0, ERRNOS_AT + calls.length)} (drop ${sys("fd_write", 2, 65524, 1, 65532)})`;
  const running = runModule(program(body, { fields }), options);
  const dump = [];
  for await (const { stream, bytes } of running) if (stream === "stderr") dump.push(...bytes);
  const result = await running;
  if (result.exitCode !== 0) throw new Error(`The trace failed (${result.stoppedBy}): ${result.stderr}`);
  const memory = Uint8Array.from(dump.slice(0, OUTPUT_BYTES));
  const view = new DataView(memory.buffer);
  return {
    result,
    memory,
    errnos: dump.slice(ERRNOS_AT),
    u32: (at) => view.getUint32(at, true),
    u64: (at) => view.getBigUint64(at, true),
    text: (at, length) => new TextDecoder().decode(memory.subarray(at, at + length)),
    /** True if nothing was written outside these [address, length] spans. */
    wroteOnly: (...spans) =>
      memory.every((byte, at) => byte === UNTOUCHED || spans.some(([from, size]) => at >= from && at < from + size)),
  };
}

/** A subscription of `poll_oneoff`. */
function subscription(userData, type, id, ns = 0n, flags = 0) {
  return [...words(userData, 0, type, 0, id, 0, Number(ns & 0xffffffffn), Number(ns >> 32n), 0, 0, flags, 0)];
}
export const onClock = (userData, ms, { id = 1, absolute = false } = {}) =>
  subscription(userData, 0, id, BigInt(ms) * 1_000_000n, Number(absolute));
export const onRead = (userData, fd) => subscription(userData, 1, fd);
export const onWrite = (userData, fd) => subscription(userData, 2, fd);

/** Sleeps, using the addresses from 60000 on. */
export const sleepFor = (ms) =>
  `(i64.store (i32.const 60024) (i64.const ${BigInt(ms) * 1_000_000n})) (drop ${sys("poll_oneoff", 60000, 60100, 1, 60200)})`;

/** Copies standard input to standard output, and exits with the errno of the last read. */
export const CAT = program(`${vector(0, 1024, 4096)}
  (loop $more
    (if (local.tee $i ${sys("fd_read", 0, 0, 1, 8)}) (then (call $proc_exit (local.get $i))))
    (call $print (i32.const 1024) (i32.load (i32.const 8)))
    (br_if $more (i32.load (i32.const 8))))`);

export const HELLO = program(print(0, 6), { fields: data(0, "hello\\n") });
