import { type Block, isJump } from "./bytecode/blocks.ts";
import type { Instruction } from "./bytecode/decode.ts";
import type { GuestFunction } from "./bytecode/guest-function.ts";
import { bitOf, onlyReads } from "./bytecode/liveness.ts";
import { type Arrangement, arrange } from "./bytecode/loops.ts";
import { assemble } from "./codegen/assemble.ts";
import { Builder } from "./codegen/builder.ts";
import { CallFrame } from "./codegen/call-frame.ts";
import { Flow, type Joins } from "./codegen/flow.ts";
import type { Frame } from "./codegen/frame.ts";
import { specialize } from "./codegen/guards.ts";
import { LoopFrame } from "./codegen/loop-frame.ts";
import { Caution, type Feedback } from "./feedback.ts";
import { Control } from "./instructions/control.ts";
import { handlerOf } from "./instructions/handlers.ts";
import { Refusal } from "./refusal.ts";
import { Exit } from "./support/records.ts";

/** A loop to compile by itself: the offset of its head, and the depth of the operand stack there. */
export interface LoopEntry {
  readonly offset: number;
  readonly depth: number;
}

/** Each pass can only make forms wider, and real code settles in three or four. */
const MAX_PASSES = 12;
/** A loop that suspends would spend its time going in and out of compiled code. */
const SUSPENDS = /yield|^await$/;

/** From a loop's head to the last jump back to it. */
function extentOf(guest: GuestFunction, head: number): [start: number, end: number] {
  const last = [...guest.instructions.values()].findLast((each) => isJump(each) && each.operand === head);
  return [head, last?.end ?? head];
}

/** Unboxes each variable that has always been of one kind when it was read, once and before any loop. */
function specializeVariables(builder: Builder, instructions: readonly Instruction[], entry: Block): void {
  const { feedback, guest, state } = builder;
  const live = guest.liveness.get(entry.offset) ?? 0n;
  builder.begin({ ...(entry.instructions[0] as Instruction), pops: 0 });
  if (builder.caution !== Caution.none) return;
  const seen = new Map<number, number>();
  for (const read of instructions.filter(onlyReads)) {
    seen.set(read.operand, (seen.get(read.operand) ?? 0) | feedback.result(read));
  }
  for (const [index, kinds] of seen) {
    const slot = state.variables[index];
    if (slot && live & bitOf(index)) specialize(builder, slot.value, kinds);
  }
}

/** Gives undefined if this pass found forms that it had assumed too narrow. */
function pass(
  frame: Frame,
  feedback: Feedback,
  arrangement: Arrangement,
  instructions: readonly Instruction[],
  joins: Joins,
): Uint8Array<ArrayBuffer> | undefined {
  const builder = new Builder(frame, feedback);
  const flow = new Flow(builder, arrangement, joins);
  const control = new Control(builder, flow);
  builder.state = frame.firstState((boxed) => builder.define("boxed", boxed));
  specializeVariables(builder, instructions, arrangement.whole.head);
  flow.compile((block) => {
    for (const instruction of block.instructions) {
      builder.begin(instruction);
      if (!feedback.isWorthCompiling(instruction.offset)) builder.exit(Exit.unseen);
      else if (!control.compile()) handlerOf(instruction.name)(builder);
      if (!builder.isReachable) return;
    }
    flow.jump(builder.instruction.end);
  });
  if (flow.hasWidened) return undefined;
  const body = builder.exits.around(control.around(builder.code));
  const main = { signature: frame.signature, code: [frame.prologue(), body], locals: frame.locals.types };
  return assemble([main, frame.clearingFunction()]);
}

/** A WebAssembly module for a function, or for one loop of it. Throws a `Refusal` if there can be none. */
export function compile(
  guest: GuestFunction,
  feedback: Feedback,
  tableSlot: number,
  loop?: LoopEntry,
): Uint8Array<ArrayBuffer> {
  const [start, end] = loop ? extentOf(guest, loop.offset) : [0, guest.length];
  const entry = guest.blocks.get(start);
  if (!entry || (loop && loop.depth > guest.stackSize)) throw new Refusal("there is no such place in it");
  const isIncluded = (offset: number): boolean => offset >= start && offset < end && feedback.isWorthCompiling(offset);
  const arrangement = arrange(entry, ({ successors }) =>
    successors.filter(isIncluded).map((offset) => guest.blocks.get(offset) as Block),
  );
  const instructions = [...arrangement.arrivals.keys()].flatMap(
    (offset) => guest.blocks.get(offset)?.instructions ?? [],
  );
  if (instructions.some(({ name }) => SUSPENDS.test(name))) throw new Refusal("it suspends");
  const joins: Joins = new Map();
  for (let count = 0; count < MAX_PASSES; count++) {
    const frame = loop
      ? new LoopFrame(guest, instructions, loop.depth)
      : new CallFrame(guest, feedback.record, tableSlot);
    const module = pass(frame, feedback, arrangement, instructions, joins);
    if (module) return module;
  }
  throw new Refusal("its types do not settle");
}
