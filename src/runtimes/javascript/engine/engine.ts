import { abandonInstance, type Loader, Loading, type Process, Spares, type Task } from "../../../worker/syscalls.ts";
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

const USUAL_BYTES = 12 * 1024 * 1024;
const MAX_IDLE = 4;

function boot(machine: Machine, library: Library): Image {
  const driver = new BootDriver(machine, library);
  const { realm } = driver;
  const { heap, runtime, context } = realm;
  const start = callEngine(realm, library, "library.compile", realm.import("boot")) ?? UNDEFINED;
  const callHost = realm.unbox(machine.exports.QTS_NewFunction(context, 0, 0, 0, 0));
  const dispatch = driver.run(realm.call(start, [callHost]));
  heap.setWord(runtime + Runtime.interruptHandler, Slot.interrupt);
  heap.setWord(runtime + Runtime.rejectionTracker, Slot.rejection);
  heap.setWord(runtime + Runtime.resolveModule, Slot.resolveModule);
  heap.setWord(runtime + Runtime.loadModule, Slot.loadModule);
  const statics = heap.bytes.slice(0, STATIC_END);
  return { statics, heap: heap.bytes.slice(HEAP_BASE, heap.word(HEAP_END_POINTER)), runtime, context, dispatch };
}

/** This worker's QuickJS: compiled and booted once, and then copied for each process. */
export class Engine {
  library: Library;
  readonly image: Image;
  readonly #create: () => Machine;
  readonly #idle = new Spares<Machine>(USUAL_BYTES, MAX_IDLE);
  readonly #parts = new Set<string>();

  private constructor(library: Library, image: Image, create: () => Machine) {
    this.library = library;
    this.image = image;
    this.#create = create;
  }

  static *load(loader: Loader): Task<Engine> {
    const { assets } = loader;
    assets.request("node-core");
    const module = yield* loader.compileEngine("quickjs");
    const library = unpackLibrary(yield* assets.load("node-core"));
    const create = (): Machine => new Machine(module, loader.hasJspi);
    const machine = yield* loader.withRoom(create);
    const engine = new Engine(library, boot(machine, library), create);
    engine.release(machine);
    return engine;
  }

  /** Fetches the parts of the library that a hello world does without, until one has this file. */
  *loadRest(process: Process, file: string): Task<void> {
    for (const asset of ["node-library", "node-system"] as const) {
      if (this.library.get(file)?.length !== 0) return;
      if (this.#parts.has(asset)) continue;
      const rest = unpackLibrary(yield* process.load(process.loader.assets.load(asset)));
      this.library = new Map([...this.library, ...rest]);
      this.#parts.add(asset);
    }
  }

  /** A realm in the state of the image. */
  *acquire(process: Process): Task<Realm> {
    const create = (): Machine => this.#reset(this.#create());
    const machine = this.#idle.take(process.memory.available) ?? (yield* process.load(process.loader.withRoom(create)));
    return new Realm(machine, this.image.runtime, this.image.context);
  }

  release(machine: Machine): void {
    machine.detach();
    if (machine.hasCompiled) {
      abandonInstance();
      return;
    }
    const { heap } = machine;
    if (!this.#idle.keep(machine, heap.bytes.length, heap.word(HEAP_END_POINTER))) return;
    // All of it, not just what was allocated: a guest that broke the engine could have written anywhere.
    machine.exports.wipe(STATIC_END, HEAP_BASE);
    machine.exports.wipe(HEAP_BASE + this.image.heap.length, heap.bytes.length);
    this.#reset(machine);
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

let loading: Loading<Engine> | undefined;

export function engineOf(loader: Loader): Loading<Engine> {
  loading ??= new Loading(() => Engine.load(loader));
  return loading;
}
