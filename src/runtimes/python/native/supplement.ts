import { METER_MODULE, MeterExport, MeterImport } from "../../../limits/meter-exports.ts";
import type { Loader, Task } from "../../../worker/syscalls.ts";
import { type EngineIndex, Joint, TAGS } from "./joint.ts";

export type WasmFunction = (...args: never[]) => unknown;

/** The rest of libc and of C++'s library, and the list of all that an engine offers. A worker compiles it once. */
export interface Supplement {
  readonly module: WebAssembly.Module;
  /** The places of the engine's functions that it imports. */
  readonly imported: readonly number[];
  readonly places: ReadonlyMap<string, number>;
  readonly addresses: ReadonlyMap<string, number>;
  readonly index: EngineIndex;
}

export function* loadSupplement(loader: Loader): Task<Supplement> {
  const module = yield* loader.compileEngine("python-supplement");
  loader.assets.forget("python-supplement");
  const [section] = WebAssembly.Module.customSections(module, Joint.index);
  const index: EngineIndex = JSON.parse(new TextDecoder().decode(section));
  const imported = WebAssembly.Module.imports(module)
    .filter((entry) => entry.module === Joint.functions)
    .map(({ name }) => Number(name));
  return { module, imported, places: new Map(index.functions), addresses: new Map(index.addresses), index };
}

/** One engine with the supplement linked into it. It is all that a library can reach. */
export class WholeEngine {
  readonly supplement: Supplement;
  readonly table: WebAssembly.Table;
  /** What every library may import besides symbols. */
  readonly fixtures: WebAssembly.ModuleImports;
  /** What the meter has made every library import. */
  readonly meterImports: WebAssembly.Imports;
  readonly #lent: WebAssembly.Table;
  readonly #offered: WebAssembly.Table;

  constructor(supplement: Supplement, engine: WebAssembly.Exports) {
    this.supplement = supplement;
    this.table = engine[Joint.table] as WebAssembly.Table;
    this.#lent = engine[Joint.functions] as WebAssembly.Table;
    const functions = Object.fromEntries(supplement.imported.map((place) => [place, this.functionAt(place)]));
    const { exports } = new WebAssembly.Instance(supplement.module, {
      [Joint.engine]: engine,
      [Joint.functions]: functions,
    });
    this.#offered = exports[Joint.functions] as WebAssembly.Table;
    const pick = (from: WebAssembly.Exports, names: readonly string[]): WebAssembly.ModuleImports =>
      Object.fromEntries(names.map((name) => [name, from[name] as WebAssembly.ImportValue]));
    this.fixtures = { ...pick(engine, ["memory", Joint.table, Joint.stackPointer]), ...pick(exports, TAGS) };
    this.meterImports = {
      [METER_MODULE]: {
        [MeterImport.fuel]: engine[MeterExport.fuel] as WebAssembly.Global,
        [MeterImport.hooks]: engine[MeterExport.hooks] as WebAssembly.Table,
        [MeterImport.exception]: exports[TAGS[0]] as WebAssembly.ImportValue,
      },
    };
  }

  functionAt(place: number): WasmFunction {
    if (place > 0) return this.table.get(place);
    const index = -1 - place;
    return index < this.#lent.length ? this.#lent.get(index) : this.#offered.get(index - this.#lent.length);
  }

  signatureAt(place: number): string {
    const { slotSignatures, otherSignatures } = this.supplement.index;
    return (place > 0 ? slotSignatures[place] : otherSignatures[-1 - place]) as string;
  }
}
