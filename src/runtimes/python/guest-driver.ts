import { attempt, ErrnoError } from "../../fs/errno.ts";
import { encode } from "../../fs/raw-text.ts";
import { FuelTank } from "../../limits/fuel-tank.ts";
import { MeterExport, TANK_UNITS } from "../../limits/meter-exports.ts";
import type { CellSpec } from "../../protocol/messages.ts";
import { PYTHON_PACKAGES } from "../../protocol/python-packages.ts";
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
import type { Engine } from "./engine/engine.ts";
import { Address, PAGE_BYTES, Packages, Variable, WAITING } from "./engine/layout.ts";
import type { Driver, Machine } from "./engine/machine.ts";
import { LibraryView } from "./library/view.ts";
import type { Extensions } from "./packages/extensions.ts";
import type { Wish } from "./packages/image.ts";
import type openExtensions from "./packages/script.ts";

/** CPython checks only its stack in memory. When C recurses, each byte of that takes up to this many of the host's. */
const HOST_BYTES_PER_STACK_BYTE = 3;
/** About 120 calls through C, by which time the host has seen which functions are worth compiling. */
const DEEP_BYTES = 128 * 1024;
const COMPILING_MS = 200;
let compiledAt: number | undefined;
/** About what crossing to the host and back costs. */
const UNITS_PER_CALL = 500;
/** CPython burns the usual tank in a tenth of a millisecond. guest/_sandglass/scheduler.py counts these. */
const TANK_SIZE = 4 * TANK_UNITS;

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

const NEXT_STEP = encode("step\u00000");
const MAX_REST_MS = 50;

/** A child of `multiprocessing`, on a host where it could not wait for its parent. See guest/_sandglass/workers.py. */
function runsInSteps({ loader, parent, argv }: Process): boolean {
  return !loader.hasJspi && parent !== undefined && argv.includes("-c") && argv.includes("--multiprocessing-fork");
}

class Restart {
  readonly wish: Wish;

  constructor(wish: Wish) {
    this.wish = wish;
  }
}

/** One process on one machine: answers its calls, and holds it to its limits. */
export class GuestDriver implements Driver {
  readonly engine: Engine;
  readonly machine: Machine;
  readonly process: Process;
  readonly library: LibraryView;
  /** The id of the run's `pythonPackages()`, if it has that. */
  readonly packagesId: string | undefined;
  /** How often the guest has asked for random bytes. */
  readonly draws = { count: 0 };
  readonly #tank: FuelTank;
  readonly #alarms: Alarms;
  readonly #mappings: Mappings;
  readonly #held: HeldOutput;
  readonly #calls: Calls;
  readonly #steps = { restMs: 0 };
  #extensions: Extensions | undefined;
  #mayRestart = true;
  #launch: Uint8Array = new Uint8Array(0);
  #outcome: CellOutcome | undefined;
  #heapEnd: number = Address.heapBase;
  #task!: Task<number>;
  #wait: Wait | undefined;

  constructor(engine: Engine, machine: Machine, process: Process) {
    const { memory } = machine;
    const library = new LibraryView(engine.library);
    this.engine = engine;
    this.library = library;
    this.packagesId = process.programs.runtimes.find(({ name }) => name === PYTHON_PACKAGES)?.id;
    this.machine = machine;
    this.process = process;
    this.#tank = new FuelTank(machine.exports[MeterExport.fuel], process.fuel, TANK_SIZE);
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
      draws: this.draws,
      steps: this.#steps,
      extensions: () => this.extensions(),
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
      *link(...request: Parameters<Extensions["link"]>): Task<number> {
        return yield* (yield* context.extensions()).link(...request);
      },
      growHeap: (end: number): number => this.growHeap(end >>> 0),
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
    const process = this.process;
    const cells = process.cells;
    try {
      this.#claimHeap();
      yield* this.#restartable(() =>
        this.#enter(cells || runsInSteps(process) ? "start" : "main", describeLaunch(process)),
      );
      if (runsInSteps(process)) return yield* this.#runSteps();
      if (cells) return yield* cells.serve(process, (cell) => this.#runCell(cell));
      throw new Error("the interpreter ended without exiting");
    } finally {
      this.#mappings.closeAll();
      attempt(() => this.#held.flush());
      // If the last of the fuel passes the limit, that outranks however the guest ended.
      this.#tank.settle();
    }
  }

  /** Runs a launch that is no program, and leaves the engine. */
  *runLaunch(launch: Uint8Array): Task<void> {
    this.#mayRestart = false;
    this.#claimHeap();
    yield* this.#enter("start", launch);
    this.#held.flush();
  }

  *extensions(): Task<Extensions> {
    this.#extensions ??= (yield* this.process.script<typeof openExtensions>("python-extensions"))(this);
    return this.#extensions;
  }

  /** Unwinds the guest, to start it again from an image of packages. It may ask once, before its program has begun. */
  restart(wish: Wish): void {
    if (this.#mayRestart) throw new Restart(wish);
  }

  /** The heap must already have room. */
  replaceMemory(data: Uint8Array, heap: Uint8Array): void {
    const { bytes } = this.machine.memory;
    bytes.set(data);
    bytes.set(heap, Address.heapBase);
    bytes.fill(0, Address.heapBase + heap.length, this.#heapEnd);
  }

  call(name: string, args: never[]): unknown {
    this.process.charge(UNITS_PER_CALL);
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
    if (depth > DEEP_BYTES && !this.process.loader.hasDeepStack) this.#awaitCompiledCode();
    // The engine's first frame is a few bytes down.
    const room = this.process.stackRoom(depth < 1024 ? 0 : depth, wantedBytes * HOST_BYTES_PER_STACK_BYTE);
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
    if (!ready()) this.process.advance(this.process.load(wait()));
  }

  pause(): Promise<void> {
    return this.process.pause(this.#wait);
  }

  resume(): number {
    try {
      const step = this.process.advance(this.#task);
      if (step.done) return step.value;
      this.#wait = step.value;
      return WAITING;
    } catch (error) {
      return -errnoOf(error);
    }
  }

  #enter(entry: "start" | "main", launch: Uint8Array): Task<unknown> {
    const packages = this.#mayRestart ? Packages.mayRestart : Packages.on;
    this.machine.memory.setWord(Address.packages, this.packagesId === undefined ? Packages.off : packages);
    this.machine.memory.setWord(Address.runsInSteps, Number(runsInSteps(this.process)));
    this.#launch = launch;
    return this.process.enter(() => this.machine[entry](launch.length, Number(this.process.loader.hasJspi)));
  }

  *#runSteps(): Task<never> {
    for (;;) {
      this.#held.flush();
      this.#mappings.synchronize();
      // Each step begins by looking for signals, so no rest is long.
      yield* this.process.sleep(Math.min(this.#steps.restMs, MAX_REST_MS));
      // Unlike a bare yield, a wait passes the turn on.
      yield { ready: (): boolean => true };
      this.#mappings.synchronize();
      yield* this.#enter("start", NEXT_STEP);
    }
  }

  *#runCell(cell: CellSpec): Task<CellOutcome> {
    this.#tank.refill();
    this.#outcome = undefined;
    const startInterpreter = (): Task<unknown> => this.#enter("start", describeLaunch(this.process));
    yield* this.#restartable(() => this.#enter("start", describeCell(cell)), startInterpreter);
    this.#mayRestart = false;
    return this.#outcome ?? { exitCode: 1, value: null };
  }

  /** After a restart, `again` repeats what the process had done before it first called `enter`. */
  *#restartable(enter: () => Task<unknown>, again?: () => Task<unknown>): Task<void> {
    try {
      yield* enter();
    } catch (error) {
      if (!(error instanceof Restart)) throw error;
      this.#mayRestart = false;
      if (!(yield* (yield* this.extensions()).restoreFor(error.wish))) this.replaceMemory(...this.engine.memory);
      yield* again?.() ?? [];
      yield* enter();
    }
  }

  #claimHeap(): void {
    if (!this.growHeap(this.machine.memory.word(Variable.heapEnd))) throw this.process.outOfMemory();
  }

  *#explaining(task: Task<number>): Task<number> {
    try {
      return yield* task;
    } catch (error) {
      if (!(error instanceof CannotBlock)) throw error;
      yield* this.process.print("stderr", `${this.process.argv[0]}: ${error.message}.\n`);
      // Python would take EAGAIN for the end of the input.
      throw new ErrnoError("ENOTSUP");
    }
  }

  #begin(task: Task<number>): number {
    this.#task = task;
    return this.resume();
  }

  /** Returns how far the heap may now reach, or 0 for a refusal. */
  growHeap(wanted: number): number {
    const end = Math.max(this.#heapEnd, Math.ceil(wanted / PAGE_BYTES) * PAGE_BYTES);
    const grow = (maxBytes: number): boolean => this.machine.memory.reach(end, this.#heapEnd + maxBytes);
    if (!this.process.memory.claimGrowth(end - this.#heapEnd, grow)) return 0;
    this.#heapEnd = end;
    return end;
  }
}
