import { assemble } from "./assemble.ts";

/** A module on a shared memory, with helpers for text and files. */
const program = (body, fields = "", pages = "1 65536") =>
  assemble(`(module
    (import "env" "memory" (memory ${pages} shared))
    (import "wasi" "thread-spawn" (func $spawn (param i32) (result i32)))
    (import "wasix_32v1" "getcwd" (func $getcwd (param i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "fd_read" (func $fd_read (param i32 i32 i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "fd_write" (func $fd_write (param i32 i32 i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "path_open" (func $path_open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
    (import "wasi_snapshot_preview1" "path_rename" (func $rename (param i32 i32 i32 i32 i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "path_symlink" (func $symlink (param i32 i32 i32 i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "path_link" (func $link (param i32 i32 i32 i32 i32 i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "path_create_directory" (func $mkdir (param i32 i32 i32) (result i32)))
    (import "wasix_32v1" "proc_exec" (func $exec (param i32 i32 i32 i32)))
    (export "memory" (memory 0))
    (func $vector (param $at i32) (param $length i32)
      (i32.store (i32.const 0) (local.get $at)) (i32.store (i32.const 4) (local.get $length)))
    ;; These two give an errno, and leave a count at 8.
    (func $write (param $fd i32) (param $at i32) (param $length i32) (result i32)
      (call $vector (local.get $at) (local.get $length))
      (call $fd_write (local.get $fd) (i32.const 0) (i32.const 1) (i32.const 8)))
    (func $read (param $fd i32) (param $at i32) (param $length i32) (result i32)
      (call $vector (local.get $at) (local.get $length))
      (call $fd_read (local.get $fd) (i32.const 0) (i32.const 1) (i32.const 8)))
    (func $must (param $errno i32) (if (local.get $errno) (then (call $exit (local.get $errno)))))
    (func $open (param $at i32) (param $length i32) (param $writes i32) (result i32)
      (call $must (call $path_open (i32.const 3) (i32.const 1) (local.get $at) (local.get $length)
        (i32.mul (local.get $writes) (i32.const 9))
        (select (i64.const 64) (i64.const 2) (local.get $writes)) (i64.const 0) (i32.const 0) (i32.const 12)))
      (i32.load (i32.const 12)))
    (func $copy (param $from i32) (param $to i32)
      (loop $more
        (call $must (call $read (local.get $from) (i32.const 1024) (i32.const 32768)))
        (if (i32.load (i32.const 8)) (then
          (call $must (call $write (local.get $to) (i32.const 1024) (i32.load (i32.const 8))))
          (br $more)))))
    (func (export "_start") (local $n i32) ${body})
    ${fields})`);

const onThread = (body) => `(func (export "wasi_thread_start") (param i32) (param $argument i32) ${body})`;
const SPIN = "(loop $again (br $again))";
const WAIT = "(drop (memory.atomic.wait32 (i32.const 68) (i32.const 0) (i64.const -1)))";

const ROOT = "(i32.const 3)";
const FILE_CALLS = {
  create: (path) => `(call $path_open ${ROOT} (i32.const 1) ${path} (i32.const 1) (i64.const 64) (i64.const 0)
    (i32.const 0) (i32.const 12))`,
  write: (path) => `(call $path_open ${ROOT} (i32.const 1) ${path} (i32.const 0) (i64.const 64) (i64.const 0)
    (i32.const 0) (i32.const 12))`,
  read: (path) => `(call $path_open ${ROOT} (i32.const 1) ${path} (i32.const 0) (i64.const 2) (i64.const 0)
    (i32.const 0) (i32.const 12))`,
  mkdir: (path) => `(call $mkdir ${ROOT} ${path})`,
  rename: (from, to) => `(call $rename ${ROOT} ${from} ${ROOT} ${to})`,
  symlink: (target, path) => `(call $symlink ${target} ${ROOT} ${path})`,
  link: (from, to) => `(call $link ${ROOT} (i32.const 0) ${from} ${ROOT} ${to})`,
};

/** Makes each call, such as "rename /a /b", and prints its errno as one byte. */
export function callingProgram(lines) {
  let text = "";
  const placed = (path) => {
    text += path;
    return `(i32.const ${1024 + text.length - path.length}) (i32.const ${path.length})`;
  };
  const calls = lines.map((line) => {
    const [name, ...paths] = line.split(" ");
    return `(i32.store8 (i32.const 16) ${FILE_CALLS[name](...paths.map(placed))})
      (drop (call $write (i32.const 1) (i32.const 16) (i32.const 1)))`;
  });
  return program(calls.join("\n"), `(data (i32.const 1024) "${text}")`);
}

export const WASIX_PROGRAMS = {
  /** Three threads add 1, 2 and 3. It prints the cwd, copies its input, and exits with the sum. */
  "threads.wasm": program(
    `${[1, 2, 3].map((n) => `(drop (call $spawn (i32.const ${n})))`).join(" ")}
    (loop $again (drop (memory.atomic.wait32 (i32.const 68) (i32.const 0) (i64.const 1000000)))
      (br_if $again (i32.ne (i32.atomic.load (i32.const 64)) (i32.const 6))))
    (i32.store (i32.const 16) (i32.const 100))
    (call $must (call $getcwd (i32.const 128) (i32.const 16)))
    (drop (call $write (i32.const 2) (i32.const 128) (i32.load (i32.const 16))))
    (call $copy (i32.const 0) (i32.const 1))
    (call $exit (i32.atomic.load (i32.const 64)))`,
    onThread("(drop (i32.atomic.rmw.add (i32.const 64) (local.get $argument)))"),
  ),
  "copy.wasm": program(
    `(call $copy (call $open (i32.const 256) (i32.const 13) (i32.const 0))
      (call $open (i32.const 288) (i32.const 14) (i32.const 1)))`,
    '(data (i32.const 256) "/workspace/in") (data (i32.const 288) "/workspace/out")',
  ),
  "spin.wasm": program(
    `(drop (call $spawn (i32.const 0))) (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1))) ${SPIN}`,
    onThread(SPIN),
  ),
  "flood.wasm": program(
    "(loop $again (drop (call $write (i32.const 1) (i32.const 1024) (i32.const 4096))) (br $again))",
  ),
  "swarm.wasm": program(
    `(loop $again (drop (call $spawn (i32.const 0)))
    (br_if $again (i32.lt_u (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 40)))) ${WAIT}`,
    onThread(WAIT),
  ),
  /** Exits with the pages that it could get. */
  "grow.wasm": program(
    "(loop $again (br_if $again (i32.ne (memory.grow (i32.const 1)) (i32.const -1)))) (call $exit (memory.size))",
  ),
  /** Becomes grow.wasm, which the SDK then loads by itself. */
  "exec.wasm": program(
    "(call $exec (i32.const 256) (i32.const 20) (i32.const 256) (i32.const 20))",
    '(data (i32.const 256) "/workspace/grow.wasm")',
  ),
  "large.wasm": program("", "", "1000 1000"),
  "unknown.wasm": assemble(
    '(module (import "wasix_32v1" "no" (func)) (memory (export "memory") 1) (func (export "_start")))',
  ),
  "trap.wasm": program("unreachable"),
};

/** Has the SDK work out 6 * 7 as JavaScript, through Node-API, and exits with the answer. */
export const EVALUATING_PROGRAM = assemble(`(module
  (import "env" "memory" (memory 1 100 shared))
  (import "napi_extension_wasmer_v0" "unofficial_napi_configure_runtime" (func $configure (param i32) (result i32)))
  (import "napi_extension_wasmer_v0" "unofficial_napi_create_env" (func $env (param i32 i32 i32 i32) (result i32)))
  (import "napi" "napi_create_string_utf8" (func $string (param i32 i32 i32 i32) (result i32)))
  (import "napi" "napi_run_script" (func $run (param i32 i32 i32) (result i32)))
  (import "napi" "napi_get_value_int32" (func $number (param i32 i32 i32) (result i32)))
  (import "wasix_32v1" "proc_exit" (func $exit (param i32)))
  (export "memory" (memory 0))
  (table (export "__indirect_function_table") 1 funcref)
  (data (i32.const 256) "6*7")
  (func (export "malloc") (param i32) (result i32) (i32.const 4096))
  (func (export "free") (param i32))
  (func (export "_start") (local $env i32)
    (drop (call $configure (i32.const 0)))
    (drop (call $env (i32.const 8) (i32.const 0) (i32.const 16) (i32.const 20)))
    (local.set $env (i32.load (i32.const 16)))
    (drop (call $string (local.get $env) (i32.const 256) (i32.const 3) (i32.const 24)))
    (drop (call $run (local.get $env) (i32.load (i32.const 24)) (i32.const 28)))
    (drop (call $number (local.get $env) (i32.load (i32.const 28)) (i32.const 32)))
    (call $exit (i32.load (i32.const 32)))))`);
