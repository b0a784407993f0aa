import { findSites, type Site } from "./cost-model.ts";
import { Hook, MeterExport } from "./meter-exports.ts";
import { Op } from "./wasm/instructions.ts";
import { Kind, ModuleSections, Section } from "./wasm/module.ts";
import { ModuleError, Reader } from "./wasm/reader.ts";
import { EMPTY_BLOCK, FUNCREF, FUNCTION_TYPE, I32, unsupportedFeature } from "./wasm/types.ts";
import { Writer } from "./wasm/writer.ts";

export interface MeterOptions {
  /** For our own engines, which never recurse for long without passing a loop. */
  readonly loopsOnly?: boolean;
  /** Exported functions of our own engines that are metered in some other way. */
  readonly exempt?: readonly string[];
}

/** The indexes of what metering adds. */
interface Additions {
  readonly fuel: number;
  readonly refuel: number;
  readonly helpers: Readonly<Record<Exclude<Site["type"], "burn">, number>>;
  readonly bodies: readonly Uint8Array[];
}

const BYTES_PER_UNIT_SHIFT = 3;

function writeBurn(code: Writer, added: Pick<Additions, "fuel" | "refuel">, writeUnits: () => void): void {
  code.byte(Op.globalGet).unsigned(added.fuel);
  writeUnits();
  code.byte(Op.i32Sub).byte(Op.globalSet).unsigned(added.fuel);
  code.byte(Op.globalGet).unsigned(added.fuel).bytes([Op.i32Const, 0, Op.i32LtS, Op.if, EMPTY_BLOCK]);
  code.byte(Op.call).unsigned(added.refuel).byte(Op.end);
}

function addExport(module: ModuleSections, name: string, kind: number, index: number): void {
  if (module.exports.some((entry) => entry.name === name)) throw new ModuleError(`the export "${name}" is reserved`);
  module.append(Section.export, new Writer().name(name).byte(kind).unsigned(index).view());
}

function addMachinery(module: ModuleSections): Additions {
  const actionType = module.append(Section.type, [FUNCTION_TYPE, 0, 0]);
  const filterType = module.append(Section.type, [FUNCTION_TYPE, 1, I32, 1, I32]);
  const fuel = module.imported(Kind.global) + module.append(Section.global, [I32, 1, Op.i32Const, 0, Op.end]);
  const hookCount = Object.keys(Hook).length;
  const hooks = module.imported(Kind.table) + module.append(Section.table, [FUNCREF, 1, hookCount, hookCount]);
  addExport(module, MeterExport.fuel, Kind.global, fuel);
  addExport(module, MeterExport.hooks, Kind.table, hooks);
  const start = module.take(Section.start);
  if (start) addExport(module, MeterExport.start, Kind.function, new Reader(start).unsigned());

  const bodies: Uint8Array[] = [];
  const addFunction = (type: number, write: (code: Writer) => void): number => {
    const code = new Writer().byte(0);
    if (type === filterType) code.bytes([Op.localGet, 0]);
    write(code);
    bodies.push(code.byte(Op.end).view());
    return module.imported(Kind.function) + module.append(Section.function, new Writer().unsigned(type).view());
  };
  const callHook = (type: number, slot: number): number =>
    addFunction(type, (code) => code.bytes([Op.i32Const, slot, Op.callIndirect]).unsigned(type).unsigned(hooks));
  const refuel = callHook(actionType, Hook.refuel);
  const burnByLength = (shift: number): number =>
    addFunction(filterType, (code) =>
      writeBurn(code, { fuel, refuel }, () => code.bytes([Op.localGet, 0, Op.i32Const, shift, Op.i32ShrU])),
    );
  const helpers = {
    "copy-bytes": burnByLength(BYTES_PER_UNIT_SHIFT),
    "copy-slots": burnByLength(0),
    "grow-memory": callHook(filterType, Hook.growMemory),
    "grow-table": callHook(filterType, Hook.growTable),
  };
  return { fuel, refuel, helpers, bodies };
}

function writeMetered(code: Writer, body: Uint8Array, sites: readonly Site[], added: Additions): void {
  let copied = 0;
  for (const site of sites) {
    code.bytes(body.subarray(copied, site.at));
    copied = site.at;
    if (site.type === "burn") writeBurn(code, added, () => code.byte(Op.i32Const).signed(site.units));
    else code.byte(Op.call).unsigned(added.helpers[site.type]);
  }
  code.bytes(body.subarray(copied));
}

/** An invalid module could name an index that metering then fills, and so reach its own fuel. */
function validate(bytes: Uint8Array<ArrayBuffer>): void {
  if (WebAssembly.validate(bytes)) return;
  try {
    new WebAssembly.Module(bytes);
  } catch (error) {
    throw new ModuleError((error as Error).message.replace(/^WebAssembly\.Module\(\): /, ""));
  }
}

/** Rewrites a module so that it burns fuel as it works, and asks before it grows. See `meter-exports.ts`. */
export function meter(bytes: Uint8Array<ArrayBuffer>, options: MeterOptions = {}): Uint8Array<ArrayBuffer> {
  const module = new ModuleSections(bytes);
  if (module.imported(Kind.memory) + module.memories.length > 1) throw unsupportedFeature("multiple memories");
  const exempt = module.exports
    .filter((entry) => entry.kind === Kind.function && options.exempt?.includes(entry.name))
    .map((entry) => entry.index - module.imported(Kind.function));
  const bodies = module.entries(Section.code, (reader) => reader.sized());
  const added = addMachinery(module);

  const section = new Writer().unsigned(bodies.length + added.bodies.length);
  const code = new Writer();
  for (const [index, body] of bodies.entries()) {
    code.length = 0;
    writeMetered(code, body, exempt.includes(index) ? [] : findSites(body, !options.loopsOnly), added);
    section.sized(code.view());
  }
  for (const body of added.bodies) section.sized(body);
  module.set(Section.code, section.view());
  // Last, so that a feature we refuse is named by us whether or not this host knows it.
  validate(bytes);
  return module.toBytes();
}
