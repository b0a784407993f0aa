import { Refusal } from "../refusal.ts";
import type { Block } from "./blocks.ts";

// WebAssembly has no `goto`. It can jump back to the start of a `loop`, and forward to the end of a `block`. So the
// blocks are put in an order in which each loop is in one piece, and every other jump goes forward.

/** A loop, or all that is compiled. Its first part is the block at its head. */
export interface Region {
  readonly head: Block;
  readonly parts: (Block | Region)[];
}

export interface Arrangement {
  readonly whole: Region;
  /** For each block that is compiled, by offset, how many ways lead to it. */
  readonly arrivals: ReadonlyMap<number, number>;
}

const MAX_LOOP_DEPTH = 24;

export const isRegion = (part: Block | Region): part is Region => "head" in part;

function reversePostorder(entry: Block, successorsOf: (block: Block) => Block[]): Block[] {
  const order: Block[] = [];
  const visited = new Set([entry]);
  const path = [{ block: entry, left: successorsOf(entry) }];
  for (let top = path.at(-1); top; top = path.at(-1)) {
    const next = top.left.shift();
    if (!next) {
      order.push(top.block);
      path.pop();
    } else if (!visited.has(next)) {
      visited.add(next);
      path.push({ block: next, left: successorsOf(next) });
    }
  }
  return order.reverse();
}

/** The blocks that can reach a jump back to `head` without passing it. */
function bodyOf(head: Block, place: ReadonlyMap<Block, number>, before: ReadonlyMap<Block, Block[]>): Set<Block> {
  const isBeforeHead = (block: Block): boolean => (place.get(block) as number) < (place.get(head) as number);
  const body = new Set(before.get(head)?.filter((block) => !isBeforeHead(block)));
  for (const block of body) {
    if (block === head) continue;
    if (isBeforeHead(block)) throw new Refusal("a loop has two ways in");
    for (const earlier of before.get(block) ?? []) body.add(earlier);
  }
  return body;
}

/** Arranges the blocks that `entry` leads to. `successorsOf` leaves out those that are not to be compiled. */
export function arrange(entry: Block, successorsOf: (block: Block) => Block[]): Arrangement {
  const order = reversePostorder(entry, successorsOf);
  const place = new Map(order.map((block, index) => [block, index]));
  const before = new Map(order.map((block): [Block, Block[]] => [block, []]));
  for (const block of order) for (const next of successorsOf(block)) before.get(next)?.push(block);

  const whole: Region = { head: entry, parts: [] };
  // The head of an outer loop comes before that of an inner one, which then takes its own blocks over.
  const innermost = new Map<Block, { region: Region; depth: number }>();
  for (const block of order) {
    const { region, depth } = innermost.get(block) ?? { region: whole, depth: 0 };
    const body = bodyOf(block, place, before);
    if (body.size === 0) {
      region.parts.push(block);
      continue;
    }
    if (depth >= MAX_LOOP_DEPTH) throw new Refusal("its loops are nested too deeply");
    const loop: Region = { head: block, parts: [block] };
    region.parts.push(loop);
    for (const member of body) innermost.set(member, { region: loop, depth: depth + 1 });
  }
  const arrivals = new Map([...before].map(([block, { length }]) => [block.offset, length + Number(block === entry)]));
  return { whole, arrivals };
}
