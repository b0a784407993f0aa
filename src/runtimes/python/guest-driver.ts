import { attempt, ErrnoError } from "../../fs/errno.ts";
import { encode } from "../../fs/raw-text.ts";
import { FuelTank } from "../../limits/fuel-tank.ts";
import { MeterExport } from "../../limits/meter-exports.ts";
import type { CellSpec } from "../../protocol/messages.ts";
import {
  CannotBlock,
  type CellOutcome,
  type Environment,
  Exited,
  type Process,
  Signal,
  type Task,
  type Wait,
} from "../../worker/syscalls.ts";
import { type CallContext, type Calls, isTask } from "./calls/context.ts";
import { controlCalls } from "./calls/control.ts";
import { descriptorCalls } from "./calls/descriptors.ts";
import { errnoOf } from "./calls/errno.ts";
import { HeldOutput } from "./calls/held-output.ts";
import { LocalZone } from "./calls/local-zone.ts";
import { Mappings, mappingCalls } from "./calls/mappings.ts";
import { pathCalls } from "./calls/paths.ts";
import { terminalCalls } from "./calls/terminal.ts";
import { Alarms, timeCalls } from "./calls/time.ts";
import { Address, PAGE_BYTES, Variable, WAITING } from "./engine/layout.ts";
import type { Driver, Machine } from "./engine/machine.ts";
import type { Library } from "./library/library.ts";

/** CPython checks only its stack in memory. When C recurses, each byte of that takes up to this many of the host's. */
const HOST_BYTES_PER_STACK_BYTE = 3;
/** About 120 calls through C, by which time the host has seen which functions are worth compiling. */
const DEEP_BYTES = 128 * 1024;
const COMPILING_MS = 200;
let compiledAt: number | undefined;
/** About what crossing to the host and back costs. */
const UNITS_PER_CALL = 500;

const variablesOf = (env: Environment): string[] => Object.entries(env).map(([name, value]) => `${name}=${value}`);

/** The form that guest/_sandglass/launch.py reads. No argument or variable can hold a NUL. */
function describeLaunch({ argv, env, page, parent, cells }: Process): Uint8Array {
  const maxSteps = parent || cells ? 0 : page.audience.maxSteps;
  return encode([argv.length, maxSteps, ...argv, ...variablesOf(env)].join("\0"));
}

function describeCell({ name, env, code, audience, callArguments = "" }: CellSpec): Uint8Array {
  const head = ["cell", audience.maxSteps, name, callArguments, Object.keys(env).length];
  return encode([...head, ...variablesOf(env), code.toWellFormed()].join("\0"));
}

/** One process on one machine: answers its calls, and holds it to its limits. */
export class GuestDriver implements Driver {
  readonly #machine: Machine;
  readonly #process: Process;
  readonly #tank: FuelTank;
  readonly #alarms: Alarms;
  readonly #mappings: Mappings;
  readonly #held: HeldOutput;
  readonly #calls: Calls;
  #launch: Uint8Array = new Uint8Array(0);
  #outcome: CellOutcome | undefined;
  #heapEnd: number = Address.heapBase;
  #task!: Task<number>;
  #wait: Wait | undefined;

  constructor(machine: Machine, library: Library, process: Process) {
    const { memory } = machine;
    this.#machine = machine;
    this.#process = process;
    this.#tank = new FuelTank(machine.exports[MeterExport.fuel], process.fuel);
    this.#alarms = new Alarms(process, memory);
    this.#mappings = new Mappings(process, memory);
    this.#held = new HeldOutput(process, memory);
    const context: CallContext = {
      process,
      memory,
      library,
      held: this.#held,
      zone: new LocalZone(process, library),
      mappings: this.#mappings,
      flags: new WeakMap(),
    };
    this.#calls = {
      ...pathCalls(context),
      ...descriptorCalls(context),
      ...mappingCalls(context),
      ...timeCalls(context, this.#alarms),
      ...controlCalls(context, (outcome) => {
        this.#outcome = outcome;
      }),
      ...terminalCalls(context),
      growHeap: (end: number): number => this.#growHeap(end >>> 0),
      describeLaunch: (address: number): void => memory.slice(address, this.#launch.length).set(this.#launch),
      exit(code: number): never {
        throw new Exited(code);
      },
      closedDoor(): never {
        throw new Error("it called a native function that the sandbox does not provide");
      },
    };
    machine.driver = this;
    process.signals.set(Signal.PIPE, "ignore");
    if (process.signals.get(Signal.INT) !== "ignore") process.signals.set(Signal.INT, "catch");
    process.settleFuel = (): void => this.#tank.settle();
  }

  *run(): Task<never> {
    const process = this.#process;
    const cells = process.cells;
    try {
      if (!this.#growHeap(this.#machine.memory.word(Variable.heapEnd))) throw process.outOfMemory();
      yield* this.#enter(cells ? "start" : "main", describeLaunch(process));
      if (cells) return yield* cells.serve(process, (cell) => this.#runCell(cell));
      throw new Error("the interpreter ended without exiting");
    } finally {
      this.#mappings.closeAll();
      attempt(() => this.#held.flush());
      // If the last of the fuel passes the limit, that outranks however the guest ended.
      this.#tank.settle();
    }
  }

  call(name: string, args: never[]): unknown {
    this.#process.charge(UNITS_PER_CALL);
    try {
      this.#held.beforeCall(name);
      const result = (this.#calls[name] as Calls[string])(...args);
      return isTask(result) ? this.#begin(this.#explaining(result)) : (result ?? 0);
    } catch (error) {
      return -errnoOf(error);
    }
  }

  refuel(): number {
    attempt(() => this.#held.flush());
    this.#tank.refill();
    return this.#begin(this.#alarms.checkpoint());
  }

  grantStack(depth: number, wantedBytes: number): number {
    if (depth > DEEP_BYTES && !this.#process.loader.hasDeepStack) this.#awaitCompiledCode();
    // The engine's first frame is a few bytes down.
    const room = this.#process.stackRoom(depth < 1024 ? 0 : depth, wantedBytes * HOST_BYTES_PER_STACK_BYTE);
    return Math.floor(room / HOST_BYTES_PER_STACK_BYTE);
  }

  /**
   * Safari interprets WebAssembly until it has compiled it in the background, and an interpreted call takes over twice
   * the stack. A recursion that outran the compiler would end that much sooner, so a worker's first deep one waits.
   */
  #awaitCompiledCode(): void {
    compiledAt ??= performance.now() + COMPILING_MS;
    const until = compiledAt;
    const ready = (): boolean => performance.now() >= until;
    function* wait(): Task<void> {
      while (!ready()) yield { ready, on: "asset" };
    }
    if (!ready()) this.#process.advance(this.#process.load(wait()));
  }

  pause(): Promise<void> {
    return this.#process.pause(this.#wait);
  }

  resume(): number {
    try {
      const step = this.#process.advance(this.#task);
      if (step.done) return step.value;
      this.#wait = step.value;
      return WAITING;
    } catch (error) {
      return -errnoOf(error);
    }
  }

  #enter(entry: "start" | "main", launch: Uint8Array): Task<unknown> {
    this.#launch = launch;
    return this.#process.enter(() => this.#machine[entry](launch.length, Number(this.#process.loader.hasJspi)));
  }

  *#runCell(cell: CellSpec): Task<CellOutcome> {
    this.#tank.refill();
    this.#outcome = undefined;
    yield* this.#enter("start", describeCell(cell));
    return this.#outcome ?? { exitCode: 1, value: null };
  }

  *#explaining(task: Task<number>): Task<number> {
    try {
      return yield* task;
    } catch (error) {
      if (!(error instanceof CannotBlock)) throw error;
      yield* this.#process.print("stderr", `${this.#process.argv[0]}: ${error.message}.\n`);
      // Python would take EAGAIN for the end of the input.
      throw new ErrnoError("ENOTSUP");
    }
  }

  #begin(task: Task<number>): number {
    this.#task = task;
    return this.resume();
  }

  /** Returns how far the heap may now reach, or 0 for a refusal. */
  #growHeap(wanted: number): number {
    const end = Math.max(this.#heapEnd, Math.ceil(wanted / PAGE_BYTES) * PAGE_BYTES);
    const grow = (maxBytes: number): boolean => this.#machine.memory.reach(end, this.#heapEnd + maxBytes);
    if (!this.#process.memory.claimGrowth(end - this.#heapEnd, grow)) return 0;
    this.#heapEnd = end;
    return end;
  }
}
