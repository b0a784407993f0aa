// The insides of the pinned QuickJS binary: the one table for the host's code, additions.wat and the patches.
// The build refuses any other binary, and scripts/build/engine-probes.ts tries each offset on the one that it makes.

export const PAGE_BYTES = 65_536;
/** Memory is static data, then the C stack (which grows down), then the heap. */
export const STATIC_END = 90_240;
/** The stock data ends here, and our one constant follows it. */
export const ZONE_NAME = 90_208;
/** The stock text "<input>". */
export const INPUT_NAME = 21_339;
/** The stock text that ends a function with no source. */
export const NATIVE_BODY = 3232;
export const HEAP_BASE = 5_333_088;
/** Where sbrk keeps the heap's end. */
export const HEAP_END_POINTER = 86_864;
/** Leaves room for our variables, and for a hook that runs past the limit. */
export const LOWEST_STACK_LIMIT = 262_144;
/** In one call. V8 takes about as many. */
export const MAX_ARGUMENTS = 125_000;
export const INITIAL_PAGES = 128;
export const MAXIMUM_PAGES = 32_768;

// Our own variables lie at the stack's far end, which no guest reaches. They are zero when a process starts.

/** A step's operands. */
export const Register = {
  value: 90_240,
  word0: 90_248,
  word1: 90_252,
  word2: 90_256,
  word3: 90_260,
  word4: 90_264,
  jobContext: 90_272,
} as const;

/** The variables of the patches, which explain them. */
export const Scratch = {
  /** 64 words. */
  freeLists: 90_304,
  hasOriginals: 90_560,
  lentFrame: 90_564,
  keptTargets: 90_568,
  asyncHolder: 90_572,
  /** 256 words. */
  originals: 90_576,
  /** After `LastMatch`. */
  isMakingFunction: 93_664,
  /** For the second tier: 8 words, 256 strings of one character, and the addresses of `MAX_RECORDS` records. */
  spareIterators: 93_696,
  characters: 93_728,
  records: 94_752,
} as const;

/** The groups take `bytes` bytes: two words for each of at most 255. */
export const LastMatch = { input: 91_600, bytes: 91_608, groups: 91_616 } as const;

/** The state of one sort, on the C stack. It starts with the comparison's two arguments. */
export const Sort = {
  function: 16,
  context: 24,
  hasFailed: 28,
  spare: 32,
  minGallop: 36,
  target: 40,
  step: 44,
  cursorA: 48,
  cursorB: 56,
  /** Room for 47 lengths. They grow as Fibonacci's numbers do, so no list that fits in memory has more than 35. */
  runs: 64,
  size: 256,
} as const;

/** What a host task asks `$serve` in additions.wat to do next. */
export const Step = { done: 0, pause: 1, call: 2, evaluate: 3, runModule: 4, runJobs: 5 } as const;

/** The function pointers that additions.wat adds. */
export const Slot = {
  usableSize: 471,
  rejection: 472,
  resolveModule: 473,
  loadModule: 474,
  interrupt: 475,
  // Empty until the second tier has loaded.
  atCall: 476,
  atLoop: 477,
  observe: 478,
} as const;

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
/** Whole values, for the patches. */
export const Boxed = {
  undefined: 0x3_0000_0000n,
  exception: 0x6_0000_0000n,
  /** With a pointer of zero. No other kind of value is as high as an object. */
  object: 0xffff_ffff_0000_0000n,
  string: 0xffff_fff9_0000_0000n,
  /** From here up, a value points to something that starts with a count of references. */
  counted: 0xffff_fff7_0000_0000n,
} as const;
/** A float is its bits, less this in the upper word. */
export const FLOAT_ADDEND = 0x7ff8000a;

export const ClassId = {
  object: 1,
  array: 2,
  error: 3,
  moduleNamespace: 11,
  nativeFunction: 12,
  bytecodeFunction: 13,
  boundFunction: 14,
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
  atoms: 56,
  classes: 68,
  stackLimit: 128,
  exception: 136,
  uncatchable: 144,
  isOutOfMemory: 145,
  frame: 148,
  interruptHandler: 152,
  rejectionTracker: 160,
  resolveModule: 176,
  loadModule: 184,
  strip: 228,
} as const;
export const MallocState = { used: 4, collectAt: 92 } as const;
export const Context = { runtime: 16, global: 208, randomState: 224, pollCountdown: 232, modules: 236 } as const;
export const Frame = { caller: 0, function: 8 } as const;
export const JsObject = {
  flags: 5,
  classId: 6,
  /** Ours. It is the top byte of the count of weak references, which matters only to an object that is freed. */
  builtInNumber: 19,
  shape: 20,
  values: 24,
  data: 32,
  items: 36,
  count: 40,
} as const;
export const FAST_ARRAY_FLAG = 8;
export const Shape = { count: 32, properties: 48 } as const;
/** In the top bits of the first of a property's two words in its shape. */
export const PropertyFlag = {
  shift: 26,
  writable: 2,
  enumerable: 4,
  accessor: 0x10,
  notPlain: 0x30,
} as const;
export const JsClass = { size: 24, name: 4 } as const;
export const JsString = { length: 4, atomKind: 8, characters: 16 } as const;
/** The top two bits of `atomKind`, for a name that is no symbol. */
export const STRING_ATOM = 1;
/** From here up, an atom is an array's index. */
export const INDEX_ATOM = 2 ** 31;
export const Rope = { left: 16, right: 24 } as const;
export const JsBigInt = { length: 4, limbs: 8 } as const;
export const Bytecode = { flags: 18, length: 24 } as const;
export const HAS_DEBUG_FLAG = 4;
export const RegExpProgram = { groupCount: 2, search: 8, afterSearch: 19 } as const;
/** Some of the instructions of such a program. */
export const RegExpOp = { textStart: 9, jump: 13, tryTargetFirst: 14, tryNextFirst: 15, startGroup: 19 } as const;
export const JsArrayBuffer = { length: 0, isDetached: 8, bytes: 12 } as const;
export const AsyncGenerator = { state: 4, queue: 12 } as const;
export const JsPromise = { state: 0, result: 24 } as const;
export const JsProxy = { target: 0, handler: 8 } as const;
export const JsModule = { link: 20, promise: 152, meta: 192 } as const;
export const MapIterator = { source: 0, kind: 8, record: 12 } as const;
export const MapRecord = { deleted: 4, link: 8 } as const;
export const MapState = { records: 4 } as const;
/** Lists are circular, of { previous, next }. */
export const LIST_NEXT = 4;

// What only the second tier needs.

/** More fields of a function's bytecode. */
export const FunctionCode = {
  /** Ours, in padding: where its compiled code is in the table, or 0. */
  tableSlot: 6,
  mode: 16,
  code: 20,
  definitions: 32,
  argumentCount: 40,
  variableCount: 42,
  stackSize: 46,
  capturedCount: 48,
  /** Ours, in padding: counts calls and backward jumps. From `FIRST_RECORD` on it numbers the function's record. */
  heat: 50,
  realm: 52,
  constants: 56,
} as const;
export const STRICT_MODE = 1;
export const WARM_HEAT = 12_000;
/** This first one is no record, for a function that is never to be compiled. */
export const FIRST_RECORD = 0x8000;
export const MAX_RECORDS = 4096;
/** Each argument and then each variable has one. */
export const Definition = { flags: 8, isCaptured: 4, size: 12 } as const;
/** More fields of a frame. `captured` lists the references that closures hold to its variables. */
export const FrameState = {
  arguments: 16,
  variables: 20,
  captured: 24,
  pc: 28,
  mode: 36,
  top: 40,
  size: 48,
} as const;
/** What a call takes of the C stack, beside its variables and operands. */
export const CALL_BYTES = 160;
/** Where a generator's state has its frame. */
export const GENERATOR_FRAME = 56;
/** The last argument of `interpret`. From `handedOver` on they are ours. */
export const CallFlag = { keepsArguments: 2, generator: 4, handedOver: 8, throws: 16, interpreted: 32 } as const;
/** See patches/second-tier.wat. */
export const Watch = { jumpedBack: 1, step: 2, stepped: 4 } as const;
export const THROWN = -1;
export const Closure = { references: 36 } as const;
export const Reference = { isConstant: 7, address: 16 } as const;
export const NativeFunction = { code: 36, variant: 42 } as const;
export const ArrayIterator = { source: 0, kind: 8, index: 12 } as const;
/** More fields of a shape. Only a shared one is in the engine's table of shapes. */
export const ShapeIndex = { isShared: 16, mask: 24, capacity: 28, prototype: 44 } as const;
export const NEXT_PLACE_MASK = 0x3ff_ffff;
/** The property flags that must be just `writable` for a store to be all that an assignment does. */
export const WRITE_FLAGS_MASK = 0x3a;
export const DEFINE_FIELD_FLAGS = 0x4007;
export const ASSIGN_FLAGS = 0x8000;
/** Two bytes, of which `JsObject.flags` is the second. */
export const OBJECT_FLAGS = 4;
export const ObjectFlag = { isArrayPrototype: 0x80, extensible: 0x100, exotic: 0x400, fastArray: 0x800 } as const;
/** In a context: the address of each class's prototype. */
export const CLASS_PROTOTYPES = 56;
export const STRING_CLASS = 5;
export const ARRAY_ITERATOR_CLASS = 45;
/** An array's iterator may give keys, values or both. */
export const ITERATES_VALUES = 1;
/** `Symbol.iterator`. */
export const ITERATOR_ATOM = 226;
/** In an object. */
export const WEAK_COUNT = 16;
/** In a symbol. */
export const SYMBOL_ATOM = 12;
export const EMPTY_STRING_ATOM = 47;
/** The atoms of two of `typeof`'s answers. */
export const TypeName = { function: 27, undefined: 73 } as const;
export const CATCH_TAG = 5;
/** The upper words that a float can have. */
export const FIRST_FLOAT_TAG = 8;
export const FLOAT_TAG_COUNT = -17;
export const TypedClass = {
  uint8Clamped: 21,
  int8: 22,
  uint8: 23,
  int16: 24,
  uint16: 25,
  int32: 26,
  uint32: 27,
  float32: 31,
  float64: 32,
} as const;
/** The built-ins that compiled code does by itself: each one's code, with its variant above this many bits. */
export const NATIVE_VARIANT_SHIFT = 12;
export const Native = {
  values: 4151,
  nextItem: 56,
  pop: 250,
  push: 251,
  charCodeAt: 331,
  min: 351,
  max: 4447,
  abs: 352,
  floor: 353,
  ceil: 354,
  sqrt: 356,
  trunc: 367,
  imul: 384,
  clz32: 385,
  typedLength: 414,
} as const;

// The parser's structures, which exist only while it runs.
export const Parser = { function: 52 } as const;
export const FunctionDraft = {
  isExpression: 44,
  hasDefaults: 60,
  callsEval: 68,
  hasArguments: 72,
  variables: 112,
  arguments: 124,
  /** The numbers of the variables that hold the arguments object, or -1. */
  bodyArguments: 152,
  parameterArguments: 156,
  scope: 188,
  lastVariable: 192,
  scopes: 204,
  code: 256,
  innermostBlock: 304,
  outerVariables: 328,
} as const;
/** `next` chains the variables that a scope can see, innermost first. */
export const VariableDraft = { scope: 4, next: 8, flags: 12, size: 20 } as const;
export const CATCH_VARIABLE = 3;
/** The parser numbers arguments from here. */
export const FIRST_ARGUMENT = 0x2000_0000;
/** What a `break`, `continue` or `return` must undo to leave a statement. */
export const Block = {
  outer: 0,
  breakLabel: 8,
  continueLabel: 12,
  dropCount: 16,
  finallyLabel: 20,
  scope: 24,
  flags: 28,
  size: 32,
} as const;

export const AsyncGeneratorState = { executing: 3, completed: 5 } as const;

/** The numbers of property names that the engine knows from the start. */
export const Atom = { return: 6, length: 50, next: 110, toLocaleString: 60, arguments: 81, toJSON: 158 } as const;

/** The bytecodes that patches emit. */
export const Op = {
  undefined: 6,
  drop: 14,
  nip: 15,
  nip1: 16,
  dup: 17,
  dup2: 19,
  swap: 27,
  rot3r: 30,
  rot5l: 32,
  callMethod: 36,
  throw: 48,
  putVar: 57,
  getField2: 62,
  putVarRef: 92,
  ifTrue: 105,
  goto: 106,
  catch: 107,
  gosub: 108,
  ret: 109,
  forAwaitOfNext: 127,
  iteratorCheckObject: 128,
  iteratorGetValueDone: 129,
  await: 137,
  isUndefinedOrNull: 174,
  enterScope: 178,
  leaveScope: 179,
  scopeGet: 182,
  scopePut: 183,
  scopeGetCallee: 186,
} as const;

/** The stock binary has no names. These are its functions by index, less the imports, each with its name in C. */
export const StockFunction = {
  // The C library
  initialize: 1320,
  malloc: 131,
  free: 123,
  realloc: 756,
  sbrk: 267,
  // quickjs-emscripten's interface
  callHostFunction: 1123, // qts_call_function
  QTS_NewRuntime: 1046,
  QTS_NewContext: 993,
  QTS_NewFunction: 1122,
  QTS_NewArrayBuffer: 1316,
  QTS_Eval: 1133,
  QTS_ExecutePendingJob: 1184,
  QTS_bjson_decode: 1110,
  QTS_bjson_encode: 1113,
  // Memory
  engineMalloc: 480, // js_def_malloc
  engineFree: 1041, // js_def_free
  engineRealloc: 1040, // js_def_realloc
  allocate: 20, // js_malloc
  freeValue: 0, // JS_FreeValue
  freeRuntimeValue: 15, // JS_FreeValueRT
  collectCycles: 712, // JS_RunGCInternal
  // Errors
  buildBacktrace: 329, // build_backtrace
  throwOutOfMemory: 182, // JS_ThrowOutOfMemory
  throwStackOverflow: 97, // JS_ThrowStackOverflow
  throwDetached: 112, // JS_ThrowTypeErrorDetachedArrayBuffer
  throwOutOfBounds: 128, // JS_ThrowTypeErrorArrayBufferOOB
  // Compiling
  evaluate: 537, // JS_Eval
  evaluateFunction: 758, // JS_EvalFunction
  createFunction: 633, // js_create_function
  parseNumber: 308, // js_atof
  parseStatement: 210, // js_parse_statement_or_decl
  pushScope: 94, // push_scope
  emitNumber: 7, // dbuf_put_u16
  newLabel: 39, // new_label
  emitLabel: 17, // emit_label
  emitJump: 16, // emit_goto
  emitOpInto: 1, // emit_op, given the function
  emitAtom: 10, // emit_atom
  emitByte: 2, // dbuf_putc
  emitNoResult: 188, // set_eval_ret_undefined
  parseFunction: 247, // js_parse_function_decl2
  parseAssignment: 167, // js_parse_assign_expr2
  newFunctionDraft: 367, // js_new_function_def
  nameFunction: 150, // set_object_name
  addVariable: 64, // add_var
  addArgumentsVariable: 355, // add_arguments_var
  defineVariable: 149, // define_var
  findVariable: 244, // find_var
  findLexical: 430, // find_lexical_decl
  resolveVariable: 590, // resolve_scope_var
  testObject: 209, // var_object_test
  // Running
  interpret: 202, // JS_CallInternal
  poll: 108, // js_poll_interrupts
  call: 9, // JS_Call
  callBound: 1005, // js_call_bound_function
  listArguments: 516, // build_arg_list
  enqueueJob: 316, // JS_EnqueueJob
  resumeAsyncGenerator: 628, // js_async_generator_resume_next
  settleAsyncGenerator: 979, // js_async_generator_resolve_function
  resolveAsyncGenerator: 364, // js_async_generator_resolve
  rejectAsyncGenerator: 468, // js_async_generator_reject
  // Values and properties
  toFloat: 85, // JS_ToFloat64Free
  toLocaleString: 648, // JS_ToLocaleStringFree
  newString: 342, // JS_NewStringLen
  surroundString: 179, // JS_ConcatString3
  formatNumber: 263, // js_dtoa2
  roundToFloat: 739, // mul_pow_round_to_d
  toPrimitive: 162, // JS_ToPrimitiveFree
  getProperty: 5, // JS_GetPropertyInternal
  getOwnProperty: 55, // JS_GetOwnPropertyInternal
  hasProperty: 56, // JS_HasProperty
  setProperty: 142, // JS_SetPropertyInternal
  defineProperty: 101, // JS_DefineProperty
  deleteProperty: 309, // delete_property
  getIndex: 144, // JS_GetPropertyUint32
  setIndex: 135, // JS_SetPropertyInt64
  // Promises, globals and `eval`
  addReaction: 305, // perform_promise_then
  freeReaction: 304, // promise_reaction_data_free
  settlePromise: 630, // fulfill_or_reject_promise
  markPromise: 963, // js_promise_mark
  allocateZeroed: 44, // js_mallocz
  makeClosure: 513, // js_closure2
  getUndefinedVariable: 503, // js_global_object_get_uninitialized_var
  takeUndefinedVariable: 703, // js_global_object_find_uninitialized_var
  throwNotDefined: 321, // JS_ThrowReferenceErrorNotDefined
  evaluateString: 405, // JS_EvalObject
  evaluateText: 710, // JS_EvalInternal
  runningFile: 735, // JS_GetScriptOrModuleName
  atomToValue: 68, // JS_AtomToValue
  freeAtom: 6, // JS_FreeAtom
  toText: 206, // JS_ToCStringLen
  freeText: 62, // JS_FreeCString
  // For compiled code
  destroyValue: 444, // __JS_FreeValueRT
  closeVariables: 713, // close_var_refs
  throwInterrupted: 483, // JS_ThrowInterrupted
  construct: 517, // JS_CallConstructorInternal
  callNative: 1017, // js_call_c_function
  makeFunction: 518, // js_closure
  newPlainObject: 84, // JS_NewObject
  newArray: 320, // js_create_array
  defineValue: 11, // JS_DefinePropertyValue
  getElement: 61, // JS_GetPropertyValue
  setElement: 229, // JS_SetPropertyValue
  toBoolean: 26, // JS_ToBoolFree
  typeOf: 511, // js_operator_typeof
  isInstance: 714, // JS_IsInstanceOf
  compareStrictly: 143, // js_strict_eq2
  concatenate: 260, // JS_ConcatString
  remainder: 525, // fmod
  // Built-ins
  functionText: 1214, // js_function_toString
  regExpSource: 864, // js_regexp_get_source
  putCharacter: 113, // string_buffer_putc16
  bind: 1215, // js_function_bind
  constructFunction: 1007, // js_function_constructor
  defineProperties: 805, // JS_ObjectDefineProperties
  newObject: 86, // JS_NewObjectProtoClass
  getPrototype: 201, // JS_GetPrototype
  allocateArray: 373, // js_allocate_fast_array
  sortArray: 645, // js_array_sort
  joinArray: 1028, // js_array_join
  quickSort: 198, // rqsort
  sortTypedArray: 615, // js_typed_array_sort
  joinTypedArray: 935, // js_typed_array_join
  initTypedArray: 471, // typed_array_init
  copyTypedArray: 369, // js_typed_array_constructor_ta
  truncateBigInt: 1304, // js_bigint_asUintN
  compareBigIntToFloat: 688, // js_bigint_float64_cmp
  acosh: 1165,
  newBigInt: 70, // js_bigint_new
  normalizeBigInt: 232, // js_bigint_normalize
  compactBigInt: 175, // JS_CompactBigInt
  stepIteratorHelper: 1228, // js_iterator_helper_next
  formatDate: 831, // get_date_string
  constructWeakRef: 907, // js_weakref_constructor
  newWeakReference: 365, // js_weakref_new
  runRegExp: 599, // lre_exec
  stringifyValue: 454, // js_json_to_str
} as const;
