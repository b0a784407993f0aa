import { Op, readInstruction, skipPlainInstructions } from "./wasm/instructions.ts";
import { ModuleError, Reader } from "./wasm/reader.ts";
import { readValueType, skipBlockType, unsupportedFeature } from "./wasm/types.ts";

/** A place in a function's body where code is added. */
export type Site =
  /** Before `at`, burn `units`. At the head of a loop that calls nothing, `plainLoopAt` is where that loop begins. */
  | { readonly type: "burn"; readonly at: number; readonly units: number; readonly plainLoopAt?: number }
  /** Before `at`, pass the operand on top of the stack through a helper. */
  | { readonly type: "copy-bytes" | "copy-slots" | "grow-memory"; readonly at: number }
  | { readonly type: "grow-table"; readonly at: number; readonly table: number }
  /** The `call` at `at` goes to this prepaid copy of its callee. */
  | { readonly type: "prepaid-call"; readonly at: number; readonly copy: number }
  /** In a side module: a `global.get` or `global.set` of one of its own globals, or a `catch_all`, is at `at`. */
  | { readonly type: "own-global"; readonly at: number }
  | { readonly type: "catch-all"; readonly at: number };

export interface SurveyOptions {
  readonly chargesEntry: boolean;
  /** Whether an interpreter's main loop is left alone. */
  readonly sparesDispatch: boolean;
  /** Set for a side module: the index of the first global that it does not import. */
  readonly firstOwnGlobal?: number;
  /** The functions that have a prepaid copy, by index: the copy's index, and what it costs. See prepaid.ts. */
  readonly copies?: ReadonlyMap<number, { readonly index: number; readonly units: number }>;
}

/** A function's entry or a loop's head, which pays ahead for the dearest path from there. */
interface Payer {
  readonly type: "burn";
  readonly at: number;
  units: number;
  plainLoopAt: number | undefined;
  /** The cost of the dearest path to the instruction being read. It stands still inside inner loops. */
  path: number;
  /** Whether the loop holds a jump table as large as an interpreter's. */
  dispatches?: boolean;
}

/** An open block. */
interface Label {
  readonly isLoop: boolean;
  /** Who pays for the code after its end. */
  readonly payer: Payer;
  /** The payer's path where the block began. */
  readonly start: number;
  /** The dearest path that jumps to its end. */
  arriving: number;
  /** Where the clauses of a `try_table` jump to. */
  readonly handlers?: readonly Label[];
}

/** Unwinding takes the host's engine microseconds. */
const THROW_UNITS = 2000;
/** Engines leave compiled code to work on references. */
export const REFERENCE_UNITS = 32;
export const BYTES_PER_UNIT = 8;
/** A function this short that calls nothing is paid for by its caller's `call`. */
const FREE_LEAF_UNITS = 32;
/** A caller pays for a prepaid callee even on a pass that does not reach the call, so that must not be much. */
const MAX_PREPAID_UNITS = 128;
const DISPATCH_TARGETS = 200;
/** A function is read without a pause, so the records that it takes are bounded. Compilers stay far below both. */
const DEEPEST_NESTING = 100_000;
const MAX_SITES = 200_000;

/** Reads a function's instructions in order. Every jump but a loop's goes forward, so one pass finds every path. */
class Survey {
  readonly sites: Site[] = [];
  readonly entry: Payer;
  calls = false;
  /** A loop that the function always comes to before it calls or jumps. */
  firstLoop: Payer | undefined;
  #hasBranched = false;
  readonly #labels: Label[] = [];
  readonly #operands: Reader;
  readonly #findsDispatch: boolean;
  readonly #firstOwnGlobal: number | undefined;
  readonly #chargesEntry: boolean;
  readonly #copies: SurveyOptions["copies"];
  #prepaidCalls = 0;
  #payer: Payer;

  constructor(reader: Reader, { chargesEntry, sparesDispatch, firstOwnGlobal, copies }: SurveyOptions) {
    this.#chargesEntry = chargesEntry;
    this.#copies = copies;
    this.#findsDispatch = sparesDispatch;
    this.#firstOwnGlobal = firstOwnGlobal;
    let locals = 0;
    reader.each(() => {
      locals += reader.unsigned();
      readValueType(reader);
    });
    this.entry = { type: "burn", at: reader.position, units: locals, plainLoopAt: undefined, path: locals };
    this.#payer = this.entry;
    this.#operands = new Reader(reader.source);
    this.#open(false);
    while (!reader.done) {
      this.#add(skipPlainInstructions(reader));
      if (reader.done) break;
      const at = reader.position;
      const op = readInstruction(reader);
      this.#add(1);
      if (this.sites.length - this.#prepaidCalls > MAX_SITES)
        throw new ModuleError("a function has too many loops, copies and throws");
      // Most instructions lie between these, and only cost their one unit.
      if (op < Op.localGet) this.#control(op, at, reader.position);
      else if (op === Op.globalGet || op === Op.globalSet) this.#global(at);
      else if (op === Op.memoryGrow) this.#addHelperCall({ type: "grow-memory", at });
      else if (op === Op.tableGet || op === Op.tableSet || op === Op.refFunc) this.#add(REFERENCE_UNITS);
      else if (op >= Op.memoryInit && op <= Op.tableFill) this.#bulk(op, at);
    }
  }

  #add(units: number): void {
    const payer = this.#payer;
    payer.path += units;
    if (payer.path > payer.units) payer.units = payer.path;
  }

  #global(at: number): void {
    if (this.#firstOwnGlobal === undefined) return;
    this.#operands.position = at + 1;
    if (this.#operands.unsigned() >= this.#firstOwnGlobal) this.sites.push({ type: "own-global", at });
  }

  #addCall(): void {
    this.calls = true;
    this.#payer.plainLoopAt = undefined;
  }

  #prepay(at: number, callee: number): void {
    const copy = this.#copies?.get(callee);
    const burns = this.#chargesEntry || this.#payer !== this.entry;
    if (!copy || !burns || this.#prepaidCalls === MAX_SITES) return;
    this.#prepaidCalls++;
    this.#add(copy.units);
    this.sites.push({ type: "prepaid-call", at, copy: copy.index });
  }

  #addHelperCall(site: Site): void {
    this.sites.push(site);
    this.#payer.plainLoopAt = undefined;
  }

  #open(isLoop: boolean, handlers?: readonly Label[]): void {
    if (this.#labels.length > DEEPEST_NESTING) throw new ModuleError("a function is nested too deeply");
    this.#labels.push({ isLoop, payer: this.#payer, start: this.#payer.path, arriving: 0, handlers });
  }

  #label(depth: number): Label {
    const label = this.#labels[this.#labels.length - 1 - depth];
    if (!label) throw new ModuleError("a function names a block that is not open");
    return label;
  }

  #jump(label: Label, path = label.payer.path): void {
    if (!label.isLoop && path > label.arriving) label.arriving = path;
  }

  #close(): void {
    const { payer, arriving, handlers, isLoop, start } = this.#label(0);
    this.#labels.pop();
    // Anything in the block may have thrown.
    if (handlers) for (const handler of handlers) this.#jump(handler, handler.payer.units);
    if (this.#payer.plainLoopAt === undefined) payer.plainLoopAt = undefined;
    this.#payer = payer;
    payer.path = isLoop ? start : Math.max(payer.path, arriving);
  }

  #readHandler(): Label {
    const hasTag = this.#operands.byte() < 2;
    if (hasTag) this.#operands.skipNumber();
    else if (this.#firstOwnGlobal !== undefined) throw unsupportedFeature("a try_table that catches everything");
    return this.#label(this.#operands.unsigned());
  }

  #control(op: number, at: number, next: number): void {
    const operands = this.#operands;
    const isAtStart = !this.#hasBranched;
    this.#hasBranched ||= op !== Op.block;
    operands.position = at + 1;
    switch (op) {
      case Op.loop:
        this.#open(true);
        this.#payer = { type: "burn", at: next, units: 0, plainLoopAt: at, path: 0 };
        this.sites.push(this.#payer);
        if (isAtStart) this.firstLoop = this.#payer;
        return;
      case Op.block:
      case Op.try:
        this.#open(false);
        return;
      case Op.if:
        this.#open(false);
        this.#jump(this.#label(0));
        return;
      case Op.tryTable:
        skipBlockType(operands);
        this.#open(
          false,
          operands.list(() => this.#readHandler()),
        );
        return;
      case Op.else:
      case Op.catch:
      case Op.catchAll:
        if (op === Op.catchAll && this.#firstOwnGlobal !== undefined) this.sites.push({ type: "catch-all", at });
        this.#jump(this.#label(0));
        this.#payer.path = op === Op.else ? this.#label(0).start : this.#payer.units;
        return;
      case Op.end:
      case Op.delegate:
        this.#close();
        return;
      case Op.brIf:
        this.#jump(this.#label(operands.unsigned()));
        return;
      case Op.call:
        if (this.#copies) this.#prepay(at, operands.unsigned());
        this.#addCall();
        return;
      case Op.callIndirect:
        this.#addCall();
        return;
      // No path runs on from the rest.
      case Op.br:
      case Op.brTable: {
        const targets = op === Op.br ? 0 : operands.unsigned();
        for (let more = targets; more >= 0; more--) this.#jump(this.#label(operands.unsigned()));
        if (this.#findsDispatch && targets >= DISPATCH_TARGETS) {
          for (const { payer } of [...this.#labels, { payer: this.#payer }]) payer.dispatches = true;
        }
        break;
      }
      case Op.returnCall:
      case Op.returnCallIndirect:
        this.#addCall();
        break;
      case Op.throw:
      case Op.rethrow:
      case Op.throwRef:
        this.#addHelperCall({ type: "burn", at, units: THROW_UNITS });
        break;
      case Op.return:
      case Op.unreachable:
        break;
      default:
        return;
    }
    this.#payer.path = 0;
  }

  #bulk(op: number, at: number): void {
    if (op === Op.memoryInit || op === Op.memoryCopy || op === Op.memoryFill) {
      this.#addHelperCall({ type: "copy-bytes", at });
    } else if (op === Op.tableInit || op === Op.tableCopy || op === Op.tableFill) {
      this.#add(REFERENCE_UNITS);
      this.#addHelperCall({ type: "copy-slots", at });
    } else if (op === Op.tableGrow) {
      this.#operands.position = at + 1;
      this.#operands.skipNumber();
      this.#addHelperCall({ type: "grow-table", at, table: this.#operands.unsigned() });
    }
  }
}

const isFree = ({ calls, entry }: Survey): boolean => !calls && entry.units <= FREE_LEAF_UNITS;

/** What it costs to enter a function, if its callers could pay that for it. */
export function prepaidUnitsOf(body: Uint8Array): number | undefined {
  const survey = new Survey(new Reader(body), { chargesEntry: true, sparesDispatch: false });
  return isFree(survey) || survey.entry.units > MAX_PREPAID_UNITS ? undefined : survey.entry.units;
}

/**
 * Where a function burns fuel, in order. Each pass through a loop's head costs one unit for each instruction on the
 * longest path through the loop outside its inner loops, whichever path is then taken. Entering the function likewise
 * pays for the rest. That is an upper bound on the work done, for one check a loop.
 */
export function findSites(body: Uint8Array, options: SurveyOptions): Site[] {
  const survey = new Survey(new Reader(body), options);
  const { entry, sites, firstLoop } = survey;
  if (options.chargesEntry && !isFree(survey)) {
    // Go's compiler makes each function one such loop, which would test the fuel twice in a row.
    if (firstLoop && firstLoop.plainLoopAt === undefined && entry.units * 4 <= firstLoop.units)
      firstLoop.units += entry.units;
    else sites.unshift(entry);
  }
  return sites.filter((site) => !("dispatches" in site));
}
