import { Op, readInstruction } from "./wasm/instructions.ts";
import { Reader } from "./wasm/reader.ts";
import { readValueType } from "./wasm/types.ts";

/** A place in a function's body where code is added. */
export type Site =
  /** Before `at`, burn `units`. */
  | { readonly type: "burn"; readonly at: number; units: number }
  /** Before `at`, pass the operand on top of the stack through a helper. */
  | { readonly type: "copy-bytes" | "copy-slots" | "grow-memory" | "grow-table"; readonly at: number };

type Burn = Extract<Site, { type: "burn" }>;

/** Unwinding takes the host's engine microseconds. */
const THROW_UNITS = 2000;
/** A function this short that calls nothing is paid for by its caller's `call`. */
const FREE_LEAF_UNITS = 32;

const OPERAND_SITES: ReadonlyMap<number, Exclude<Site["type"], "burn">> = new Map([
  [Op.memoryCopy, "copy-bytes"],
  [Op.memoryFill, "copy-bytes"],
  [Op.memoryInit, "copy-bytes"],
  [Op.tableCopy, "copy-slots"],
  [Op.tableFill, "copy-slots"],
  [Op.tableInit, "copy-slots"],
  [Op.memoryGrow, "grow-memory"],
  [Op.tableGrow, "grow-table"],
]);

/**
 * Where a function burns fuel, in order. Each pass through a loop's head costs one unit for each instruction in the
 * loop outside its inner loops, whichever branches are then taken. Entering the function likewise pays for the rest.
 * That is an upper bound on the work done, for one check a loop.
 */
export function findSites(body: Uint8Array, chargeEntry: boolean): Site[] {
  const reader = new Reader(body);
  const locals = reader.list(() => {
    const count = reader.unsigned();
    readValueType(reader);
    return count;
  });
  const entry: Burn = { type: "burn", at: reader.position, units: locals.reduce((sum, count) => sum + count, 0) };
  const sites: Site[] = [];
  const enclosing: Burn[] = [];
  let payer = entry;
  let calls = false;
  while (!reader.done) {
    const at = reader.position;
    const op = readInstruction(reader);
    payer.units++;
    switch (op) {
      case Op.loop:
        enclosing.push(payer);
        payer = { type: "burn", at: reader.position, units: 0 };
        sites.push(payer);
        break;
      case Op.block:
      case Op.if:
      case Op.try:
      case Op.tryTable:
        enclosing.push(payer);
        break;
      case Op.end:
      case Op.delegate:
        payer = enclosing.pop() ?? entry;
        break;
      case Op.call:
      case Op.callIndirect:
      case Op.returnCall:
      case Op.returnCallIndirect:
        calls = true;
        break;
      case Op.throw:
      case Op.rethrow:
      case Op.throwRef:
        sites.push({ type: "burn", at, units: THROW_UNITS });
        break;
      default: {
        const type = op >= Op.memoryGrow && OPERAND_SITES.get(op);
        if (type) sites.push({ type, at });
      }
    }
  }
  return chargeEntry && (calls || entry.units > FREE_LEAF_UNITS) ? [entry, ...sites] : sites;
}
