import { SandboxError } from "../../../errors.ts";
import { normalizeName } from "../../../protocol/python-packages.ts";
import type { Process, Task } from "../../../worker/syscalls.ts";
import type { Calls } from "../calls/context.ts";
import { Address, Variable } from "../engine/layout.ts";
import type { GuestDriver } from "../guest-driver.ts";
import { DynamicLoader } from "../native/dynamic-loader.ts";
import { Distribution } from "./distribution.ts";
import type { Assumptions, Image, Wish } from "./image.ts";
import { chooseImage, topOf } from "./image-choice.ts";

const UNITS_PER_PACKAGE = 100_000;

/** An answer to guest/_sandglass/packages.py, which raises an `ImportError` for a `failure`. */
type Answer<Value> = { readonly found: Value } | { readonly failure: string };

/** All that one Python process has beyond the standard library: native code, and the packages of a distribution. */
export class Extensions {
  /** Set while the process makes an image, by its last request. */
  assumptions: Assumptions | undefined;
  readonly #driver: GuestDriver;
  readonly #process: Process;
  readonly #mounted: string[] = [];
  #loader: DynamicLoader | undefined;
  #makesImage = false;

  constructor(driver: GuestDriver) {
    this.#driver = driver;
    this.#process = driver.process;
  }

  /** By the names that guest/_sandglass uses, after "packages.". */
  readonly requests: Calls = {
    providerOf: (module: string) => this.#withDistribution((packages) => packages.providerOf(module) ?? null),
    mount: (name: string) => this.#answer(this.#mountWithDependencies(normalizeName(String(name)))),
    restart: (wish: Wish) => this.#restart(wish),
    countDraws: (): number => this.#driver.draws.count,
    describeImage: (assumptions: Assumptions): void => {
      this.assumptions = assumptions;
    },
  };

  *link(...request: Parameters<DynamicLoader["answer"]>): Task<number> {
    return yield* (yield* this.#startLoader()).answer(...request);
  }

  /** Puts the process in the state of an image that suits the wish, if there is one. False leaves it as it was. */
  *restoreFor(wish: Wish): Task<boolean> {
    const image = yield* chooseImage(this.#driver, yield* this.#distribution(), wish);
    if (image) yield* this.restore(image);
    return image !== undefined;
  }

  /** For the process that makes an image, before anything else. */
  beginImage(): void {
    this.#makesImage = true;
    this.#driver.library.outside = new Set();
  }

  *restore({ data, heap, packages, links }: Image): Task<void> {
    const driver = this.#driver;
    if (!driver.growHeap(Address.heapBase + heap.length)) throw this.#process.outOfMemory();
    yield* this.#mount(yield* this.#distribution(), packages);
    const loader = links && (yield* this.#startLoader());
    function* copy(): Task<void> {
      if (links) yield* loader?.replay(links) ?? [];
      driver.replaceMemory(data, heap);
    }
    yield* this.#process.load(copy());
  }

  /** The process as it is now. It must have left the engine. */
  capture(): Pick<Image, "data" | "heap" | "packages" | "links"> {
    const { memory } = this.#driver.machine;
    return {
      data: memory.bytes.slice(0, Address.stackBottom),
      heap: memory.bytes.slice(Address.heapBase, memory.word(Variable.heapEnd)),
      packages: this.#mounted,
      links: this.#loader?.state,
    };
  }

  *#startLoader(): Task<DynamicLoader> {
    const { machine, library } = this.#driver;
    this.#loader ??= yield* DynamicLoader.start(this.#process, machine, library, this.#makesImage);
    return this.#loader;
  }

  *#distribution(): Task<Distribution> {
    const id = this.#driver.packagesId;
    if (id === undefined) throw new TypeError("The run has no packages.");
    return (
      Distribution.known(id) ??
      (yield* this.#process.load(Distribution.load(this.#process.loader, this.#driver.library.unpack, id)))
    );
  }

  *#answer<Value>(task: Task<Value>): Task<Answer<Value>> {
    try {
      return { found: yield* task };
    } catch (error) {
      if (!(error instanceof SandboxError)) throw error;
      return { failure: error.message };
    }
  }

  #withDistribution<Value>(ask: (packages: Distribution) => Value): Task<Answer<Value>> {
    const distribution = this.#distribution();
    return this.#answer(
      (function* (): Task<Value> {
        return ask(yield* distribution);
      })(),
    );
  }

  /** False if the distribution has no such package. */
  *#mountWithDependencies(name: string): Task<boolean> {
    const distribution = yield* this.#distribution();
    yield* this.#mount(distribution, distribution.withDependencies([name]));
    return distribution.has(name);
  }

  *#mount(distribution: Distribution, names: readonly string[]): Task<void> {
    const wanted = names.filter((name) => !this.#mounted.includes(name));
    if (wanted.length === 0) return;
    this.#process.charge(wanted.length * UNITS_PER_PACKAGE);
    for (const library of yield* distribution.filesOf(wanted, this.#process)) this.#driver.library.mount(library);
    this.#mounted.push(...wanted);
  }

  /** Returns only if the process is to go on as it is. */
  *#restart(wish: Wish): Task<void> {
    if (this.#loader || this.#mounted.length > 0) return;
    const tops = wish.modules.map(topOf);
    const answer = yield* this.#withDistribution((packages) => tops.some((top) => packages.providerOf(top)));
    if ("found" in answer && answer.found) this.#driver.restart(wish);
  }
}
