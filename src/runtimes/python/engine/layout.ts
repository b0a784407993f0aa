// Where things are in the interpreter's memory. The build gives each of these to the .wat files as a global.

export const PAGE_BYTES = 65_536;
/** Keeps every pointer positive as an i32. */
export const MAXIMUM_PAGES = 32_767;

/** The end of the stock binary's own data. */
const STOCK_DATA_END = 4_053_264;

export const Address = {
  // Four pointers that the build takes from the guest's package.
  startFunction: STOCK_DATA_END,
  finishFunction: STOCK_DATA_END + 4,
  errnoTable: STOCK_DATA_END + 8,
  noNativeCode: STOCK_DATA_END + 12,
  /** A byte for each slot of the function table: how many arguments it takes. */
  arities: STOCK_DATA_END + 16,
  stackBottom: 62 * PAGE_BYTES,
  /** Also the top of the stack. */
  heapBase: (62 + 192) * PAGE_BYTES,

  // These are the stock binary's variables.
  heapEnd: 3_802_112,
  errno: 4_006_608,
  threadState: 4_001_116,
  wasInterrupted: 3_245_768,
  /** When each of the three interval timers is due, as an f64 of the monotonic clock, or 0. */
  alarms: 4_013_616,
  builtInModules: 3_582_304,
} as const;

/** What a call returns when it is not done: the guest must pause, and then resume it. */
export const WAITING = -0x8000_0000;

/** Where a call that is too deep for the host's stack goes on. */
export const DeepCalls = { refused: 0, sameStack: 1, newStack: 2 } as const;
