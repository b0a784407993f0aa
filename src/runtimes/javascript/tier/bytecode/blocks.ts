import type { Instruction } from "./decode.ts";

/** A basic block: instructions that run one after the other. */
export interface Block {
  readonly offset: number;
  readonly instructions: Instruction[];
  /** The offsets to which it can go on, other than by an exception or into a `finally`. */
  readonly successors: number[];
}

const BRANCHES = new Set(["if_true", "if_false"]);
/** Their operands are reached in other ways than by a plain jump. */
export const HANDLERS: ReadonlySet<string> = new Set(["catch", "gosub"]);
const ENDINGS = new Set("return return_undef return_async tail_call tail_call_method throw throw_error ret".split(" "));

export const isJump = ({ name }: Instruction): boolean => name === "goto" || BRANCHES.has(name);

/** By offset, in order. */
export function blocksOf(instructions: ReadonlyMap<number, Instruction>): Map<number, Block> {
  const starts = new Set([0]);
  for (const instruction of instructions.values()) {
    const { name, operand, end } = instruction;
    if (isJump(instruction) || HANDLERS.has(name)) starts.add(operand);
    if (isJump(instruction) || ENDINGS.has(name) || name === "gosub") starts.add(end);
  }
  const blocks = new Map<number, Block>();
  let block: Block | undefined;
  for (const instruction of instructions.values()) {
    const { name, offset, operand, end } = instruction;
    if (!block || starts.has(offset)) {
      block = { offset, instructions: [], successors: [] };
      blocks.set(offset, block);
    }
    block.instructions.push(instruction);
    if (isJump(instruction)) block.successors.push(operand);
    if (starts.has(end) && instructions.has(end) && name !== "goto" && !ENDINGS.has(name)) block.successors.push(end);
  }
  return blocks;
}
