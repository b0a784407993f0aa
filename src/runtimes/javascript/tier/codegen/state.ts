import { Refusal } from "../refusal.ts";
import { type Kind, mayBeCounted, type Value } from "./values.ts";

/**
 * What keeps a value alive. The engine counts references, and most of that counting can be left out:
 * - "own": this slot has a reference, and must give it up.
 * - "stable": the caller or the bytecode has one, which outlasts the compiled code.
 * - "variable": a variable of this function has one, until it is next assigned.
 * - "heap": something else has one, until anything is next freed or any other code runs.
 */
export type Hold = "own" | "stable" | "variable" | "heap";

export interface Slot {
  readonly value: Value;
  readonly hold: Hold;
}

/** The interpreter's frame at one point of the code, as compiled code has it. */
export interface State {
  /** Undefined for one that stays in the frame. */
  readonly variables: (Slot | undefined)[];
  readonly stack: Slot[];
}

export const copyOf = ({ variables, stack }: State): State => ({ variables: [...variables], stack: [...stack] });
export const ownsReference = ({ value, hold }: Slot): boolean => hold === "own" && mayBeCounted(value);

/** What all the ways to a block agree on about one slot. */
export interface Shape {
  readonly kind: Kind;
  /** Set if it is always this constant. */
  readonly constant: Value | undefined;
  readonly classId: number | undefined;
  readonly isOwned: boolean;
}

export function shapeOf({ value, hold }: Slot): Shape {
  const { kind, bits, classId } = value;
  // A number that starts as a constant seldom stays one, and finding that out takes another pass.
  const constant = bits !== undefined && kind === "boxed" ? value : undefined;
  return { kind, constant, classId, isOwned: hold !== "stable" && mayBeCounted(value) };
}

const isNumber = (kind: Kind): boolean => kind === "int" || kind === "float";

/** A shape that both fit. It is `known` itself, if that will do. */
function widen(known: Shape, other: Shape): Shape {
  const mixedKind = isNumber(known.kind) && isNumber(other.kind) ? "float" : "boxed";
  const wider: Shape = {
    kind: known.kind === other.kind ? known.kind : mixedKind,
    constant: known.constant?.bits === other.constant?.bits ? known.constant : undefined,
    classId: known.classId === other.classId ? known.classId : undefined,
    isOwned: known.isOwned || other.isOwned,
  };
  const isSame = (Object.keys(wider) as (keyof Shape)[]).every((field) => wider[field] === known[field]);
  return isSame ? known : wider;
}

/** Widens `known` in place, and says whether that changed it. Both list the variables and then the stack. */
export function widenAll(known: (Shape | undefined)[], slots: readonly (Slot | undefined)[]): boolean {
  if (known.length !== slots.length) throw new Refusal("its stack has two depths at one place");
  let hasChanged = false;
  for (const [index, slot] of slots.entries()) {
    const before = known[index];
    if (!slot || !before) continue;
    known[index] = widen(before, shapeOf(slot));
    hasChanged ||= known[index] !== before;
  }
  return hasChanged;
}
