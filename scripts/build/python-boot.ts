import { initialTree } from "../../src/fs/initial-tree.ts";
import { O_CREAT } from "../../src/fs/open-flags.ts";
import { programsWith } from "../../src/host/programs.ts";
import { NO_AUDIENCE } from "../../src/protocol/exchange.ts";
import { DEFAULT_DISK_LIMITS, DEFAULT_LIMITS } from "../../src/protocol/limits.ts";
import type { KernelEvent, RunSpec } from "../../src/protocol/messages.ts";
import type { Engine } from "../../src/runtimes/python/engine/engine.ts";
import { Address, LAYOUT, Variable } from "../../src/runtimes/python/engine/layout.ts";
import { Machine } from "../../src/runtimes/python/engine/machine.ts";
import { GuestDriver } from "../../src/runtimes/python/guest-driver.ts";
import { Library, readArchive } from "../../src/runtimes/python/library/library.ts";
import { Replica } from "../../src/worker/files/replica.ts";
import { Assets } from "../../src/worker/loading/assets.ts";
import { Loader } from "../../src/worker/loading/loader.ts";
import { startFirstProcess } from "../../src/worker/process/first-process.ts";
import { Job } from "../../src/worker/process/job.ts";
import type { KernelProcess, System } from "../../src/worker/process/kernel-process.ts";
import { Scheduler } from "../../src/worker/scheduling/scheduler.ts";
import type { WorkerHost } from "../../src/worker/worker-host.ts";
import { type BOOT_EXPORTS, loadStockData } from "./python-engine.ts";
import type { Files } from "./python-library.ts";

type CApi = Record<(typeof BOOT_EXPORTS)[number], (...args: (number | bigint)[]) => number>;

const CONFIGURATION: Readonly<Record<string, string | number>> = {
  home: "/usr",
  executable: "/usr/bin/python3",
  program_name: "python3",
  utf8_mode: 1,
  isolated: 0,
  use_environment: 1,
  safe_path: 0,
  user_site_directory: 1,
  configure_locale: 1,
  install_signal_handlers: 1,
  // Strings in the image have their hashes in them, so the seed cannot change from run to run.
  use_hash_seed: 1,
  hash_seed: 0,
  // A __pycache__ folder would be among every run's artifacts.
  write_bytecode: 0,
};

/** CPython's own test modules call the JavaScript that we leave out. */
const HIDDEN_MODULES = /^(_test|_?xx|_remote_debugging)/;
const PYBUF_WRITE = 0x200;

function buildProcess(): KernelProcess {
  const spec: RunSpec = {
    kind: "command",
    isBackground: false,
    allowed: [],
    secretNames: [],
    functionNames: [],
    audience: NO_AUDIENCE,
    runtimes: [],
    argv: ["python3"],
    cwd: "/workspace",
    env: {},
    stdin: new Uint8Array(),
    limits: { ...DEFAULT_LIMITS, timeoutMs: 1_000_000 },
    // So that equal inputs give an equal image.
    deterministic: { seed: 0, now: 0 },
  };
  const host: WorkerHost = {
    hasJspi: false,
    hasDeepStack: true,
    nextTask: async (): Promise<void> => {},
    receive(): void {},
    evaluateScript(): void {},
  };
  const post = (event: KernelEvent): void => {
    if (event.type === "progress" && event.output) process.stderr.write(event.output.bytes);
  };
  const scheduler = new Scheduler(host, post);
  const system = {
    scheduler,
    loader: new Loader(host, scheduler, new Assets(host, post)),
    programs: programsWith([]),
  } as System;
  const job = new Job(0, spec, new Replica(initialTree(), DEFAULT_DISK_LIMITS), system, post);
  const python = startFirstProcess(job, spec);
  // The build calls the interpreter itself, and nothing else wants the thread.
  system.scheduler.checkpoint = (): boolean => false;
  job.takeThread(python);
  return python;
}

/** CPython started from nothing, on the same kernel and system calls that it has in a sandbox. */
class Interpreter {
  readonly machine: Machine;
  readonly process = buildProcess();
  readonly api: CApi;

  constructor(machine: Machine, archive: Uint8Array) {
    const { memory } = machine;
    this.machine = machine;
    this.api = machine.exports as unknown as CApi;
    new GuestDriver({ library: new Library(readArchive(archive)) } as Engine, machine, this.process);
    loadStockData(memory.bytes);
    memory.setWord(Variable.heapEnd, Address.heapBase);
    this.#hideTestModules();
    this.api._emscripten_stack_restore(Address.heapBase);
    this.api.__wasm_call_ctors();
    const config = this.api.PyInitConfig_Create();
    for (const [name, value] of Object.entries(CONFIGURATION)) {
      const status =
        typeof value === "string"
          ? this.api.PyInitConfig_SetStr(config, this.text(name), this.text(value))
          : this.api.PyInitConfig_SetInt(config, this.text(name), BigInt(value));
      if (status !== 0) throw new Error(`Python refused the option ${name}.`);
    }
    this.checked(this.api.Py_InitializeFromInitConfig(config) === 0 ? 1 : 0);
  }

  text(text: string): number {
    const bytes = Buffer.from(`${text}\0`);
    const address = this.api.malloc(bytes.length);
    this.machine.memory.bytes.set(bytes, address);
    return address;
  }

  /** Passes on what Python has printed, and throws for a null pointer. */
  checked(pointer: number): number {
    if (pointer === 0) this.api.PyErr_Print();
    this.process.job.report();
    if (pointer === 0) throw new Error("Python failed while it was being built.");
    return pointer;
  }

  attribute(module: string, name: string): number {
    const imported = this.checked(this.api.PyImport_ImportModule(this.text(`_sandglass.${module}`)));
    return this.checked(this.api.PyObject_GetAttrString(imported, this.text(name)));
  }

  call(module: string, name: string): number {
    return this.checked(this.api.PyObject_CallNoArgs(this.attribute(module, name)));
  }

  #hideTestModules(): void {
    const { memory } = this.machine;
    let kept: number = Variable.builtInModules;
    for (let at = kept, name = 1; name !== 0; at += 8) {
      name = memory.word(at);
      if (name !== 0 && HIDDEN_MODULES.test(memory.path(name))) continue;
      memory.bytes.copyWithin(kept, at, at + 8);
      kept += 8;
    }
  }
}

async function boot(engine: Uint8Array<ArrayBuffer>, archive: Uint8Array): Promise<Interpreter> {
  const python = new Interpreter(new Machine(await WebAssembly.compile(engine), false), archive);
  const { api } = python;
  api.PySys_SetObject(python.text("_memory"), api.PyMemoryView_FromMemory(0, 2 ** 31 - 4, PYBUF_WRITE));
  const layout = JSON.stringify(LAYOUT);
  api.PySys_SetObject(
    python.text("_layout"),
    api.PyMemoryView_FromMemory(python.text(layout), layout.length, PYBUF_WRITE),
  );
  return python;
}

/** The .pyc files for these of the archive's modules. */
export async function compileModules(
  engine: Uint8Array<ArrayBuffer>,
  archive: Uint8Array,
  modules: Files,
): Promise<Files> {
  const python = await boot(engine, archive);
  const paths = [...modules.keys()].filter((path) => path.endsWith(".py"));
  const { files } = python.process;
  // Empty files name the work: `compile_requested` fills each one.
  const requestOf = (path: string): string => path.replaceAll("/", ":");
  for (const path of paths) files.close(files.open(requestOf(path), O_CREAT));
  python.call("compiler", "compile_requested");
  return new Map(
    paths.map((path) => [
      path.replace(/([^/]+)\.py$/, "__pycache__/$1.cpython-314.pyc"),
      files.readFile(requestOf(path)),
    ]),
  );
}

/** Memory once Python is ready to run a program, without the stack. */
export async function makeImage(engine: Uint8Array<ArrayBuffer>, archive: Uint8Array): Promise<Uint8Array> {
  (await boot(engine, archive)).call("probes", "check");
  const python = await boot(engine, archive);
  const { api, machine } = python;
  const pointers: [address: number, value: number][] = [
    [Address.errnoTable, api.PyBytes_AsString(python.call("errors", "adopt_linux_numbers"))],
    [Address.decimalHashFunction, python.attribute("word_size", "hash_decimal")],
    [Address.lengthFunction, python.attribute("word_size", "length")],
    [Address.preemptFunction, python.attribute("preemption", "preempt")],
    [Address.startFunction, python.attribute("launch", "start")],
    [Address.finishFunction, python.attribute("shutdown", "finish")],
  ];
  for (const [address, value] of pointers) machine.memory.setWord(address, value);
  python.call("image", "prepare");
  const { bytes } = machine.memory;
  // What the memo holds is worked out again when it is needed, and would not compress.
  bytes.fill(0, Address.hashMemo, Address.heldBytes);
  const heap = bytes.subarray(Address.heapBase, machine.memory.word(Variable.heapEnd));
  return Buffer.concat([bytes.subarray(0, Address.stackBottom), heap]);
}
