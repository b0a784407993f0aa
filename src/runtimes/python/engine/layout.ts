// The one table of where things are in the pinned binary. The build writes its numbers into the .wat files, where they
// are spelt `@Group.name`, and hands it to guest/_sandglass/layout.py. It checks each against the binary first: see
// scripts/build/python-probes.ts.

export const PAGE_BYTES = 65_536;
/** Keeps every pointer positive as an i32. */
export const MAXIMUM_PAGES = 32_767;

/** The end of the stock binary's own data. */
const STOCK_DATA_END = 4_053_264;

/** Memory that the additions keep for themselves, between the stock data and the stack. */
const OWN_PAGE = 62 * PAGE_BYTES;

/** Places that we chose. */
export const Address = {
  // Pointers that the build takes from the guest's package.
  startFunction: STOCK_DATA_END,
  finishFunction: STOCK_DATA_END + 4,
  errnoTable: STOCK_DATA_END + 8,
  noNativeCode: STOCK_DATA_END + 12,
  /** A byte for each slot of the function table: how many arguments it takes. */
  arities: STOCK_DATA_END + 16,
  stackBottom: OWN_PAGE + PAGE_BYTES,
  /** Also the top of the stack. */
  heapBase: OWN_PAGE + 192 * PAGE_BYTES,
} as const;

/** The stock binary's variables. */
export const Variable = {
  dataEnd: STOCK_DATA_END,
  heapEnd: 3_802_112,
  errno: 4_006_608,
  threadState: 4_001_116,
  wasInterrupted: 3_245_768,
  /** When each of the three interval timers is due, as an f64 of the monotonic clock, or 0. */
  alarms: 4_013_616,
  alarmIntervals: 4_013_648,
  builtInModules: 3_582_304,
} as const;

/** The indexes of stock functions that are not exported. */
export const StockFunction = {
  /** _Py_Finalize */
  finalize: 4728,
  /** pymain_run_python */
  runProgram: 5212,
  /** _PyEM_TrampolineCall */
  trampoline: 5210,
  /** The interpreter's poll for signals sent from JavaScript. */
  pollSignals: 5209,
  // Copies of _Py_EnterRecursiveCall that the compiler did not inline.
  checkDepth: 3635,
  checkDepthAgain: 5282,
} as const;

// The rest are offsets in bytes.

/** PyThreadState */
export const Thread = {
  interpreter: 8,
  recursionLeft: 32,
  recursionLimit: 36,
  /** Two words: how deep it is in trace functions, and for which event. */
  tracing: 44,
  frame: 52,
  /** Points to the innermost exception that is being handled. */
  handled: 76,
  dict: 80,
  /** Two words: the hooks of asynchronous generators. */
  generatorHooks: 112,
  context: 120,
  contextVersion: 128,
  /** Three words: the chunk that frames are pushed on, its top and its limit. */
  frameStack: 144,
  outermostHandled: 156,
  /** Two words: the key and the sentinel of `threading.local`. */
  locals: 176,
  /** C may recurse until the stack pointer is below this. The hard limit is the next word. */
  stackLimit: 712,
  /** Two words: asyncio's running loop and task. */
  eventLoop: 720,
} as const;

/** PyInterpreterState */
export const Interpreter = { config: 4160 } as const;

/** PyConfig, by CPython's own names. `argv` is a count and then a pointer. */
export const Config = {
  use_environment: 12,
  argv: 92,
  bytes_warning: 120,
  inspect: 128,
  interactive: 132,
  optimization_level: 136,
  quiet: 152,
  safe_path: 184,
  skip_source_first_line: 264,
  run_command: 268,
  run_module: 272,
  run_filename: 276,
} as const;

/** _PyInterpreterFrame. `owner` is a byte. */
export const Frame = { previous: 4, owner: 38 } as const;

/** Fields of objects, each after the name of its type. */
export const Field = {
  listItems: 12,
  tupleItems: 16,
} as const;

/** What a call returns when it is not done: the guest must pause, and then resume it. */
export const WAITING = -0x8000_0000;

/** Where a call that is too deep for the host's stack goes on. */
export const DeepCalls = { refused: 0, sameStack: 1, newStack: 2 } as const;

/** What the guest's package and the .wat files can name. */
export const LAYOUT = {
  Address,
  Variable,
  StockFunction,
  Thread,
  Interpreter,
  Config,
  Frame,
  Field,
  DeepCalls,
  Call: { waiting: WAITING },
} as const;
