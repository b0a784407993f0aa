import { MeterExport } from "../../../limits/meter-exports.ts";
import type { Process } from "../../../worker/syscalls.ts";
import { Bytecode, FIRST_RECORD, FunctionCode, MAX_RECORDS, Scratch, Slot } from "../engine/layout.ts";
import type { Machine } from "../engine/machine.ts";
import { GuestFunction } from "./bytecode/guest-function.ts";
import { EXPORT_NAME, IMPORT_MODULE } from "./codegen/assemble.ts";
import { compile } from "./compile.ts";
import { Feedback } from "./feedback.ts";
import { isRefusal } from "./refusal.ts";
import { REFUSED, Site } from "./support/records.ts";

/** When code is compiled: once it is hot, or for tests after one run ("eager") or before the first ("immediate"). */
export type TierMode = "usual" | "eager" | "immediate";

const COUNTS: Readonly<Record<TierMode, { hotCount: number; maxFailures: number }>> = {
  usual: { hotCount: 1000, maxFailures: 3000 },
  eager: { hotCount: 1, maxFailures: 2 },
  immediate: { hotCount: 0, maxFailures: 2 },
};

const MAX_FUNCTION_BYTES = 16 * 1024;
/** For one process: of all records, and of all compiled code. */
const MAX_RECORD_BYTES = 8 * 2 ** 20;
const MAX_CODE_BYTES = 8 * 2 ** 20;
const MAX_MODULES = 2000;
/** Records and compiled code each take no more than this part of the run's memory limit. */
const MEMORY_SHARE = 1 / 32;
/** What the browser's machine code takes, for each byte of a module. */
const HELD_PER_CODE_BYTE = 2;
const UNITS_PER_MODULE = 300_000;
const UNITS_PER_BYTECODE = 3000;
/** After this many compilations from one place, it covers what has not run yet; and after this many it assumes nothing. */
const COVERING_ATTEMPT = 2;
const DISTRUSTING_ATTEMPT = 6;

interface WarmFunction {
  readonly feedback: Feedback;
  readonly length: number;
  guest?: GuestFunction;
  /** How often it has been compiled, by the offset at which the code starts. */
  readonly attempts: Map<number, number>;
}

/** One process's second tier: decides what to compile, within its bounds, and puts the code in the engine's table. */
export default class Tier {
  readonly #machine: Machine;
  readonly #process: Process;
  readonly #mode: TierMode;
  readonly #imports: WebAssembly.Imports;
  /** By the address of the bytecode. */
  readonly #functions = new Map<number, WarmFunction>();
  #recordRoom: number;
  #codeRoom: number;
  #modulesLeft = MAX_MODULES;

  constructor(machine: Machine, process: Process, supportModule: WebAssembly.Module, mode: TierMode) {
    const { exports, heap } = machine;
    const engine = { ...exports, ...COUNTS[mode], memory: heap.memory, fuel: exports[MeterExport.fuel] };
    const support = new WebAssembly.Instance(supportModule, { [IMPORT_MODULE]: engine }).exports;
    for (const name of ["atCall", "atLoop", "observe"] as const) exports.table.set(Slot[name], support[name]);
    this.#machine = machine;
    this.#process = process;
    this.#mode = mode;
    this.#imports = { [IMPORT_MODULE]: { ...engine, ...support } };
    this.#recordRoom = Math.min(MAX_RECORD_BYTES, process.memory.limit * MEMORY_SHARE);
    this.#codeRoom = Math.min(MAX_CODE_BYTES, (process.memory.limit * MEMORY_SHARE) / HELD_PER_CODE_BYTE);
  }

  /** Gives a function a record, so that the interpreter notes how it runs. Returns its address, or 0 if it gets none. */
  watch(bytecode: number): number {
    const { heap, exports } = this.#machine;
    const length = heap.word(bytecode + Bytecode.length);
    const bytes = (length + 1) * Site.size;
    const number = this.#functions.size + 1;
    const fits = length <= MAX_FUNCTION_BYTES && bytes <= this.#recordRoom && number < MAX_RECORDS;
    const record = fits && this.#hasMemoryToSpare() ? exports.malloc(bytes) : 0;
    heap.view.setUint16(bytecode + FunctionCode.heat, FIRST_RECORD + (record ? number : 0), true);
    if (!record) return 0;
    this.#process.charge(bytes);
    this.#recordRoom -= bytes;
    heap.bytes.fill(0, record, record + bytes);
    heap.setWord(Scratch.records + number * 4, record);
    // Compiled code holds the addresses of its constants and names, so it must never be freed.
    heap.setWord(bytecode, heap.word(bytecode) + 1);
    this.#functions.set(bytecode, { feedback: new Feedback(heap, record), length, attempts: new Map() });
    return record;
  }

  /** Compiles the loop at `offset`, or if that is the function's length the whole of it. */
  compile(bytecode: number, offset: number, depth: number): void {
    const { heap } = this.#machine;
    const warm = this.#functions.get(bytecode);
    if (!warm || offset > warm.length) return;
    const slot = this.#install(bytecode, warm, offset, depth);
    const site = warm.feedback.siteAt(offset);
    heap.view.setUint16(site + Site.slot, slot ?? REFUSED, true);
    heap.view.setUint16(site + Site.count, 0, true);
    if (slot && offset === warm.length) heap.view.setUint16(bytecode + FunctionCode.tableSlot, slot, true);
  }

  /** The tier must never be what takes a program over its limit. */
  #hasMemoryToSpare(): boolean {
    return this.#process.memory.available >= this.#process.memory.limit * 4 * MEMORY_SHARE;
  }

  #install(bytecode: number, warm: WarmFunction, offset: number, depth: number): number | undefined {
    const { table } = this.#machine.exports;
    if (this.#modulesLeft === 0 || this.#codeRoom <= 0 || !this.#hasMemoryToSpare()) return undefined;
    this.#modulesLeft--;
    this.#process.charge(UNITS_PER_MODULE + warm.length * UNITS_PER_BYTECODE);
    const bytes = this.#translate(bytecode, warm, offset, depth, table.length);
    if (!bytes || bytes.length > this.#codeRoom) return undefined;
    this.#codeRoom -= bytes.length;
    this.#process.memory.hold(bytes.length * HELD_PER_CODE_BYTE);
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(bytes), this.#imports);
    // In Safari a function that is given to `grow` cannot be called from WebAssembly.
    const slot = table.grow(1);
    table.set(slot, exports[EXPORT_NAME]);
    return slot;
  }

  #translate(
    bytecode: number,
    warm: WarmFunction,
    offset: number,
    depth: number,
    slot: number,
  ): Uint8Array<ArrayBuffer> | undefined {
    const { heap } = this.#machine;
    const { feedback, attempts, length } = warm;
    const attempt = attempts.get(offset) ?? 0;
    if (attempt > DISTRUSTING_ATTEMPT) return undefined;
    attempts.set(offset, attempt + 1);
    feedback.coversAll = attempt >= COVERING_ATTEMPT || this.#mode === "immediate";
    feedback.distrustsAll = attempt >= DISTRUSTING_ATTEMPT;
    try {
      warm.guest ??= new GuestFunction(heap, bytecode, length);
      feedback.learnFromFailures(warm.guest.instructions.values());
      return compile(warm.guest, feedback, slot, offset === length ? undefined : { offset, depth });
    } catch (error) {
      if (isRefusal(error)) return undefined;
      throw error;
    }
  }
}
