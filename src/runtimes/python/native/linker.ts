import { basename } from "../../../fs/paths.ts";
import { MeterExport } from "../../../limits/meter-exports.ts";
import { ModuleError } from "../../../limits/wasm/reader.ts";
import { Linking } from "../engine/layout.ts";
import { type CallShape, makeCallback, makeCaller, signatureOf } from "./foreign-calls.ts";
import { START_STREAMS } from "./joint.ts";
import type { LibraryFile } from "./library-files.ts";
import { arityOf, NO_ARITY } from "./signatures.ts";
import type { WasmFunction, WholeEngine } from "./supplement.ts";
import { adapt, Forwarder } from "./thunks.ts";

const SPARE_SLOTS = 8192;
const MAX_NAMED = 5;
const MAX_NAME_LENGTH = 200;

/** A shared library in one process. */
export class Library {
  readonly path: string;
  readonly file: LibraryFile;
  /** Those that it names as needed. */
  readonly needed: Library[] = [];
  memoryBase = 0;
  tableBase = 0;
  /** Set once it has an instance. */
  exports: WebAssembly.Exports | undefined;
  /** The slots given to those of its functions that it put in none itself. */
  readonly slots: Map<string, number> = new Map();

  constructor(path: string, file: LibraryFile) {
    this.path = path;
    this.file = file;
  }

  defines(name: string): boolean {
    return this.file.side.functions.has(name) || this.file.side.data.has(name);
  }

  /** All that it needs, directly or not, nearest first. */
  dependencies(): Library[] {
    const found = new Set<Library>([this]);
    for (const library of found) for (const other of library.needed) found.add(other);
    return [...found].slice(1);
  }
}

/** Where a symbol is defined. */
type Owner = Library | "engine";
type Resolver = (name: string) => Owner | undefined;

/**
 * One process's libraries, and the slots that they add to the engine's function table. It runs no guest code and
 * reads no guest memory, so the same calls in the same order always leave the same table: that is how an image's
 * libraries are brought back.
 */
export class Linker {
  /** In the order of their handles. */
  readonly libraries: Library[] = [];
  /** What `Address.allArities` must point to a copy of. */
  readonly arities: Uint8Array = new Uint8Array(Linking.maxSlots).fill(NO_ARITY);
  readonly #engine: WholeEngine;
  /** Those that were opened with RTLD_GLOBAL. */
  readonly #global = new Set<Library>();
  readonly #signatures: string[];
  readonly #engineSlots = new Map<number, number>();
  readonly #callers = new Map<string, number>();
  #unbound: { readonly name: string; readonly forwarder: Forwarder; readonly resolve: Resolver }[] = [];
  #nextSlot: number = Linking.firstLibrarySlot;

  constructor(engine: WholeEngine) {
    this.#engine = engine;
    this.#signatures = [...engine.supplement.index.slotSignatures];
    this.#takeSlots(0);
  }

  get slotCount(): number {
    return this.#nextSlot;
  }

  /** Throws if any of these new libraries needs a symbol that nothing would define. */
  check(added: readonly Library[]): void {
    for (const library of added) {
      const { side, bindsLazily } = library.file;
      const resolve = this.#resolverFor(library, added);
      const missing = [...(bindsLazily ? [] : side.calls), ...side.references]
        .map(({ name }) => name)
        .filter((name) => !resolve(name) && !side.needs.weak.has(name));
      if (missing.length === 0) continue;
      const names = [...new Set(missing)].map((name) => name.slice(0, MAX_NAME_LENGTH));
      const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "";
      const user = library === added.at(-1) ? "" : ` in ${basename(library.path)}`;
      throw new ModuleError(`undefined symbol: ${names.slice(0, MAX_NAMED).join(", ")}${more}${user}`);
    }
  }

  /**
   * Gives each an instance. They come with their `memoryBase` set, and each after those that it needs. Returns the
   * range of slots that the guest must now call in order.
   */
  link(added: readonly Library[]): [first: number, end: number] {
    const isFirst = this.libraries.length === 0;
    const unbound = this.#unbound.length;
    try {
      const fills = added.map((library) => this.#instantiate(library, this.#resolverFor(library, added)));
      for (const fill of fills) fill();
    } catch (error) {
      this.#unbound.length = unbound;
      throw error;
    }
    this.libraries.push(...added);
    this.#bindForwarders();

    const engine = this.#engine;
    const streams = engine.supplement.places.get(START_STREAMS) as number;
    const initializers = isFirst ? [adapt(engine.functionAt(streams), engine.signatureAt(streams), ":")] : [];
    // A constructor may use any library of the group, so all have their pointers set before the first runs.
    for (const name of [MeterExport.start, "__wasm_apply_data_relocs", "__wasm_call_ctors"]) {
      initializers.push(
        ...added.flatMap(({ exports }) =>
          typeof exports?.[name] === "function" ? [exports[name] as WasmFunction] : [],
        ),
      );
    }
    const first = this.#nextSlot;
    for (const initializer of initializers) this.#addSlot(initializer, ":");
    return [first, this.#nextSlot];
  }

  /** Lets libraries that are loaded later, and `dlsym` on the engine, find its symbols. */
  share(library: Library): void {
    for (const each of [library, ...library.dependencies()]) this.#global.add(each);
  }

  /** As `dlsym`: in a library and those that it needs, or else in all that is global. */
  findSymbol(library: Library | undefined, name: string): number | undefined {
    const scope = library ? [library, ...library.dependencies()] : [...this.#global];
    const own = scope.find((each) => each.defines(name));
    // Every library needs libc, which is the engine.
    const owner = this.#isEngines(name) && !(library && own) ? "engine" : own;
    return owner && this.#addressOf(owner, name);
  }

  /** The slot of a function that makes such a call of the function in `slot`, and whether it is new. */
  caller(shape: CallShape, slot: number): [slot: number, isNew: boolean] {
    const actual = this.#signatures[slot] ?? signatureOf(shape);
    const key = `${shape.result} ${shape.fixed} ${shape.parameters} ${actual}`;
    const known = this.#callers.get(key);
    if (known) return [known, false];
    const made = this.#addSlot(makeCaller(shape, actual, this.#engine.fixtures), "iii:");
    this.#callers.set(key, made);
    return [made, true];
  }

  setCallback(shape: CallShape, slot: number, closure: number): void {
    if (!(slot >= Linking.firstCallback && slot < Linking.firstLibrarySlot))
      throw new ModuleError("that is no closure");
    this.#setSlot(slot, makeCallback(shape, closure, this.#engine.fixtures), signatureOf(shape));
  }

  #isEngines(name: string): boolean {
    const { places, addresses } = this.#engine.supplement;
    return places.has(name) || addresses.has(name);
  }

  /**
   * The first definition wins, as on Linux, so that a library and those that it needs agree on C++'s inline variables
   * and types. Emscripten also lets a library use what an unrelated one defines, so that is the last resort.
   */
  #resolverFor(library: Library, added: readonly Library[]): Resolver {
    const near = [...library.dependencies().reverse(), library];
    return (name) => {
      if (this.#isEngines(name)) return "engine";
      for (const scope of [this.#global, near, added, this.libraries]) {
        for (const other of scope) if (other.defines(name)) return other;
      }
      return undefined;
    };
  }

  /** Undefined if the symbol is data, or its library has no instance yet. */
  #functionOf(owner: Owner | undefined, name: string): [WasmFunction, signature: string] | undefined {
    if (owner === "engine") {
      const place = this.#engine.supplement.places.get(name);
      return place === undefined ? undefined : [this.#engine.functionAt(place), this.#engine.signatureAt(place)];
    }
    const described = owner?.file.side.functions.get(name);
    return described && owner?.exports && [owner.exports[name] as WasmFunction, described.signature];
  }

  /** A function has one slot, whoever asks, since C compares pointers to functions. */
  #addressOf(owner: Owner, name: string): number {
    const newSlot = (): number => this.#addSlot(...(this.#functionOf(owner, name) as [WasmFunction, string]));
    if (owner === "engine") {
      const { places, addresses } = this.#engine.supplement;
      const place = places.get(name);
      if (place === undefined) return addresses.get(name) as number;
      if (place < 0 && !this.#engineSlots.has(place)) this.#engineSlots.set(place, newSlot());
      return this.#engineSlots.get(place) ?? place;
    }
    const described = owner.file.side.functions.get(name);
    if (!described) {
      const { value } = (owner.exports as WebAssembly.Exports)[name] as WebAssembly.Global;
      if (typeof value !== "number")
        throw new ModuleError(`the symbol ${name.slice(0, MAX_NAME_LENGTH)} is no address`);
      return (owner.memoryBase + value) | 0;
    }
    if (described.slot !== undefined) return owner.tableBase + described.slot;
    if (!owner.slots.has(name)) owner.slots.set(name, newSlot());
    return owner.slots.get(name) as number;
  }

  /** Returns what fills in the addresses that the library takes, once all of its group have instances. */
  #instantiate(library: Library, resolve: Resolver): () => void {
    const { side } = library.file;
    library.tableBase = this.#takeSlots(side.needs.slots);
    for (const [index, signature] of side.slotSignatures.entries())
      this.#describeSlot(library.tableBase + index, signature);

    // A name may be anything, such as "__proto__".
    const imports: Record<string, WebAssembly.ModuleImports> = {
      env: Object.create(null),
      ...this.#engine.meterImports,
    };
    const provide = (from: string, name: string, value: WebAssembly.ImportValue): void => {
      imports[from] ??= Object.create(null) as WebAssembly.ModuleImports;
      imports[from][name] = value;
    };
    for (const { from, name, signature } of side.calls) {
      const found = this.#functionOf(resolve(name), name);
      provide(from, name, found ? adapt(...found, signature) : this.#forward(name, signature, resolve));
    }
    // No two libraries share one of these, so none can change another's.
    const addresses = side.references.map(({ from, name }) => {
      const address = new WebAssembly.Global({ value: "i32", mutable: true });
      provide(from, name, address);
      return { name, address };
    });
    const bases = { __memory_base: library.memoryBase, __table_base: library.tableBase };
    Object.assign(imports.env as object, this.#engine.fixtures, bases);
    library.exports = new WebAssembly.Instance(side.module, imports).exports;
    return (): void => {
      for (const { name, address } of addresses) {
        const owner = resolve(name);
        // A weak symbol that is missing stays null.
        if (owner) address.value = this.#addressOf(owner, name);
      }
    };
  }

  #forward(name: string, signature: string, resolve: Resolver): WasmFunction {
    const forwarder = new Forwarder(name.slice(0, MAX_NAME_LENGTH), signature);
    this.#unbound.push({ name, forwarder, resolve });
    return forwarder.thunk;
  }

  #bindForwarders(): void {
    this.#unbound = this.#unbound.filter(({ name, forwarder, resolve }) => {
      const found = this.#functionOf(resolve(name), name);
      if (found) forwarder.pointTo(...found);
      return !found;
    });
  }

  #takeSlots(count: number): number {
    const { table } = this.#engine;
    const first = this.#nextSlot;
    if (first + count > Linking.maxSlots)
      throw new ModuleError(`a process has room for ${Linking.maxSlots} function pointers`);
    this.#nextSlot += count;
    // Growing costs every instance that shares the table, so it is done seldom.
    if (this.#nextSlot > table.length)
      table.grow(Math.min(this.#nextSlot + SPARE_SLOTS, Linking.maxSlots) - table.length);
    return first;
  }

  #addSlot(target: WasmFunction, signature: string): number {
    const slot = this.#takeSlots(1);
    this.#setSlot(slot, target, signature);
    return slot;
  }

  #setSlot(slot: number, target: WasmFunction, signature: string): void {
    this.#engine.table.set(slot, target);
    this.#describeSlot(slot, signature);
  }

  #describeSlot(slot: number, signature: string): void {
    this.#signatures[slot] = signature;
    this.arities[slot] = arityOf(signature);
  }
}
