// What the interpreter notes of a warm function. profile.wat writes it, and the compiler reads it as hints: it is in
// the guest's memory, so nothing may depend on its being true.

/** A record has one site for each byte of the function's code, and one more at the end for calls of the function. */
export const Site = {
  /** `Seen` bits for the top three operands, `SEEN_BITS` each from the top down, and `SiteFlag`. */
  seen: 0,
  hint: 4,
  /** Where compiled code that starts here is in the engine's table. 0 if there is none yet, or `REFUSED`. */
  slot: 8,
  /** Arrivals, until there is compiled code, and then how often that has given up. */
  count: 10,
  size: 12,
  /** For an instruction that adds a property, in the room of its operand's bytes: the shapes before and after. */
  fromShape: 12,
  toShape: 16,
} as const;
export const REFUSED = 0xffff;

export const Seen = {
  int: 1,
  /** Held as a float, with a value that an int could hold. */
  whole: 2,
  float: 4,
  boolean: 8,
  nullish: 16,
  string: 32,
  array: 64,
  typedArray: 128,
  object: 256,
  other: 512,
} as const;
export const SEEN_BITS = 10;

export const SiteFlag = { ran: 0x4000_0000, failed: 0x8000_0000 } as const;

/**
 * The low bits of a hint depend on the instruction:
 * - A property: its place in its object plus one, and above `HINT_DEPTH_SHIFT` how many prototypes up that object is.
 * - An element: the class of the typed array.
 * - A call: `Callee`, or a `Native` number.
 */
export const HintFlag = {
  value: 0xff_ffff,
  /** It was not always the same. */
  mixed: 0x100_0000,
  /** There was no such property or element. */
  absent: 0x200_0000,
  /** A getter, a setter, a Proxy or the like. */
  special: 0x400_0000,
} as const;
export const HINT_DEPTH_SHIFT = 16;
export const Callee = { itself: 0x80_0001, bytecode: 0x80_0002, other: 0x80_0003 } as const;

/** Why compiled code hands its frame to the interpreter. */
export const Exit = {
  /** It has left its loop, or come to an instruction that it never runs. */
  planned: 0,
  outOfFuel: 1,
  thrown: 2,
  /** It has come to code that had not run when it was compiled. */
  unseen: 3,
  failedGuard: 4,
} as const;

/** No walk along a hash chain or up the prototypes is longer, whatever a guest has done to its memory. */
export const MAX_LOOKUP_STEPS = 32;
export const MAX_SPARE_ITERATORS = 7;
