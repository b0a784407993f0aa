import type { Content } from "../../fs/content.ts";
import type { FuelTank } from "../../limits/fuel-tank.ts";
import { Hook, MeterExport } from "../../limits/meter-exports.ts";
import { NeedsWasix } from "../../limits/wasm/types.ts";
import { abandonInstance, type Process, type Program, type Task } from "../../worker/syscalls.ts";
import { Allotment } from "./allotment.ts";
import type { Executable } from "./compile.ts";
import { Crossing } from "./crossing.ts";
import { Descriptors } from "./descriptors.ts";
import { reportEnding } from "./ending.ts";
import { errnoOf } from "./errno.ts";
import { loadExecutable } from "./executable-cache.ts";
import { RESUME } from "./gate.ts";
import { GuestMemory } from "./guest-memory.ts";
import { instantiate, openTank } from "./instantiate.ts";
import { preopenFolders } from "./preopens.ts";
import { asUnsigned, CALL_UNITS, type Guest, type SystemCall } from "./system-call.ts";
import { SYSTEM_CALLS, WASI_MODULE } from "./system-calls.ts";

interface GuestExports {
  readonly [MeterExport.fuel]: WebAssembly.Global<"i32">;
  readonly [MeterExport.hooks]: WebAssembly.Table;
  readonly [MeterExport.memory]?: WebAssembly.Memory;
  readonly [MeterExport.start]?: () => void;
  readonly _start: () => void;
}

/** One run of one module. */
export class Execution implements Guest {
  readonly process: Process;
  readonly descriptors: Descriptors;
  // Metering takes away the start function, so no guest code runs before these two are set.
  memory!: GuestMemory;
  #tank!: FuelTank;
  readonly #executable: Executable;
  readonly #allotment: Allotment;
  readonly #crossing: Crossing;

  constructor(process: Process, executable: Executable) {
    this.process = process;
    this.descriptors = new Descriptors(process.files);
    this.#executable = executable;
    this.#allotment = new Allotment(process, executable);
    this.#crossing = new Crossing(process);
  }

  *run(preopen: typeof preopenFolders = preopenFolders): Task<void> {
    preopen(this.process.files, this.descriptors);
    const gate = new WebAssembly.Instance(this.#executable.gate, { host: this.#imports() }).exports;
    const instance = yield* instantiate(this.process, this.#executable, { [WASI_MODULE]: gate });
    this.process.cleanUps.push(abandonInstance);
    const exports = instance.exports as unknown as GuestExports;
    for (const [name, slot] of Object.entries(Hook)) exports[MeterExport.hooks].set(slot, gate[name]);
    this.#crossing.lendStacks(instance.exports);
    this.memory = new GuestMemory(exports[MeterExport.memory]);
    this.#tank = openTank(this.process, exports[MeterExport.fuel]);
    try {
      for (const entry of [exports[MeterExport.start], exports._start]) if (entry) yield* this.#crossing.enter(entry);
    } finally {
      this.#allotment.noteRefusals(this.memory.size);
      // If the last of the fuel passes the limit, that outranks however the guest ended.
      this.#tank.settle();
    }
  }

  #imports(): WebAssembly.ModuleImports {
    const crossing = this.#crossing;
    const allotment = this.#allotment;
    const imports: WebAssembly.ModuleImports = {
      [RESUME]: crossing.resume,
      refuel: crossing.serve(() => this.#refuel()),
      growMemory: crossing.serve((pages: number) => this.#grow(() => allotment.growMemory(pages >>> 0))),
      growTable: crossing.serve((slots: number, table: number) =>
        this.#grow(() => allotment.growTable(slots >>> 0, table)),
      ),
    };
    for (const name of this.#executable.calls) {
      const call = SYSTEM_CALLS.get(name) as SystemCall;
      imports[name] = crossing.serve((...values: (number | bigint)[]) => this.#call(call, values));
    }
    return imports;
  }

  *#refuel(): Task<number> {
    this.#tank.refill();
    yield;
    return 0;
  }

  /** Bills the guest up to here, so that nothing it does after its fuel has run out has any effect. */
  #admit(): void {
    this.#tank.settle();
    this.process.charge(CALL_UNITS);
  }

  *#grow(ask: () => number): Task<number> {
    this.#admit();
    yield;
    return ask();
  }

  *#call(call: SystemCall, values: readonly (number | bigint)[]): Task<number> {
    this.#admit();
    yield;
    try {
      const task = call.run(this, ...asUnsigned(values));
      if (task) yield* task;
      return 0;
    } catch (error) {
      return errnoOf(error);
    }
  }
}

/**
 * Runs a file that holds a WASI preview 1 command, and returns its exit code. It `isGiven` if the run did not make it.
 * `wasix` runs one that needs more.
 */
export function* runWasi(process: Process, content: Content, isGiven: boolean, wasix?: Program): Task<number> {
  try {
    yield* new Execution(process, yield* loadExecutable(process, content, isGiven)).run();
    return 0;
  } catch (error) {
    if (wasix && error instanceof NeedsWasix) return yield* wasix(process);
    return yield* reportEnding(process, error);
  }
}
