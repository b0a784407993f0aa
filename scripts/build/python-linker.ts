import { MeterExport } from "../../src/limits/meter-exports.ts";
import { BranchHints } from "../../src/limits/wasm/branch-hints.ts";
import { Op, readInstruction } from "../../src/limits/wasm/instructions.ts";
import { type Export, Kind, ModuleSections, Section } from "../../src/limits/wasm/module.ts";
import { Reader } from "../../src/limits/wasm/reader.ts";
import { FUNCREF, I32, readSize, readTable } from "../../src/limits/wasm/types.ts";
import { Writer } from "../../src/limits/wasm/writer.ts";

/** A function of either module. */
export interface Routine {
  readonly type: Uint8Array;
  readonly imported?: { readonly module: string; readonly name: string };
  body?: Uint8Array;
  readonly owner: Unit;
}

export interface LinkOptions {
  /** Stock exports that stay. */
  readonly keep: readonly string[];
  /** What the memory starts with. It has no maximum, since a host may reserve all of one at once. */
  readonly pages: number;
}

/** The engine, and what python-supplement.ts must know of how it was put together. */
export interface Linked {
  readonly sections: ModuleSections;
  /** What takes the place of each routine that is replaced. */
  readonly substitutes: ReadonlyMap<Routine, Routine>;
  /** Of each routine that is in the engine. */
  readonly indexes: ReadonlyMap<Routine, number>;
  /** The function table, from slot 1 on. */
  readonly slots: readonly Routine[];
  readonly hints: Uint8Array;
}

const REPLACES = "replace ";
/** Of functions that get the next slots of the table, in the order of their exports. */
const APPENDS = "append ";
const FOR_LINKER = /^(replace|append|patch) /;
export const THROWS_OR_CATCHES: readonly number[] = [Op.try, Op.tryTable, Op.throw, Op.rethrow, Op.throwRef];

/** The bytes that `read` passes over. */
export function span(reader: Reader, read: () => void): Uint8Array {
  const start = reader.position;
  read();
  return reader.source.subarray(start, reader.position);
}

/** Each instruction of a body, with the offsets where it starts and ends. */
export function* instructionsOf(body: Uint8Array): Generator<[op: number, start: number, end: number]> {
  const reader = new Reader(body);
  reader.list(() => [reader.unsigned(), reader.byte()]);
  while (!reader.done) {
    const start = reader.position;
    yield [readInstruction(reader), start, reader.position];
  }
}

export function sectionOf(entries: readonly ArrayLike<number>[]): Uint8Array {
  return entries.reduce((writer: Writer, entry) => writer.bytes(entry), new Writer().unsigned(entries.length)).view();
}

/** One module, taken apart. */
export class Unit {
  readonly sections: ModuleSections;
  readonly types: Uint8Array[];
  readonly routines: Routine[] = [];
  readonly importedGlobals: string[] = [];
  readonly globals: Uint8Array[];

  constructor(bytes: Uint8Array) {
    const sections = new ModuleSections(bytes);
    this.sections = sections;
    this.types = sections.entries(Section.type, (from) => span(from, () => [from.byte(), from.sized(), from.sized()]));
    sections.entries(Section.import, (from) => {
      const imported = { module: from.name(), name: from.name() };
      const kind = from.byte();
      if (kind === Kind.function) this.routines.push({ type: this.#typeAt(from), imported, owner: this });
      else if (kind === Kind.table) readTable(from);
      else if (kind === Kind.memory) readSize(from);
      else {
        from.bytes(2);
        this.importedGlobals.push(imported.name);
      }
    });
    const bodies = sections.entries(Section.code, (from) => from.sized());
    for (const [index, type] of sections.entries(Section.function, (from) => this.#typeAt(from)).entries()) {
      this.routines.push({ type, body: bodies[index], owner: this });
    }
    this.globals = sections.entries(Section.global, (from) =>
      span(from, () => [from.bytes(2), readInstruction(from), from.byte()]),
    );
  }

  #typeAt(reader: Reader): Uint8Array {
    return this.types[reader.unsigned()] as Uint8Array;
  }

  exported(name: string): Export {
    const found = this.sections.exports.find((entry) => entry.name === name);
    if (!found) throw new Error(`The module exports no ${name}.`);
    return found;
  }

  /** By index, as "slot N" of the table, by the name of an import, or by the name of an export. */
  routine(name: string): Routine {
    if (name.startsWith("slot ")) return this.slots()[Number(name.slice("slot ".length)) - 1] as Routine;
    const imported = this.routines.find((routine) => routine.imported?.name === name);
    return imported ?? (this.routines[/^\d+$/.test(name) ? Number(name) : this.exported(name).index] as Routine);
  }

  /** The functions in the table, from slot 1 on. */
  slots(): Routine[] {
    const [indexes = []] = this.sections.entries(Section.element, (from) => {
      if (from.bytes(4).join() !== [0, Op.i32Const, 1, Op.end].join()) throw new Error("The table has a new layout.");
      return from.list(() => from.unsigned());
    });
    return indexes.map((index) => this.routines[index] as Routine);
  }
}

/** No parameters, results, locals or instructions. */
export function doesNothing({ type, body }: Routine): boolean {
  return type.length === 3 && body?.length === 2;
}

/** Linking moves the tests for fuel that the meter marked as unlikely. Each is the next `if` after the counter is set. */
export function fuelTestsIn(body: Uint8Array, counter: number): number[] {
  const tests: number[] = [];
  let isDue = false;
  for (const [op, start] of instructionsOf(body)) {
    if (op === Op.globalSet) isDue = new Reader(body.subarray(start + 1)).unsigned() === counter;
    if (op !== Op.if || !isDue) continue;
    tests.push(start);
    isDue = false;
  }
  return tests;
}

function checkSameType(name: string, first: Routine, second: Routine): void {
  if (first.type.join() !== second.type.join()) throw new Error(`${name} has another type in the stock module.`);
}

/**
 * Joins our additions to the stock module, as imports.wat describes. The result imports only what the additions import
 * from "host", and has no data and no unreachable functions. It has no exception handler either, so no guest can catch
 * what the host throws to stop it.
 */
export function link(stock: Unit, additions: Unit, { keep, pages }: LinkOptions): Linked {
  const substitutes = new Map<Routine, Routine>();
  for (const routine of additions.routines) {
    if (routine.imported?.module !== "python") continue;
    substitutes.set(routine, stock.routine(routine.imported.name));
    checkSameType(routine.imported.name, routine, stock.routine(routine.imported.name));
  }
  for (const { name, index } of additions.sections.exports.filter(({ name }) => name.startsWith(REPLACES))) {
    const [replaced, routine] = [stock.routine(name.slice(REPLACES.length)), additions.routines[index] as Routine];
    checkSameType(name, replaced, routine);
    substitutes.set(replaced, routine);
  }

  const imports = additions.routines.filter(({ imported }) => imported?.module === "host");
  const indexes = new Map(imports.map((routine, index) => [routine, index]));
  const indexOf = (wanted: Routine): number => {
    const routine = substitutes.get(wanted) ?? wanted;
    if (!indexes.has(routine)) indexes.set(routine, indexes.size);
    return indexes.get(routine) as number;
  };
  const types = [...stock.types, ...additions.types];
  // The stock module's imported globals are addresses of JavaScript functions, and become null.
  const nulls = stock.importedGlobals.map(() => [I32, 1, Op.i32Const, 0, Op.end]);
  const globals = [...nulls, ...stock.globals, ...additions.globals];
  const addedGlobals = [
    ...additions.importedGlobals.map((name) => stock.exported(name).index),
    ...additions.globals.map((global) => globals.indexOf(global)),
  ];

  const relocate = ({ body, owner }: Routine): Uint8Array | undefined => {
    if (!body) return undefined;
    const code = new Writer();
    let copied = 0;
    for (const [op, start] of instructionsOf(body)) {
      if (THROWS_OR_CATCHES.includes(op)) return undefined;
      const isGlobal = op === Op.globalGet || op === Op.globalSet;
      if (op !== Op.call && !(owner === additions && (isGlobal || op === Op.callIndirect))) continue;
      const operand = new Reader(body.subarray(start + 1));
      const index = operand.unsigned();
      const callee = owner.routines[index] as Routine;
      code.bytes(body.subarray(copied, start));
      if (op !== Op.call)
        code.byte(op).unsigned(isGlobal ? (addedGlobals[index] as number) : stock.types.length + index);
      else if (!doesNothing(substitutes.get(callee) ?? callee)) code.byte(op).unsigned(indexOf(callee));
      copied = start + 1 + operand.position;
    }
    return code.bytes(body.subarray(copied)).view();
  };

  const exportOf = (unit: Unit, { name, kind, index }: Export): Uint8Array => {
    const moved = kind === Kind.function ? indexOf(unit.routines[index] as Routine) : index;
    return new Writer().name(name).byte(kind).unsigned(moved).view();
  };
  const exports = [
    ...keep.map((name) => exportOf(stock, stock.exported(name))),
    ...additions.sections.exports
      .filter(({ name }) => !FOR_LINKER.test(name))
      .map((entry) => exportOf(additions, entry)),
  ];
  const appended = additions.sections.exports
    .filter(({ name }) => name.startsWith(APPENDS))
    .map(({ name }) => additions.routine(name));
  const tabled = [...stock.slots(), ...appended];
  const slots = tabled.map((routine) => new Writer().unsigned(indexOf(routine)).view());
  // Native code may call any of the replacements, and they use globals that only this module has.
  for (const routine of substitutes.values()) if (routine.owner === additions) indexOf(routine);
  const [, ...otherTables] = stock.sections.entries(Section.table, (from) => span(from, () => readTable(from)));
  const functionTable = new Writer().bytes([FUNCREF, 0]).unsigned(1 + slots.length);
  const door = new Writer().bytes([0, Op.call]).unsigned(indexOf(additions.routine("closedDoor")));
  door.bytes([Op.unreachable, Op.end]);
  const typeOf = ({ type }: Routine): Uint8Array => new Writer().unsigned(types.indexOf(type)).view();
  const [signatures, bodies]: [Uint8Array[], Uint8Array[]] = [[], []];
  const hints = new BranchHints();
  const counter = stock.exported(MeterExport.fuel).index;
  // The map grows as bodies name further functions.
  for (const [routine, index] of indexes) {
    if (index < imports.length) continue;
    signatures.push(typeOf(routine));
    const body = relocate(routine) ?? door.view();
    bodies.push(new Writer().sized(body).view());
    hints.addUnlikely(index, fuelTestsIn(body, counter));
  }

  const importOf = (routine: Routine): Uint8Array =>
    new Writer()
      .name("host")
      .name(routine.imported?.name ?? "")
      .byte(Kind.function)
      .bytes(typeOf(routine))
      .view();
  const sections = new ModuleSections(stock.sections.toBytes());
  sections.set(Section.type, sectionOf(types));
  sections.set(Section.import, sectionOf(imports.map(importOf)));
  sections.set(Section.function, sectionOf(signatures));
  sections.set(Section.table, sectionOf([functionTable.view(), ...otherTables]));
  sections.set(Section.memory, sectionOf([new Writer().byte(0).unsigned(pages).view()]));
  sections.set(Section.global, sectionOf(globals));
  sections.set(Section.export, sectionOf(exports));
  sections.set(Section.element, new Writer().bytes([1, 0, Op.i32Const, 1, Op.end]).bytes(sectionOf(slots)).view());
  sections.set(Section.code, sectionOf(bodies));
  for (const id of [Section.tag, Section.dataCount, Section.data]) sections.take(id);
  return { sections, substitutes, indexes, slots: tabled, hints: hints.toSection() };
}
