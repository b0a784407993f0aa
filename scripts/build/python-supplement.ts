// The engine holds only what CPython itself can reach, and no exception handler. Native modules need the rest of the
// stock binary: more of libc, C++'s library, and the code that throws and catches. That rest becomes a second module,
// the supplement, which is fetched when the first native module loads and is linked into the running engine.
import { MeterExport } from "../../src/limits/meter-exports.ts";
import { BranchHints } from "../../src/limits/wasm/branch-hints.ts";
import { Op } from "../../src/limits/wasm/instructions.ts";
import { Kind, ModuleSections, Section } from "../../src/limits/wasm/module.ts";
import { Reader } from "../../src/limits/wasm/reader.ts";
import { FUNCREF, readTable } from "../../src/limits/wasm/types.ts";
import { Writer } from "../../src/limits/wasm/writer.ts";
import { type EngineIndex, Joint, START_STREAMS, TAGS } from "../../src/runtimes/python/native/joint.ts";
import { readSignature } from "../../src/runtimes/python/native/signatures.ts";
import {
  doesNothing,
  fuelTestsIn,
  instructionsOf,
  type Linked,
  type Routine,
  sectionOf,
  span,
  THROWS_OR_CATCHES,
  type Unit,
} from "./python-linker.ts";

const operandAt = (body: Uint8Array, start: number): number => new Reader(body.subarray(start + 1)).unsigned();
const isMutable = (global: Uint8Array): boolean => global[1] === 1;

/** An element segment that puts functions into a table, from a slot on. */
function segment(table: number, slot: number, functions: readonly number[]): Uint8Array {
  const writer = new Writer().byte(2).unsigned(table).byte(Op.i32Const).signed(slot).bytes([Op.end, 0]);
  writer.unsigned(functions.length);
  for (const index of functions) writer.unsigned(index);
  return writer.view();
}

function addExport(module: ModuleSections, name: string, kind: number, index: number): void {
  module.append(Section.export, new Writer().name(name).byte(kind).unsigned(index).view());
}

/** Gives a module a table of these functions, and exports that. Thousands of exports would slow each instance. */
function exportAsTable(module: ModuleSections, importedTables: number, functions: readonly number[]): void {
  const type = new Writer().bytes([FUNCREF, 0]).unsigned(functions.length).view();
  const table = importedTables + module.append(Section.table, type);
  module.append(Section.element, segment(table, 0, functions));
  addExport(module, Joint.functions, Kind.table, table);
}

class Supplement {
  readonly #stock: Unit;
  readonly #engine: Linked;
  readonly #closedDoor: Routine;
  readonly #callees = new Map<Routine, Routine[]>();
  /** The routines that throw or catch, or call one that does. In the engine those end at a closed door. */
  readonly #tainted = new Set<Routine>();
  /** The functions that native code can name. */
  readonly #named = new Map<string, Routine>();
  readonly #own: Routine[];
  readonly #imported: Routine[];
  // The functions that are wanted and have no slot: the engine's, and the supplement's.
  readonly #lent: Routine[];
  readonly #offered: Routine[];
  readonly #indexes: Map<Routine, number>;
  readonly #slots = new Map<Routine, number>();
  /** The stock indexes of the globals that the two modules share. */
  readonly #variables: number[];
  readonly #tables: Uint8Array[];

  constructor(stock: Unit, engine: Linked, closedDoor: Routine) {
    this.#stock = stock;
    this.#engine = engine;
    this.#closedDoor = closedDoor;
    for (const [index, routine] of engine.slots.entries()) {
      if (!this.#slots.has(this.#final(routine))) this.#slots.set(this.#final(routine), index + 1);
    }
    this.#findTainted();
    this.#findNamed();
    const own = new Set(
      [...this.#named.values(), ...this.#slots.keys()].filter((routine) => !this.#isInEngine(routine)),
    );
    const imported = new Set([closedDoor]);
    // The set grows as bodies name further functions.
    for (const routine of own) {
      for (const callee of this.#callees.get(routine) ?? []) (this.#isInEngine(callee) ? imported : own).add(callee);
    }
    this.#own = [...own];
    this.#imported = [...imported];
    this.#indexes = new Map([...imported, ...own].map((routine, index) => [routine, index]));
    const slotless = [...new Set([...imported, ...this.#named.values()])].filter(
      (routine) => !this.#slots.has(routine),
    );
    this.#lent = slotless.filter((routine) => this.#isInEngine(routine));
    this.#lent.sort((a, b) => this.#engineIndex(a) - this.#engineIndex(b));
    this.#offered = slotless.filter((routine) => !this.#isInEngine(routine));
    const firstGlobal = stock.importedGlobals.length;
    this.#variables = stock.globals.flatMap((global, index) => (isMutable(global) ? firstGlobal + index : []));
    this.#tables = stock.sections.entries(Section.table, (from) => span(from, () => readTable(from)));
  }

  /** Adds to the engine the exports that the supplement imports. */
  finishEngine(): Uint8Array<ArrayBuffer> {
    const { sections, hints } = this.#engine;
    for (const index of this.#variables) addExport(sections, this.#nameOfVariable(index), Kind.global, index);
    for (const index of this.#tables.keys()) addExport(sections, this.#nameOfTable(index), Kind.table, index);
    exportAsTable(
      sections,
      0,
      this.#lent.map((routine) => this.#engineIndex(routine)),
    );
    return sections.toBytes(hints);
  }

  toBytes(): Uint8Array<ArrayBuffer> {
    const stock = this.#stock;
    const module = new ModuleSections();
    module.set(Section.type, sectionOf(stock.types));
    module.set(Section.import, sectionOf(this.#imports()));
    module.set(Section.function, sectionOf(this.#own.map((routine) => this.#typeOf(routine))));
    module.set(Section.tag, stock.sections.read(Section.tag)?.rest() as Uint8Array);
    for (const name of TAGS) addExport(module, name, Kind.tag, stock.exported(name).index);

    const hints = new BranchHints();
    const counter = this.#variables.indexOf(stock.exported(MeterExport.fuel).index);
    const bodies = this.#own.map((routine) => {
      const body = this.#relocate(routine);
      hints.addUnlikely(this.#indexOf(routine), fuelTestsIn(body, counter));
      return new Writer().sized(body).view();
    });
    module.set(Section.code, sectionOf(bodies));

    // Where the engine's table has a function that leads to a closed door, the whole one takes its place.
    const mended = this.#engine.slots
      .map((routine) => this.#final(routine))
      .flatMap((routine, index) =>
        this.#tainted.has(routine) ? [segment(0, index + 1, [this.#indexOf(routine)])] : [],
      );
    module.set(Section.element, sectionOf(mended));
    exportAsTable(
      module,
      this.#tables.length,
      this.#offered.map((routine) => this.#indexOf(routine)),
    );

    const index = new Writer().name(Joint.index).bytes(Buffer.from(JSON.stringify(this.#describe())));
    return Buffer.concat([module.toBytes(hints.toSection()), new Writer().byte(0).sized(index.view()).view()]);
  }

  #final(routine: Routine): Routine {
    return this.#engine.substitutes.get(routine) ?? routine;
  }

  #indexOf(routine: Routine): number {
    return this.#indexes.get(routine) as number;
  }

  #engineIndex(routine: Routine): number {
    return this.#engine.indexes.get(routine) as number;
  }

  #isInEngine(routine: Routine): boolean {
    return this.#engine.indexes.has(routine) && !this.#tainted.has(routine);
  }

  /** Undefined for one that the stock module imports. */
  #globalAt(index: number): Uint8Array | undefined {
    return this.#stock.globals[index - this.#stock.importedGlobals.length];
  }

  #typeOf({ type }: Routine): Uint8Array {
    return new Writer().unsigned(this.#stock.types.findIndex((other) => Buffer.compare(other, type) === 0)).view();
  }

  #nameOfVariable(index: number): string {
    return index === this.#stock.exported(Joint.stackPointer).index ? Joint.stackPointer : `global ${index}`;
  }

  #nameOfTable(index: number): string {
    return index === 0 ? Joint.table : `table ${index}`;
  }

  /** See `EngineIndex`. */
  #placeOf(routine: Routine): number {
    const slot = this.#slots.get(routine);
    if (slot !== undefined) return slot;
    return (
      -1 -
      (this.#isInEngine(routine) ? this.#lent.indexOf(routine) : this.#lent.length + this.#offered.indexOf(routine))
    );
  }

  #findTainted(): void {
    const callers = new Map<Routine, Routine[]>();
    for (const routine of this.#stock.routines) {
      const { body, owner } = routine;
      if (!body || owner !== this.#stock) continue;
      const callees = new Set<Routine>();
      for (const [op, start] of instructionsOf(body)) {
        if (THROWS_OR_CATCHES.includes(op)) this.#tainted.add(routine);
        if (op === Op.call) callees.add(this.#final(owner.routines[operandAt(body, start)] as Routine));
      }
      this.#callees.set(routine, [...callees]);
      for (const callee of callees) {
        if (!callers.has(callee)) callers.set(callee, []);
        callers.get(callee)?.push(routine);
      }
    }
    for (const routine of this.#tainted) for (const caller of callers.get(routine) ?? []) this.#tainted.add(caller);
  }

  /** Stock Pyodide offers its exports and its JavaScript. Of the latter we have what the additions replace. */
  #findNamed(): void {
    const stock = this.#stock;
    for (const routine of stock.routines) {
      const final = this.#final(routine);
      if (routine.imported && final !== routine) this.#named.set(routine.imported.name, final);
    }
    for (const { name, kind, index } of stock.sections.exports) {
      if (kind !== Kind.function) continue;
      const routine = stock.routines[index] as Routine;
      const final = name === START_STREAMS ? routine : this.#final(routine);
      if (final.body || final !== routine) this.#named.set(name, final);
    }
  }

  #imports(): Uint8Array[] {
    const entry = (from: string, name: string, kind: number, type: ArrayLike<number>): Uint8Array =>
      new Writer().name(from).name(name).byte(kind).bytes(type).view();
    return [
      ...this.#imported.map((routine) =>
        entry(Joint.functions, String(this.#placeOf(routine)), Kind.function, this.#typeOf(routine)),
      ),
      ...this.#tables.map(([type = 0], index) =>
        entry(Joint.engine, this.#nameOfTable(index), Kind.table, [type, 0, 0]),
      ),
      ...this.#variables.map((index) =>
        entry(Joint.engine, this.#nameOfVariable(index), Kind.global, this.#globalAt(index)?.subarray(0, 2) ?? []),
      ),
      entry(Joint.engine, "memory", Kind.memory, [0, 0]),
    ];
  }

  #relocate({ body }: Routine): Uint8Array {
    const stock = this.#stock;
    const code = new Writer();
    if (!body)
      return code.bytes([0, Op.call]).unsigned(this.#indexOf(this.#closedDoor)).bytes([Op.unreachable, Op.end]).view();
    let copied = 0;
    for (const [op, start, end] of instructionsOf(body)) {
      if (op !== Op.call && op !== Op.globalGet && op !== Op.globalSet && op !== Op.catchAll) continue;
      code.bytes(body.subarray(copied, start));
      copied = end;
      if (op === Op.catchAll) {
        // It would catch a stop. See `MeterImport.exception`.
        code.byte(Op.catch).unsigned(stock.exported(TAGS[0]).index).byte(Op.drop);
        continue;
      }
      const index = operandAt(body, start);
      if (op === Op.call) {
        const callee = this.#final(stock.routines[index] as Routine);
        if (!doesNothing(callee)) code.byte(op).unsigned(this.#indexOf(callee));
      } else if (this.#variables.includes(index)) {
        code.byte(op).unsigned(this.#variables.indexOf(index));
      } else {
        // A constant, or the address of a JavaScript function, which is null.
        code.bytes(this.#globalAt(index)?.subarray(2, -1) ?? [Op.i32Const, 0]);
      }
    }
    return code.bytes(body.subarray(copied)).view();
  }

  #describe(): EngineIndex {
    const signatureOf = ({ type }: Routine): string => readSignature(new Reader(type));
    const addresses = this.#stock.sections.exports.flatMap(({ name, kind, index }) => {
      const global = kind === Kind.global ? this.#globalAt(index) : undefined;
      return global && !isMutable(global) ? [[name, operandAt(global, 2)] as const] : [];
    });
    return {
      functions: [...this.#named].map(([name, routine]) => [name, this.#placeOf(routine)]),
      addresses,
      slotSignatures: [":", ...this.#engine.slots.map(signatureOf)],
      otherSignatures: [...this.#lent, ...this.#offered].map(signatureOf),
    };
  }
}

/** `closedDoor` is the additions' function of that name. */
export function splitOffSupplement(
  stock: Unit,
  engine: Linked,
  closedDoor: Routine,
): Record<"engine" | "supplement", Uint8Array<ArrayBuffer>> {
  const supplement = new Supplement(stock, engine, closedDoor);
  return { supplement: supplement.toBytes(), engine: supplement.finishEngine() };
}
