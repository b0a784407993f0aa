import { Refusal } from "../refusal.ts";
import type { Block } from "./blocks.ts";
import type { Instruction } from "./decode.ts";

/** A set of variables, as bits. */
export type Variables = bigint;

/** Real code settles in a few rounds: one more than its loops are deep. */
const MAX_ROUNDS = 40;
const OVERWRITES = new Set(["put_loc", "set_loc", "set_loc_uninitialized"]);
const ONLY_READS = new Set(["get_loc", "get_loc_check", "get_loc_checkthis"]);

export const bitOf = (variable: number): Variables => 1n << BigInt(variable);
export const usesVariable = ({ name }: Instruction): boolean => name.includes("_loc") && name !== "make_loc_ref";
export const onlyReads = ({ name }: Instruction): boolean => ONLY_READS.has(name);

interface Effect {
  readonly block: Block;
  /** What it reads before it overwrites. A check for the temporal dead zone is a read. */
  readonly reads: Variables;
  readonly overwrites: Variables;
}

function effectOf(block: Block): Effect {
  let reads = 0n;
  let overwrites = 0n;
  for (const { name, operand } of block.instructions.filter(usesVariable)) {
    if (OVERWRITES.has(name)) overwrites |= bitOf(operand);
    else reads |= bitOf(operand) & ~overwrites;
  }
  return { block, reads, overwrites };
}

/** For each block, the variables whose values may be read from its start on. */
export function livenessOf(blocks: ReadonlyMap<number, Block>): Map<number, Variables> {
  const effects = [...blocks.values()].map(effectOf).reverse();
  // A `catch`, a `finally` and the code after that can be reached from nearly anywhere, so what they read always counts.
  const handlers = [...blocks.values()]
    .flatMap(({ instructions }) => instructions)
    .flatMap(({ name, operand, end }) => (name === "gosub" ? [operand, end] : name === "catch" ? [operand] : []));
  const live = new Map<number, Variables>();
  const unionOf = (offsets: readonly number[]): Variables =>
    offsets.reduce((all, at) => all | (live.get(at) ?? 0n), 0n);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const always = unionOf(handlers);
    let hasChanged = false;
    for (const { block, reads, overwrites } of effects) {
      const variables = always | reads | (unionOf(block.successors) & ~overwrites);
      hasChanged ||= variables !== live.get(block.offset);
      live.set(block.offset, variables);
    }
    if (!hasChanged) return live;
  }
  throw new Refusal("its loops are too tangled");
}
