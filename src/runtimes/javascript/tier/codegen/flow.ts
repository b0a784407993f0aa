import type { Block } from "../bytecode/blocks.ts";
import { bitOf } from "../bytecode/liveness.ts";
import { type Arrangement, isRegion, type Region } from "../bytecode/loops.ts";
import { Exit } from "../support/records.ts";
import type { Builder } from "./builder.ts";
import { isOutOfFuel } from "./frame.ts";
import { type Shape, type Slot, type State, shapeOf, widenAll } from "./state.ts";
import { box, inLocal, typeOf, UNDEFINED } from "./values.ts";
import { br, brIfUnlikely, type Code, END, f64, Label, local, openBlock, openLoop, UNREACHABLE } from "./wasm.ts";

/** For each block with several ways in, by offset: the shapes of its variables and then of its stack. */
export type Joins = Map<number, (Shape | undefined)[]>;

/** About the instructions that compiled code runs for one of the engine's. */
const UNITS_PER_INSTRUCTION = 3;

/**
 * Lays blocks out, and carries the state along jumps. A block with one way in simply goes on with the state there. One
 * with several has each slot in a fixed local, in a form that fits them all. That form is known only once all have been
 * compiled, so the caller compiles again for as long as `hasWidened`.
 */
export class Flow {
  hasWidened = false;
  readonly #builder: Builder;
  readonly #arrangement: Arrangement;
  readonly #joins: Joins;
  /** Where a jump to each block goes, at this point of the code. */
  readonly #labels = new Map<number, Label>();
  readonly #arrived = new Map<number, State>();

  constructor(builder: Builder, arrangement: Arrangement, joins: Joins) {
    this.#builder = builder;
    this.#arrangement = arrangement;
    this.#joins = joins;
  }

  /** Compiles all blocks, starting with the builder's state at the first. */
  compile(compileBlock: (block: Block) => void): void {
    const { whole } = this.#arrangement;
    this.#region(whole, () => this.jump(whole.head.offset), compileBlock);
  }

  jump(offset: number): void {
    const builder = this.#builder;
    const arrivals = this.#arrangement.arrivals.get(offset);
    if (arrivals === undefined) {
      builder.exit(builder.feedback.isWorthCompiling(offset) ? Exit.planned : Exit.unseen, offset);
      return;
    }
    builder.frame.countMoves(builder.state.variables.length + builder.state.stack.length);
    this.#dropDeadVariables(offset);
    this.#arrived.set(offset, arrivals > 1 ? this.#join(offset) : builder.state);
    builder.emit(br(this.#labels.get(offset) as Label));
    builder.isReachable = false;
  }

  #dropDeadVariables(offset: number): void {
    const builder = this.#builder;
    const live = builder.guest.liveness.get(offset) ?? 0n;
    for (const [index, slot] of builder.state.variables.entries()) {
      if (slot && slot.value !== UNDEFINED && (live & bitOf(index)) === 0n) {
        builder.assign(index, { value: UNDEFINED, hold: "stable" });
      }
    }
  }

  /** Moves each slot into its place for a block, and gives the state there. */
  #join(offset: number): State {
    const builder = this.#builder;
    const { variables, stack } = builder.state;
    const slots = [...variables, ...stack];
    const shapes = this.#joins.get(offset) ?? slots.map((slot) => slot && shapeOf(slot));
    this.#joins.set(offset, shapes);
    if (widenAll(shapes, slots)) this.hasWidened = true;
    // All are read before any is written, since one's home may hold another.
    const reads: Code[] = [];
    const writes: Code[] = [];
    const joined = shapes.map((shape, place): Slot | undefined => {
      const value = slots[place]?.value;
      if (!shape || !value) return undefined;
      const { kind, classId, constant, isOwned } = shape;
      const hold = isOwned ? "own" : "stable";
      if (isOwned) builder.own(slots, place);
      if (constant) return { value: constant, hold };
      const home = builder.frame.locals.home(place, typeOf(kind));
      if (value.local !== home && value.boxed?.local !== home) {
        const converted = kind === "boxed" ? box(value) : f64.fromInt(value.code);
        reads.push(kind === value.kind ? value.code : converted);
        writes.unshift(local.set(home, []));
      }
      return { value: { ...inLocal(kind, home), classId }, hold };
    });
    builder.emit(reads, writes);
    return { variables: joined.slice(0, variables.length), stack: joined.slice(variables.length) as Slot[] };
  }

  /** Opens a `block` for each part, all at once and the first innermost, and closes each just before its part. */
  #region({ parts }: Region, lead: () => void, compileBlock: (block: Block) => void, skipped = 0): void {
    const builder = this.#builder;
    const rest = parts.slice(skipped);
    for (const part of rest.toReversed()) {
      const label = new Label();
      this.#labels.set((isRegion(part) ? part.head : part).offset, label);
      builder.emit(openBlock(label));
    }
    lead();
    for (const part of rest) {
      builder.emit(UNREACHABLE, END);
      if (isRegion(part)) this.#loop(part, compileBlock);
      else this.#block(part, compileBlock, false);
    }
    builder.emit(UNREACHABLE);
  }

  #loop(loop: Region, compileBlock: (block: Block) => void): void {
    const label = new Label();
    this.#labels.set(loop.head.offset, label);
    this.#builder.emit(openLoop(label));
    this.#region(loop, () => this.#block(loop.head, compileBlock, true), compileBlock, 1);
    this.#builder.emit(END);
  }

  #block(block: Block, compileBlock: (block: Block) => void, isLoopHead: boolean): void {
    const builder = this.#builder;
    const state = this.#arrived.get(block.offset);
    if (!state) return;
    builder.state = state;
    builder.isReachable = true;
    // This is the only place where a `loop` starts, so none can run unmetered. It exits rather than calls, which keeps a
    // loop's values in registers, and lets the browser swap in its optimised code for the next entry.
    if (isLoopHead) {
      builder.emit(
        builder.frame.pay(),
        brIfUnlikely(builder.exits.add(state, block.offset, Exit.outOfFuel), isOutOfFuel()),
      );
    }
    builder.emit(builder.frame.burn(block.instructions.length * UNITS_PER_INSTRUCTION));
    compileBlock(block);
  }
}
