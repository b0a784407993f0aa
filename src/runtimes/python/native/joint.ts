// Where the engine and its supplement meet. scripts/build/python-supplement.ts makes both sides.

export const Joint = {
  /** The module name under which the supplement imports the engine's exports. */
  engine: "engine",
  /**
   * Each of the two exports a table of this name, with those of its functions that are wanted and have no slot.
   * It is also the module name under which the supplement imports functions, each by its place.
   */
  functions: "functions",
  table: "__indirect_function_table",
  stackPointer: "__stack_pointer",
  /** The supplement's custom section that holds an `EngineIndex`, as JSON. */
  index: "sandglass.index",
} as const;

/** The supplement exports these. */
export const TAGS = ["__cpp_exception", "__c_longjmp"] as const;

/** The constructor of `std::cout` and its kin. The engine starts without them. */
export const START_STREAMS = "_ZNSt3__28ios_base4InitC1Ev";

/**
 * All that native code can name. A function's place is its slot, if it has one. Places from -1 down count through the
 * engine's table of other functions, and then the supplement's.
 */
export interface EngineIndex {
  readonly functions: readonly (readonly [name: string, place: number])[];
  readonly addresses: readonly (readonly [name: string, address: number])[];
  readonly slotSignatures: readonly string[];
  /** From place -1 down. */
  readonly otherSignatures: readonly string[];
}
