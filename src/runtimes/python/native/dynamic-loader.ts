import { basename } from "../../../fs/paths.ts";
import { MeterExport } from "../../../limits/meter-exports.ts";
import { ModuleError } from "../../../limits/wasm/reader.ts";
import { type Loader, Loading, type Process, type Task } from "../../../worker/syscalls.ts";
import { Address, Linking, LinkRequest } from "../engine/layout.ts";
import type { Machine } from "../engine/machine.ts";
import type { LibraryView } from "../library/view.ts";
import { type CallShape, readShape } from "./foreign-calls.ts";
import { LibraryFiles } from "./library-files.ts";
import { Library, Linker } from "./linker.ts";
import { loadSupplement, type Supplement, WholeEngine } from "./supplement.ts";

const RTLD_NOLOAD = 0x4;
const RTLD_GLOBAL = 0x100;
const FAILED = -1;
const MAX_LIBRARIES = 1024;
const MAX_ERROR_BYTES = 2048;
const MAX_AREA_BYTES = 2 ** 31 - 1;
const UNITS_PER_LIBRARY = 500_000;
const UNITS_PER_SYMBOL = 1000;
const UNITS_PER_THUNK = 100_000;
const BYTES_PER_UNIT = 8;
/** About what the host holds for a function that it has made, or for a symbol that a library imports. */
const BYTES_PER_THUNK = 4096;
const BYTES_PER_SYMBOL = 256;

/** Something that was done to a process's function table. */
export type LinkStep =
  | { readonly type: "link"; readonly added: readonly { path: string; memoryBase: number; needed: string[] }[] }
  | { readonly type: "share"; readonly handle: number }
  | { readonly type: "symbol"; readonly handle: number; readonly name: string }
  | { readonly type: "caller"; readonly shape: CallShape; readonly slot: number }
  | { readonly type: "callback"; readonly shape: CallShape; readonly slot: number; readonly closure: number };

/** What an image must hold of a process's libraries, besides its memory. */
export interface LinkState {
  readonly steps: readonly LinkStep[];
  readonly aritiesAt: number;
}

/** A `dlopen` that waits for the guest to allocate. */
interface Plan {
  readonly name: string;
  readonly wanted: Library;
  readonly added: readonly Library[];
  readonly bytes: number;
  readonly isGlobal: boolean;
}

let supplement: Loading<Supplement> | undefined;

/** Starts the download that the first library will need. */
export function expectLibraries({ assets }: Loader): void {
  if (!supplement) assets.request("python-supplement");
}

/** What the host's engine throws for a module that does not fit its imports or its memory. */
const isRefusal = (error: unknown): error is Error =>
  [ModuleError, WebAssembly.LinkError, WebAssembly.RuntimeError, WebAssembly.CompileError].some(
    (kind) => error instanceof kind,
  );

/** Answers engine/linking.wat for one process: `dlopen`, `dlsym` and libffi. It bills all that the linker does. */
export class DynamicLoader {
  readonly #process: Process;
  readonly #machine: Machine;
  readonly #files: LibraryFiles;
  readonly #linker: Linker;
  /** Kept only while an image is being made. */
  #steps: LinkStep[] | undefined;
  #aritiesAt = 0;
  #plan: Plan | undefined;

  private constructor(process: Process, machine: Machine, library: LibraryView, loaded: Supplement) {
    this.#process = process;
    this.#machine = machine;
    this.#files = new LibraryFiles(process, library);
    machine.isLinked = true;
    machine.memory.setWord(Address.isLinked, 1);
    this.#linker = new Linker(new WholeEngine(loaded, machine.exports as unknown as WebAssembly.Exports));
  }

  static *start(process: Process, machine: Machine, library: LibraryView, keepsSteps: boolean): Task<DynamicLoader> {
    const { loader } = process;
    supplement ??= new Loading(loadSupplement.bind(undefined, loader));
    const loaded = yield* supplement.isDone ? supplement.result() : process.load(supplement.result());
    const started = new DynamicLoader(process, machine, library, loaded);
    if (keepsSteps) started.#steps = [];
    return started;
  }

  get state(): LinkState {
    return { steps: this.#steps ?? [], aritiesAt: this.#aritiesAt };
  }

  /** Gives -1 for a failure, and leaves its cause for `dlerror`. */
  *answer(request: number, a: number, b: number, c: number): Task<number> {
    const { memory } = this.#machine;
    const subject =
      request === LinkRequest.prepare ? memory.path(a) : request === LinkRequest.finish ? this.#plan?.name : undefined;
    const slotsBefore = this.#linker.slotCount;
    try {
      if (request === LinkRequest.prepare) return yield* this.#prepare(subject as string, b);
      if (request === LinkRequest.finish) return this.#finish(a);
      if (request === LinkRequest.findSymbol) return this.#findSymbol(a, memory.path(b));
      if (request === LinkRequest.callAdapter) return this.#caller(readShape(memory, a), b);
      return this.#makeCallback(readShape(memory, a), b, c);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      const text = `${subject === undefined ? "" : `${subject}: `}${error.message}`.replaceAll("%", "%%");
      const room = memory.slice(Address.loaderError, MAX_ERROR_BYTES).fill(0);
      new TextEncoder().encodeInto(text, room.subarray(0, -1));
      return FAILED;
    } finally {
      this.#publishArities(slotsBefore, this.#linker.slotCount);
    }
  }

  /** Does again what was done before an image was taken. It writes to memory, so the image's must be copied after. */
  *replay({ steps, aritiesAt }: LinkState): Task<void> {
    const linker = this.#linker;
    for (const step of steps) {
      if (step.type === "link") yield* this.#linkAgain(step.added);
      else if (step.type === "share") linker.share(this.#libraryOf(step.handle) as Library);
      else if (step.type === "symbol") linker.findSymbol(this.#libraryOf(step.handle), step.name);
      else if (step.type === "caller") linker.caller(step.shape, step.slot);
      else linker.setCallback(step.shape, step.slot, step.closure);
    }
    this.#steps?.push(...steps);
    this.#aritiesAt = aritiesAt;
  }

  *#linkAgain(described: Extract<LinkStep, { type: "link" }>["added"]): Task<void> {
    const added: Library[] = [];
    for (const { path, memoryBase } of described) {
      added.push(Object.assign(new Library(path, yield* this.#files.open(path)), { memoryBase }));
    }
    const all = [...this.#linker.libraries, ...added];
    for (const [index, { needed }] of described.entries()) {
      added[index]?.needed.push(...needed.map((path) => all.find((library) => library.path === path) as Library));
    }
    if (!this.#claimFor(added)) throw this.#process.outOfMemory();
    this.#linker.link(added);
    // A start function sets its module's globals, which no image holds. It ran to its end when the image was made.
    const counter = this.#machine.exports[MeterExport.fuel];
    const level = counter.value;
    counter.value = MAX_AREA_BYTES;
    for (const { exports } of added) (exports?.[MeterExport.start] as (() => void) | undefined)?.();
    counter.value = level;
  }

  /** Compiles a library and those that it needs, and returns how much memory they want. */
  *#prepare(name: string, flags: number): Task<number> {
    const added: Library[] = [];
    this.#plan = undefined;
    const wanted = yield* this.#gather(name, undefined, added, [], (flags & RTLD_NOLOAD) === 0);
    this.#process.charge(added.length * UNITS_PER_LIBRARY + symbolsIn(added) * UNITS_PER_SYMBOL);
    this.#linker.check(added);
    const arityBytes = added.length > 0 && !this.#aritiesAt ? Linking.maxSlots : 0;
    const bytes = added.reduce(
      (sum, { file }) => sum + file.side.needs.memoryBytes + file.side.needs.alignment,
      arityBytes,
    );
    this.#plan = { name, wanted, added, bytes, isGlobal: (flags & RTLD_GLOBAL) !== 0 };
    return Math.min(bytes, MAX_AREA_BYTES);
  }

  /** Adds each new library to `added` after those that it needs. `opened` has them from when they are first met. */
  *#gather(
    name: string,
    user: Library | undefined,
    added: Library[],
    opened: Library[],
    mayLoad: boolean,
  ): Task<Library> {
    const known = [...this.#linker.libraries, ...opened];
    const path = this.#files.locate(name, user && { path: user.path, side: user.file.side });
    const found = known.find((library) => (path ? library.path === path : basename(library.path) === name));
    if (found) return found;
    if (!mayLoad) throw new ModuleError("it is not loaded");
    if (!path)
      throw new ModuleError(`${user ? `${name}: ` : ""}cannot open shared object file: No such file or directory`);
    if (known.length >= MAX_LIBRARIES) throw new ModuleError(`a process can load ${MAX_LIBRARIES} libraries`);
    const library = new Library(path, yield* this.#files.open(path));
    opened.push(library);
    for (const other of library.file.side.needs.libraries)
      library.needed.push(yield* this.#gather(other, library, added, opened, true));
    added.push(library);
    return library;
  }

  #finish(area: number): number {
    const plan = this.#plan;
    this.#plan = undefined;
    if (!plan) throw new ModuleError("no library is being opened");
    const { memory } = this.#machine;
    const [first, end] = plan.added.length > 0 ? this.#link(plan, area) : [0, 0];
    memory.setWord(Address.initializers, first);
    memory.setWord(Address.initializers + 4, end);
    const handle = Linking.engineHandle + 1 + this.#linker.libraries.indexOf(plan.wanted);
    if (plan.isGlobal) {
      this.#linker.share(plan.wanted);
      this.#steps?.push({ type: "share", handle });
    }
    return handle;
  }

  #link({ added, bytes }: Plan, area: number): [first: number, end: number] {
    const { memory } = this.#machine;
    if (area === 0 || !this.#claimFor(added)) throw new ModuleError("out of memory");
    this.#process.charge(bytes / BYTES_PER_UNIT);
    memory.slice(area, bytes).fill(0);
    let next = area;
    if (!this.#aritiesAt) {
      this.#aritiesAt = next;
      next += Linking.maxSlots;
      memory.setWord(Address.allArities, this.#aritiesAt);
      this.#publishArities(0, Linking.maxSlots);
    }
    for (const library of added) {
      const { alignment, memoryBytes } = library.file.side.needs;
      library.memoryBase = Math.ceil(next / alignment) * alignment;
      next = library.memoryBase + memoryBytes;
    }
    const described = added.map(({ path, memoryBase, needed }) => ({
      path,
      memoryBase,
      needed: needed.map((other) => other.path),
    }));
    this.#steps?.push({ type: "link", added: described });
    return this.#linker.link(added);
  }

  /** A library's code and its imports lie outside the guest's memory, and count toward its limit all the same. */
  #claimFor(added: readonly Library[]): boolean {
    const bytes = added.reduce((sum, { file }) => sum + file.bytes, symbolsIn(added) * BYTES_PER_SYMBOL);
    return this.#process.memory.claim(bytes);
  }

  #libraryOf(handle: number): Library | undefined {
    const library = this.#linker.libraries[handle - Linking.engineHandle - 1];
    // 0 and -1 are RTLD_DEFAULT and RTLD_NEXT.
    if (!library && (handle > Linking.engineHandle || handle < -1)) throw new ModuleError("invalid library handle");
    return library;
  }

  #findSymbol(handle: number, name: string): number {
    this.#process.charge(UNITS_PER_SYMBOL * (1 + this.#linker.libraries.length / 10));
    const address = this.#linker.findSymbol(this.#libraryOf(handle), name);
    if (address === undefined) throw new ModuleError(`undefined symbol: ${name}`);
    this.#steps?.push({ type: "symbol", handle, name });
    return address;
  }

  #caller(shape: CallShape, slot: number): number {
    this.#process.charge(shape.parameters.length * 100);
    const [caller, isNew] = this.#linker.caller(shape, slot);
    if (!isNew) return caller;
    this.#process.charge(UNITS_PER_THUNK);
    if (!this.#process.memory.claim(BYTES_PER_THUNK)) throw this.#process.outOfMemory();
    this.#steps?.push({ type: "caller", shape, slot });
    return caller;
  }

  #makeCallback(shape: CallShape, slot: number, closure: number): number {
    this.#process.charge(UNITS_PER_THUNK);
    this.#linker.setCallback(shape, slot, closure);
    this.#publishArities(slot, slot + 1);
    this.#steps?.push({ type: "callback", shape, slot, closure });
    return 0;
  }

  #publishArities(first: number, end: number): void {
    if (!this.#aritiesAt || first === end) return;
    this.#machine.memory.slice(this.#aritiesAt + first, end - first).set(this.#linker.arities.subarray(first, end));
  }
}

function symbolsIn(libraries: readonly Library[]): number {
  return libraries.reduce((sum, { file: { side } }) => sum + side.calls.length + side.references.length, 0);
}
