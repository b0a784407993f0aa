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
  /** Points to the like of `arities` for every slot, once a library is loaded. */
  allArities: STOCK_DATA_END + 12,
  /** A byte for each slot of the engine's own function table: how many arguments it takes. */
  arities: STOCK_DATA_END + 16,
  /** What hashing.wat remembers: 2,048 entries of an object, its 32-bit hash and its 64-bit one. */
  hashMemo: OWN_PAGE,
  /** Output that is held back: see calls/held-output.ts. */
  heldBytes: OWN_PAGE + 0x8000,
  /** A record for each of `INTERCEPTOR_ARITIES`. */
  interceptors: OWN_PAGE + 0xc000,
  // The descriptor whose output is held back, how many bytes are, and how many may be.
  heldFd: OWN_PAGE + 0xd000,
  heldCount: OWN_PAGE + 0xd004,
  heldRoom: OWN_PAGE + 0xd008,
  // More pointers from the guest's package.
  decimalHashFunction: OWN_PAGE + 0xd010,
  lengthFunction: OWN_PAGE + 0xd014,
  /** The abbreviation of the zone in the last local time. */
  zoneName: OWN_PAGE + 0xd020,
  /** Two words: the first slot that a newly linked library must have called, and the slot after the last. */
  initializers: OWN_PAGE + 0xe000,
  /** Not 0 once the process has a linker. */
  isLinked: OWN_PAGE + 0xe008,
  /** One of `Packages`. */
  packages: OWN_PAGE + 0xe00c,
  /** Why a library could not be loaded, as a format for `printf`. */
  loaderError: OWN_PAGE + 0xe010,
  /** A byte for each slot that is set aside for a callback of `ctypes`: whether it is in use. */
  callbacksInUse: OWN_PAGE + 0xf000,
  // For preemption.wat: how many refuellings the running thread has left, and the function that ends its turn.
  turnLeft: OWN_PAGE + 0xd100,
  preemptFunction: OWN_PAGE + 0xd104,
  /** The instruction at which the preempted frame is to go on, and room for the few that lead back there. */
  resumeAt: OWN_PAGE + 0xd108,
  wayBack: OWN_PAGE + 0xd110,
  /** Not 0 in a process that leaves the engine whenever it waits: see guest/_sandglass/workers.py. */
  runsInSteps: OWN_PAGE + 0xd120,
  /** For shortcuts.wat: two words for each size of small chunk, at that size from here. */
  freeLists: OWN_PAGE + 0xd200,
  freeListLengths: OWN_PAGE + 0xd204,
  /** Where the parser puts what it recalls of a name. */
  recalledName: OWN_PAGE + 0xd400,
  stackBottom: OWN_PAGE + PAGE_BYTES,
  /** Also the top of the stack. A call through `lru_cache` takes 1 KiB of it, and every run pays to have it cleared. */
  heapBase: OWN_PAGE + 288 * PAGE_BYTES,
} as const;

export const HELD_BYTES = Address.interceptors - Address.heldBytes;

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
  // What `dlopen`, `dlsym` and `dlclose` call. CPython calls these directly.
  openLibrary: 13444,
  findSymbol: 13455,
  checkHandle: 13439,
  // The built-in functions of these names.
  hash: 3757,
  len: 3765,
  /** wrap_hashfunc: the `__hash__` method of a type that is written in C. */
  hashMethod: 2970,
  // The functions of setobject.c that probe a table: set_add_entry, set_lookkey, set_table_resize and set_merge.
  setAdd: 2648,
  setLookUp: 2654,
  setResize: 2649,
  setMerge: 2687,
  // Those that work out a frozenset's hash for a key that is a set: `in`, `discard` and `remove`.
  setContains: 2652,
  setDiscard: 2711,
  setRemove: 2718,
  // The parser's _PyPegen_fill_token, and its rules `expression`, `disjunction`, `bitwise_or` and `await_primary`.
  readToken: 552,
  parseExpression: 612,
  parseDisjunction: 651,
  parseBitwiseOr: 647,
  parseOperand: 666,
  // _PyPegen_name_token, _PyPegen_is_memoized and _PyPegen_update_memo.
  parseName: 560,
  recall: 553,
  remember: 551,
  // The tokenizer, and its _PyLexer_update_ftstring_expr.
  tokenize: 821,
  noteBrace: 820,
} as const;

/** Places in the function table. The hashers are what a type has as its `tp_hash`. */
export const Slot = {
  intHash: 915,
  floatHash: 716,
  complexHash: 422,
  tupleHash: 1255,
  frozensetHash: 1208,
  strHash: 1585,
  bytesHash: 339,
  memoryviewHash: 1047,
  decimalHash: 3289,
  noneHash: 1095,
  /** Of a class that defines `__hash__`. */
  classHash: 1351,
  /** Of a type that has no hash, such as `set`. */
  noHash: 861,
  /** The stock table ends before this. */
  firstInterceptor: 8733,
} as const;

/** The functions that the build adds to the table for interception.wat: how many arguments each takes. */
export const INTERCEPTOR_ARITIES: readonly number[] = [2, 4, 24, 24, 12].flatMap((count, index) =>
  Array<number>(count).fill(index + 1),
);

const FIRST_CALLBACK: number = Slot.firstInterceptor + INTERCEPTOR_ARITIES.length;
const MAX_CALLBACKS = 4096;

/** What native code adds to the function table. */
export const Linking = {
  firstCallback: FIRST_CALLBACK,
  maxCallbacks: MAX_CALLBACKS,
  firstLibrarySlot: (FIRST_CALLBACK + MAX_CALLBACKS) as number,
  maxSlots: 262_144,
  /** The handle that `dlopen` gives for the engine itself. Libraries have the numbers after it. */
  engineHandle: 1,
} as const;

/** Whether a process has `pythonPackages()`, and whether it may still ask to start again from an image of some. */
export const Packages = { off: 0, mayRestart: 1, on: 2 } as const;

/** What linking.wat can ask of the host's `link`. */
export const LinkRequest = { prepare: 0, finish: 1, findSymbol: 2, callAdapter: 3, makeCallback: 4 } as const;

/** The words of an interceptor's record. guest/_sandglass/interception.py explains them. */
export const Interceptor = {
  original: 0,
  handler: 4,
  trigger: 8,
  operand: 12,
  failure: 16,
  skipsNext: 20,
  size: 24,
} as const;

/** When an interceptor hands a call to Python. */
export const Trigger = { always: 0, error: 1, formatInVector: 2, formatInTuple: 3, typeInTuple: 4 } as const;

/** The types of some tokens, by their names in Python's module `token`. */
export const Token = {
  NAME: 1,
  NEWLINE: 4,
  RPAR: 8,
  RSQB: 10,
  COLON: 11,
  COMMA: 12,
  PLUS: 14,
  MINUS: 15,
  STAR: 16,
  SLASH: 17,
  VBAR: 18,
  AMPER: 19,
  EQUAL: 22,
  PERCENT: 24,
  RBRACE: 26,
  TILDE: 31,
  CIRCUMFLEX: 32,
  LEFTSHIFT: 33,
  RIGHTSHIFT: 34,
  DOUBLESTAR: 35,
  DOUBLESLASH: 47,
  AT: 49,
} as const;

function tokenSet(names: string): number {
  return names.split(" ").reduce((bits, name) => bits + 2 ** Token[name as keyof typeof Token], 0);
}

/** Sets of those, with a bit for each. */
const Tokens: Readonly<Record<"endExpression" | "arithmetic", number>> = {
  endExpression: tokenSet("NEWLINE RPAR RSQB RBRACE COLON COMMA EQUAL"),
  arithmetic: tokenSet(
    "PLUS MINUS STAR SLASH DOUBLESLASH PERCENT AT DOUBLESTAR VBAR AMPER CIRCUMFLEX TILDE LEFTSHIFT RIGHTSHIFT",
  ),
};

// The rest are offsets in bytes.

/** Parser. `wordsError` is its `call_invalid_rules`. */
export const Parser = { tokens: 4, mark: 8, tokenCount: 12, hasFailed: 60, wordsError: 92 } as const;

/** PyThreadState */
export const Thread = {
  interpreter: 8,
  /** Its bits ask the interpreter to look up from its work. */
  breaker: 12,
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

/** _PyInterpreterFrame. `returnOffset` has two bytes, and `owner` one. */
export const Frame = { code: 0, previous: 4, instruction: 28, stackTop: 32, returnOffset: 36, owner: 38 } as const;

/** Fields of objects, each after the name of its type. */
export const Field = {
  objectType: 4,
  /** Of a list, a tuple, a string or bytes. */
  objectSize: 8,
  /** Eight times the number of digits, plus 1 for zero or 2 for a negative number. */
  intTag: 8,
  intDigits: 12,
  floatValue: 8,
  listItems: 12,
  tupleHash: 12,
  tupleItems: 16,
  setUsed: 12,
  setMask: 16,
  setTable: 20,
  setHash: 24,
  /** Bits 2 to 4 are the bytes in a character, bit 5 says that they follow the object, and bit 6 that they are ASCII. */
  strState: 16,
  strAsciiData: 20,
  /** The characters, or a pointer to them. */
  strData: 28,
  bytesData: 16,
  decimalHash: 8,
  arrayDescription: 20,
  structFormat: 20,
  typeDealloc: 24,
  typeRepr: 44,
  typeNumberMethods: 48,
  typeHash: 60,
  typeMethods: 116,
  typeInit: 148,
  typeNew: 156,
  numberMethodsFloat: 72,
  /** Of a built-in function. */
  functionDefinition: 8,
  /** Of a method, a getter or a slot's wrapper. */
  descriptorDefinition: 20,
  /** Of a slot's wrapper. */
  descriptorFunction: 24,
} as const;

/** What a call returns when it is not done: the guest must pause, and then resume it. */
export const WAITING = -0x8000_0000;

/** What the guest's package and the .wat files can name. */
export const LAYOUT = {
  Address,
  Variable,
  StockFunction,
  Slot,
  Interceptor,
  Trigger,
  Linking,
  LinkRequest,
  Packages,
  Token,
  Tokens,
  Parser,
  Thread,
  Interpreter,
  Config,
  Frame,
  Field,
  Call: { waiting: WAITING },
} as const;
