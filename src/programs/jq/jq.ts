import { Hook, MeterExport } from "../../limits/meter-exports.ts";
import { Allotment } from "../../runtimes/wasi/allotment.ts";
import type { Executable } from "../../runtimes/wasi/compile.ts";
import { Crossing } from "../../runtimes/wasi/crossing.ts";
import { Descriptors } from "../../runtimes/wasi/descriptors.ts";
import { CannotStart, reportEnding } from "../../runtimes/wasi/ending.ts";
import { buildGate, RESUME } from "../../runtimes/wasi/gate.ts";
import { GuestMemory } from "../../runtimes/wasi/guest-memory.ts";
import { instantiate, openTank } from "../../runtimes/wasi/instantiate.ts";
import { asUnsigned, CALL_UNITS, type Guest } from "../../runtimes/wasi/system-call.ts";
import { abandonInstance, done, type Loader, Loading, type Process, type Task } from "../../worker/syscalls.ts";
import { BatchedOutput } from "./batched-output.ts";
import { timeImports } from "./calendar.ts";
import { CALLS, type Call } from "./calls.ts";
import { FIRST_PAGES, JQ_MODULE, MAX_PAGES } from "./layout.ts";

// This is the real jq, as Emscripten built it. It runs on the parts of the WASI host, with Emscripten's imports.

interface JqExports {
  readonly [MeterExport.fuel]: WebAssembly.Global<"i32">;
  readonly [MeterExport.hooks]: WebAssembly.Table;
  readonly [MeterExport.memory]: WebAssembly.Memory;
  readonly _start: () => void;
  readonly reserveStack: (bytes: number) => number;
}

const PAGE_BYTES = 65_536;
/** Half of its stack. */
const MAX_ARGUMENT_BYTES = 2 ** 19;
/** A millisecond or so: the cost model bills its interpreter far more than a unit a nanosecond. */
const REFUELS_PER_FLUSH = 16;
const RESIZE = "emscripten_resize_heap";

let loading: Loading<Executable> | undefined;

function* load(loader: Loader): Task<Executable> {
  const module = yield* loader.compile(yield* loader.assets.load("jq"));
  const passages = [...CALLS].map(([name, { signature, answers }]) => ({ name, signature, answers }));
  passages.push({ name: "refuel", signature: "", answers: false }, { name: RESIZE, signature: "i", answers: true });
  const memory = { minimum: FIRST_PAGES, maximum: MAX_PAGES };
  return {
    module,
    gate: new WebAssembly.Module(buildGate(passages)),
    calls: [],
    memory,
    tables: [],
    elementBytes: 0,
  };
}

/** Puts argc, then argv, on top of the stack. */
function pushArguments({ process, memory }: Guest, { reserveStack }: JqExports): void {
  const words = process.argv.map((word) => new TextEncoder().encode(`${word}\0`));
  const listBytes = 4 * words.length + 8;
  const size = words.reduce((sum, word) => sum + word.length, listBytes);
  if (size > MAX_ARGUMENT_BYTES) throw new CannotStart("argument list too long");
  const top = reserveStack(size);
  const list = memory.record(top, listBytes);
  list.setUint32(0, words.length, true);
  let address = top + listBytes;
  for (const [index, word] of words.entries()) {
    list.setUint32(4 + 4 * index, address, true);
    memory.bytes(address, word.length).set(word);
    address += word.length;
  }
}

/** Grows by a quarter at a time, or by just enough when that would not fit. */
function growTo(bytes: number, process: Process, memory: WebAssembly.Memory, allotment: Allotment): boolean {
  const pages = memory.buffer.byteLength / PAGE_BYTES;
  const needed = Math.ceil(bytes / PAGE_BYTES) - pages;
  const roomy = Math.min(pages >> 2, MAX_PAGES - pages, Math.floor(process.memory.available / PAGE_BYTES));
  const granted = allotment.growMemory(Math.max(needed, roomy));
  try {
    if (granted > 0) memory.grow(granted);
  } catch {
    // The host has less than the limit.
    throw process.outOfMemory();
  }
  return granted > 0;
}

function* execute(process: Process, executable: Executable): Task<void> {
  const [allotment, crossing] = [new Allotment(process, executable), new Crossing(process)];
  const output = new BatchedOutput();
  let refuels = 0;
  const admit = function* (call: Call["run"], values: number[]): Task<number> {
    tank.settle();
    process.charge(CALL_UNITS);
    yield* output.flush(guest);
    yield;
    const answer = call(guest, ...asUnsigned(values));
    return typeof answer === "number" ? answer : yield* answer;
  };
  const serve = (call: Call["run"]): WebAssembly.ImportValue =>
    crossing.serve((...values: number[]) => admit(call, values));
  const host: WebAssembly.ModuleImports = {
    ...Object.fromEntries([...CALLS].map(([name, { run }]) => [name, serve(run)])),
    [RESUME]: crossing.resume,
    [RESIZE]: serve((_, bytes) => Number(growTo(bytes, process, exports[MeterExport.memory], allotment))),
    fd_write: crossing.serve((fd: number, vectors: number, count: number, result: number) =>
      fd === 1 && output.take(guest, vectors, count, result)
        ? done(0)
        : admit((CALLS.get("fd_write") as Call).run, [fd, vectors, count, result]),
    ),
    refuel: crossing.serve(function* (): Task<number> {
      tank.refill();
      if (++refuels % REFUELS_PER_FLUSH === 0) yield* output.flush(guest);
      yield;
      return 0;
    }),
  };
  const gate = new WebAssembly.Instance(executable.gate, { host }).exports;
  const imports = { ...gate, ...timeImports(process.clock, () => guest.memory) };
  const instance = yield* instantiate(process, executable, { [JQ_MODULE]: imports });
  process.cleanUps.push(abandonInstance);
  const exports = instance.exports as unknown as JqExports;
  exports[MeterExport.hooks].set(Hook.refuel, gate.refuel);
  const guest: Guest = {
    process,
    memory: new GuestMemory(exports[MeterExport.memory]),
    descriptors: new Descriptors(process.files),
  };
  exports[MeterExport.fuel].value = CALL_UNITS;
  pushArguments(guest, exports);
  const tank = openTank(process, exports[MeterExport.fuel]);
  try {
    yield* crossing.enter(exports._start);
  } finally {
    tank.settle();
  }
}

export function* jq(process: Process): Task<number> {
  loading ??= new Loading(load.bind(undefined, process.loader));
  try {
    yield* execute(process, yield* process.load(loading.result()));
    return 0;
  } catch (error) {
    return yield* reportEnding(process, error);
  }
}
