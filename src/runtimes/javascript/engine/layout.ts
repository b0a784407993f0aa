// The insides of the pinned QuickJS binary. The build refuses any other, since every number here could differ.

export const PAGE_BYTES = 65_536;
/** Memory is static data, then the C stack (which grows down), then the heap. */
export const STATIC_END = 90_208;
export const HEAP_BASE = 5_333_088;
/** Where sbrk keeps the heap's end. */
export const HEAP_END_POINTER = 86_864;
export const INITIAL_PAGES = 128;
export const MAXIMUM_PAGES = 32_768;

/** A step's operands: one value, then 32-bit words. They lie at the stack's far end, which no guest reaches. */
export const REGISTERS = { value: 90_240, words: 90_248 } as const;

/** What a host task asks `$serve` in additions.wat to do next. */
export const Step = { done: 0, pause: 1, call: 2, evaluate: 3, runModule: 4, runJobs: 5 } as const;

/** The function pointers that additions.wat adds. */
export const Slot = { usableSize: 471, rejection: 472, resolveModule: 473, loadModule: 474, interrupt: 475 } as const;

export const EvalFlag = { module: 1, compileOnly: 32, async: 128 } as const;

export const Tag = {
  bigInt: -9,
  symbol: -8,
  string: -7,
  rope: -6,
  object: -1,
  int: 0,
  boolean: 1,
  null: 2,
  undefined: 3,
  uninitialized: 4,
  exception: 6,
  shortBigInt: 7,
} as const;
/** A float is its bits, less this in the upper word. */
export const FLOAT_ADDEND = 0x7ff8000a;

export const ClassId = {
  object: 1,
  array: 2,
  error: 3,
  moduleNamespace: 11,
  uint8Array: 23,
  mapIterator: 43,
  setIterator: 44,
  proxy: 50,
  promise: 51,
} as const;

// Offsets of fields, by structure.
export const Runtime = {
  usableSize: 12,
  mallocState: 16,
  heapUsed: 20,
  atoms: 56,
  classes: 68,
  stackLimit: 128,
  exception: 136,
  uncatchable: 144,
  frame: 148,
  interruptHandler: 152,
  rejectionTracker: 160,
  resolveModule: 176,
  loadModule: 184,
  strip: 228,
} as const;
export const Context = { global: 208, randomState: 224, pollCountdown: 232, modules: 236 } as const;
export const JsObject = { classId: 6, flags: 5, shape: 20, values: 24, data: 32, items: 36, count: 40 } as const;
export const FAST_ARRAY_FLAG = 8;
export const Shape = { count: 32, properties: 48 } as const;
export const JsClass = { size: 24, name: 4 } as const;
export const JsString = { length: 4, characters: 16 } as const;
export const Rope = { left: 16, right: 24 } as const;
export const JsBigInt = { length: 4, limbs: 8 } as const;
export const JsArrayBuffer = { length: 0, bytes: 12 } as const;
export const JsPromise = { state: 0, result: 24 } as const;
export const JsProxy = { target: 0, handler: 8 } as const;
export const JsModule = { link: 20, promise: 152, meta: 192 } as const;
export const MapIterator = { source: 0, kind: 8, record: 12 } as const;
export const MapRecord = { deleted: 4, link: 8 } as const;
export const MapState = { records: 4 } as const;
/** Lists are circular, of { previous, next }. */
export const LIST_NEXT = 4;
