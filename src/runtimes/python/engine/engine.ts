import { abandonInstance, type Loader, type Process, Spares, type Task } from "../../../worker/syscalls.ts";
import { GuestDriver } from "../guest-driver.ts";
import { Library, readArchive } from "../library/library.ts";
import { Address, Variable } from "./layout.ts";
import { Machine } from "./machine.ts";
import { splitEngineAsset, unpackFrame } from "./zstd.ts";

const USUAL_BYTES = 44 * 1024 * 1024;
const MAX_IDLE = 2;

/** This worker's CPython: compiled once, and copied from its image for each process. */
export class Engine {
  readonly library: Library;
  readonly #module: WebAssembly.Module;
  /** Memory as the build left it, without the stack. */
  readonly #image: Uint8Array;
  readonly #canSuspend: boolean;
  readonly #idle = new Spares<Machine>(USUAL_BYTES, MAX_IDLE);

  private constructor(module: WebAssembly.Module, image: Uint8Array, library: Library, canSuspend: boolean) {
    this.#module = module;
    this.#image = image;
    this.library = library;
    this.#canSuspend = canSuspend;
  }

  static *load(loader: Loader): Task<Engine> {
    const { assets } = loader;
    const [code, frame] = splitEngineAsset(yield* assets.load("python"));
    const decoder = yield* loader.compileEngine(code);
    const module = yield* loader.compileEngine(yield* loader.withRoom(() => unpackFrame(decoder, frame)));
    const packedImage = yield* assets.load("python-image");
    const image = yield* loader.withRoom(() => unpackFrame(decoder, packedImage));
    const library = new Library(readArchive(yield* assets.load("python-library")));
    const engine = new Engine(module, image, library, loader.hasJspi);
    engine.#idle.keep(yield* loader.withRoom(() => engine.#create()), 0, 0);
    for (const name of ["python", "python-image"] as const) assets.forget(name);
    return engine;
  }

  /** Gives the process a machine in the state of the image. */
  *open(process: Process): Task<GuestDriver> {
    const machine =
      this.#idle.take(process.memory.available) ?? (yield* process.load(process.loader.withRoom(() => this.#create())));
    // Resetting takes longer than a short run does, so the result goes out first.
    process.cleanUps.push(() => this.#release(machine));
    return new GuestDriver(this, machine, process);
  }

  /** The image: memory below the stack, and above it. */
  get memory(): [data: Uint8Array, heap: Uint8Array] {
    return [this.#image.subarray(0, Address.stackBottom), this.#image.subarray(Address.stackBottom)];
  }

  #create(): Machine {
    const machine = new Machine(this.#module, this.#canSuspend);
    if (!machine.memory.reach(this.#imageEnd, Number.POSITIVE_INFINITY)) throw new RangeError("Out of memory");
    this.#restore(machine);
    return machine;
  }

  #release(machine: Machine): void {
    const { bytes } = machine.memory;
    machine.driver = undefined;
    if (machine.isLinked) {
      abandonInstance();
      return;
    }
    if (!this.#idle.keep(machine, bytes.length, machine.memory.word(Variable.heapEnd))) return;
    // All of it, not just what was allocated: with ctypes a guest can write anywhere.
    machine.exports.wipe(Address.stackBottom, Address.heapBase);
    machine.exports.wipe(this.#imageEnd, bytes.length);
    this.#restore(machine);
  }

  get #imageEnd(): number {
    return Address.heapBase + this.#image.length - Address.stackBottom;
  }

  #restore({ memory }: Machine): void {
    const [data, heap] = this.memory;
    memory.bytes.set(data);
    memory.bytes.set(heap, Address.heapBase);
  }
}
