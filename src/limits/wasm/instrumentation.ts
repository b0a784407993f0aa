import { BYTES_PER_UNIT, REFERENCE_UNITS, type Site } from "../cost-model.ts";
import { Hook, METER_MODULE, MeterExport, MeterImport } from "../meter-exports.ts";
import { Op } from "./instructions.ts";
import { Kind, type ModuleSections, Section } from "./module.ts";
import { ModuleError, Reader } from "./reader.ts";
import { EMPTY_BLOCK, FUNCREF, FUNCTION_TYPE, I32, unsupportedFeature } from "./types.ts";
import { COPIES, smallLoopAt, writeUnrolled } from "./unrolling.ts";
import { Writer } from "./writer.ts";

/** More than any table holds. A longer copy traps, and must not first wrap the counter around. */
const MAX_SLOTS_CHARGED = 2 ** 24;
const HOOK_COUNT = Object.keys(Hook).length;
/** As the operand of `i32.const`. */
const MINUS_ONE = 0x7f;

type Helper = "copy-bytes" | "copy-slots" | "grow-memory" | "grow-table";

/** Copies a function's declarations with one more i32, and returns how many locals came before it. */
function addLocal(code: Writer, body: Reader): number {
  let locals = 0;
  const groups = body.unsigned();
  code.unsigned(groups + 1);
  for (let left = groups; left > 0; left--) {
    const count = body.unsigned();
    code.unsigned(count).byte(body.byte());
    locals += count;
  }
  code.bytes([1, I32]);
  return locals;
}

/** What metering adds to a module: a counter, a table of hooks, and the helpers that sites call. */
export class Instrumentation {
  /** Of the added functions, in order. */
  readonly bodies: Uint8Array[] = [];
  readonly #module: ModuleSections;
  readonly #fuel: number;
  readonly #hooks: number;
  readonly #refuel: number;
  readonly #helpers: Readonly<Record<Helper, number>>;
  /** Of a side module: the tag that takes the place of "all" in a `catch_all`. */
  readonly #exception: number;

  readonly #unrolls: boolean;

  constructor(module: ModuleSections, isSideModule: boolean, unrolls: boolean) {
    this.#unrolls = unrolls;
    this.#module = module;
    this.#fuel = module.imported(Kind.global);
    this.#hooks = module.imported(Kind.table);
    this.#exception = module.imported(Kind.tag);
    if (isSideModule) {
      this.#importFromEngine();
    } else {
      this.#fuel += module.append(Section.global, [I32, 1, Op.i32Const, 0, Op.end]);
      this.#hooks += module.append(Section.table, [FUNCREF, 1, HOOK_COUNT, HOOK_COUNT]);
      this.#export(MeterExport.fuel, Kind.global, this.#fuel);
      this.#export(MeterExport.hooks, Kind.table, this.#hooks);
      if (module.memories.length > 0) this.#export(MeterExport.memory, Kind.memory, 0);
    }
    const start = module.take(Section.start);
    if (start) this.#export(MeterExport.start, Kind.function, new Reader(start).unsigned());
    this.#refuel = this.#addHookCall(Hook.refuel, 0);
    this.#helpers = {
      "copy-bytes": this.#addBurnByLength((code) => code.bytes([Op.i32Const, BYTES_PER_UNIT, Op.i32DivU])),
      "copy-slots": this.#addBurnByLength((code) => {
        code.byte(Op.i32Const).signed(MAX_SLOTS_CHARGED).bytes([Op.localGet, 0, Op.i32Const]);
        code.signed(MAX_SLOTS_CHARGED).bytes([Op.i32LtU, Op.select, Op.i32Const, REFERENCE_UNITS, Op.i32Mul]);
      }),
      // The memory and the table of a side module are its engine's, which alone grows them.
      "grow-memory": isSideModule ? this.#addRefusal(1) : this.#addHookCall(Hook.growMemory, 1),
      "grow-table": isSideModule ? this.#addRefusal(2) : this.#addHookCall(Hook.growTable, 2),
    };
  }

  /**
   * Imports are numbered before a module's own definitions. A side module may define no table or tag, so only its own
   * globals move, each by one: here in its exports, and at the "own-global" sites in its code.
   */
  #importFromEngine(): void {
    const module = this.#module;
    const tags = module.read(Section.tag)?.unsigned() ?? 0;
    if (module.memories.length + module.tables.length + tags > 0) {
      throw unsupportedFeature("a memory, a table or an exception tag of its own");
    }
    const entry = (name: string, kind: number): Writer => new Writer().name(METER_MODULE).name(name).byte(kind);
    const tagType = module.append(Section.type, [FUNCTION_TYPE, 1, I32, 0]);
    module.append(Section.import, entry(MeterImport.fuel, Kind.global).bytes([I32, 1]).view());
    module.append(Section.import, entry(MeterImport.hooks, Kind.table).bytes([FUNCREF, 0, HOOK_COUNT]).view());
    module.append(Section.import, entry(MeterImport.exception, Kind.tag).byte(0).unsigned(tagType).view());
    const exports = new Writer().unsigned(module.exports.length);
    for (const { name, kind, index } of module.exports) {
      const hasMoved = kind === Kind.global && index >= this.#fuel;
      exports
        .name(name)
        .byte(kind)
        .unsigned(hasMoved ? index + 1 : index);
    }
    module.set(Section.export, exports.view());
  }

  /** Writes a function's body with the code for its sites added. Returns where in it the tests for fuel are. */
  write(code: Writer, body: Uint8Array, parameters: number, sites: readonly Site[]): number[] {
    const reader = new Reader(body);
    const usesLocal = sites.some((site) => site.type === "burn" && site.plainLoopAt !== undefined);
    const local = usesLocal ? parameters + addLocal(code, reader) : 0;
    const copyTo = (at: number): Writer => code.bytes(reader.bytes(at - reader.position));
    const tests: number[] = [];
    for (const site of sites) {
      if (site.type === "own-global") {
        copyTo(site.at + 1).unsigned(reader.unsigned() + 1);
      } else if (site.type === "prepaid-call") {
        copyTo(site.at + 1).unsigned(site.copy);
        reader.skipNumber();
      } else if (site.type === "catch-all") {
        copyTo(site.at).byte(Op.catch).unsigned(this.#exception).byte(Op.drop);
        reader.byte();
      } else if (site.type !== "burn") {
        copyTo(site.at);
        if (site.type === "grow-table") code.byte(Op.i32Const).signed(site.table);
        code.byte(Op.call).unsigned(this.#helpers[site.type]);
      } else if (site.plainLoopAt === undefined) {
        tests.push(this.#writeBurn(copyTo(site.at), () => code.byte(Op.i32Const).signed(site.units)));
      } else {
        copyTo(site.plainLoopAt).byte(Op.globalGet).unsigned(this.#fuel).byte(Op.localSet).unsigned(local);
        const loop = this.#unrolls ? smallLoopAt(body, site.plainLoopAt) : undefined;
        if (loop) {
          writeUnrolled(code, loop, () => tests.push(this.#writeBurnInLocal(code, site.units * COPIES, local)));
          reader.position = loop.endAt;
        } else tests.push(this.#writeBurnInLocal(copyTo(site.at), site.units, local));
      }
    }
    copyTo(body.length);
    return tests;
  }

  #writeBurn(code: Writer, writeUnits: () => void): number {
    code.byte(Op.globalGet).unsigned(this.#fuel);
    writeUnits();
    code.byte(Op.i32Sub).byte(Op.globalSet).unsigned(this.#fuel).byte(Op.globalGet).unsigned(this.#fuel);
    const test = this.#beginRefuel(code);
    code.byte(Op.end);
    return test;
  }

  /** Where nothing else can move the counter, a copy in a register spares each pass the wait for the last one's store. */
  #writeBurnInLocal(code: Writer, units: number, local: number): number {
    code.byte(Op.localGet).unsigned(local).byte(Op.i32Const).signed(units).byte(Op.i32Sub);
    code.byte(Op.localTee).unsigned(local).byte(Op.globalSet).unsigned(this.#fuel).byte(Op.localGet).unsigned(local);
    const test = this.#beginRefuel(code);
    code.byte(Op.globalGet).unsigned(this.#fuel).byte(Op.localSet).unsigned(local).byte(Op.end);
    return test;
  }

  /** Opens an `if` for a level below zero, and returns its place. */
  #beginRefuel(code: Writer): number {
    const test = code.byte(Op.i32Const).byte(0).byte(Op.i32LtS).length;
    code.byte(Op.if).byte(EMPTY_BLOCK).byte(Op.call).unsigned(this.#refuel);
    return test;
  }

  #export(name: string, kind: number, index: number): void {
    this.#module.append(Section.export, new Writer().name(name).byte(kind).unsigned(index).view());
  }

  /** Adds a function that starts with its i32 parameters on the stack. If it has any, it returns one. */
  #addFunction(parameters: number, write: (code: Writer, type: number) => void): number {
    const module = this.#module;
    const signature = new Writer().byte(FUNCTION_TYPE).sized(Array(parameters).fill(I32));
    const type = module.append(Section.type, signature.sized(parameters > 0 ? [I32] : []).view());
    const code = new Writer().byte(0);
    for (let index = 0; index < parameters; index++) code.bytes([Op.localGet, index]);
    write(code, type);
    this.bodies.push(code.byte(Op.end).view());
    return module.imported(Kind.function) + module.append(Section.function, new Writer().unsigned(type).view());
  }

  #addHookCall(slot: number, parameters: number): number {
    return this.#addFunction(parameters, (code, type) =>
      code.bytes([Op.i32Const, slot, Op.callIndirect]).unsigned(type).unsigned(this.#hooks),
    );
  }

  #addRefusal(parameters: number): number {
    return this.#addFunction(parameters, (code) => code.bytes([Op.i32Const, MINUS_ONE, Op.return]));
  }

  #addBurnByLength(lengthToUnits: (code: Writer) => void): number {
    return this.#addFunction(1, (code) => this.#writeBurn(code, () => lengthToUnits(code.bytes([Op.localGet, 0]))));
  }
}

/** The host trusts these names to be the meter's own. */
export function refuseReservedExports(module: ModuleSections): void {
  const reserved: readonly string[] = Object.values(MeterExport);
  const taken = module.exports.find(({ name }) => reserved.includes(name));
  if (taken) throw new ModuleError(`the export "${taken.name}" is reserved`);
}
