import { abandonInstance, compileEngine, withRoom } from "../../../worker/instances.ts";
import type { System } from "../../../worker/process.ts";
import { BootDriver } from "./boot-driver.ts";
import { callEngine } from "./engine-calls.ts";
import { HEAP_BASE, HEAP_END_POINTER, Runtime, Slot, STATIC_END } from "./layout.ts";
import { type Library, unpackLibrary } from "./library.ts";
import { Machine } from "./machine.ts";
import { Realm } from "./realm.ts";
import { UNDEFINED, type Value } from "./value.ts";

/** The engine's memory just after the guest library has booted. */
interface Image {
  readonly statics: Uint8Array;
  readonly heap: Uint8Array;
  readonly runtime: number;
  readonly context: number;
  /** The guest's function for all that the host asks of it. */
  readonly dispatch: Value;
}

/** Clearing more than this takes longer than making a new instance. */
const LARGEST_REUSED_BYTES = 12 * 1024 * 1024;
const MOST_IDLE = 4;

async function boot(machine: Machine, library: Library): Promise<Image> {
  const driver = new BootDriver(machine, library);
  const { realm } = driver;
  const { heap, runtime, context } = realm;
  const start = callEngine(realm, library, "library.compile", realm.import("boot")) ?? UNDEFINED;
  const callHost = realm.unbox(machine.exports.QTS_NewFunction(context, 0, 0, 0, 0));
  const dispatch = await driver.run(realm.call(start, [callHost]));
  heap.setWord(runtime + Runtime.interruptHandler, Slot.interrupt);
  heap.setWord(runtime + Runtime.rejectionTracker, Slot.rejection);
  heap.setWord(runtime + Runtime.resolveModule, Slot.resolveModule);
  heap.setWord(runtime + Runtime.loadModule, Slot.loadModule);
  const statics = heap.bytes.slice(0, STATIC_END);
  return { statics, heap: heap.bytes.slice(HEAP_BASE, heap.word(HEAP_END_POINTER)), runtime, context, dispatch };
}

/** This worker's QuickJS: compiled and booted once, and then copied for each process. */
export class Engine {
  readonly library: Library;
  readonly image: Image;
  readonly #create: () => Machine;
  readonly #idle: Machine[] = [];

  private constructor(library: Library, image: Image, create: () => Machine) {
    this.library = library;
    this.image = image;
    this.#create = create;
  }

  static async load({ assets, host }: System): Promise<Engine> {
    const [module, library] = await Promise.all([
      assets.load("quickjs").then(compileEngine),
      assets.load("node-library").then(unpackLibrary),
    ]);
    const create = (): Machine => new Machine(module, host.blocking === "suspend");
    const machine = await withRoom(create);
    const engine = new Engine(library, await boot(machine, library), create);
    engine.release(machine);
    return engine;
  }

  /** A realm in the state of the image, at once if a machine is free. */
  acquire(): Realm | Promise<Realm> {
    const realmOf = (machine: Machine): Realm => new Realm(machine, this.image.runtime, this.image.context);
    const idle = this.#idle.pop();
    return idle ? realmOf(idle) : withRoom(() => realmOf(this.#reset(this.#create())));
  }

  release(machine: Machine): void {
    machine.detach();
    if (machine.heap.bytes.length > LARGEST_REUSED_BYTES || this.#idle.length >= MOST_IDLE) {
      abandonInstance();
      return;
    }
    // All of it, not just what was allocated: a guest that broke the engine could have written anywhere.
    machine.heap.bytes.fill(0, STATIC_END, HEAP_BASE).fill(0, HEAP_BASE + this.image.heap.length);
    this.#idle.push(this.#reset(machine));
  }

  #reset(machine: Machine): Machine {
    const { heap, exports } = machine;
    heap.reach(HEAP_BASE + this.image.heap.length, 0);
    heap.bytes.set(this.image.statics);
    heap.bytes.set(this.image.heap, HEAP_BASE);
    exports.stackPointer.value = HEAP_BASE;
    exports.heapPages.value = 0;
    return machine;
  }
}

let loading: Promise<Engine> | undefined;
let loaded: Engine | undefined;

/** The engine, at once if it has loaded. A failure is not kept. */
export function loadEngine(system: System): Engine | Promise<Engine> {
  loading ??= Engine.load(system).then(
    (engine) => {
      loaded = engine;
      return engine;
    },
    (error: unknown) => {
      loading = undefined;
      throw error;
    },
  );
  return loaded ?? loading;
}
