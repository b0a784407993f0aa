import { Hook, MeterExport } from "../../../limits/meter-exports.ts";
import { promising, Suspending } from "../../../worker/syscalls.ts";
import { Heap } from "./heap.ts";
import { Register, Step } from "./layout.ts";
import { UNDEFINED, type Value } from "./value.ts";

/** Host work that may need the engine to do things for it. It yields a `Step`, and is sent back the answer. */
export type EngineTask<Result = Value> = Generator<number, Result, Value>;

type Counter = WebAssembly.Global<"i32">;
type Interpret = (context: number, ...rest: (number | Value)[]) => Value;

interface EngineExports {
  readonly [MeterExport.fuel]: Counter;
  readonly [MeterExport.hooks]: WebAssembly.Table;
  readonly stackPointer: Counter;
  readonly heapPages: Counter;
  readonly heapLimit: Counter;
  readonly longestFunction: Counter;
  readonly newStackBelow: Counter;
  readonly eagerHeat: Counter;
  readonly table: WebAssembly.Table;
  readonly interpret: Interpret;
  initialize(): void;
  refuel(): void;
  wipe(from: number, to: number): void;
  serve(step: number): Value;
  malloc(size: number): number;
  engineMalloc(state: number, size: number): number;
  free(pointer: number): void;
  freeValue(context: number, value: Value): void;
  evaluateFunction(context: number, bytecode: Value): Value;
  throwOutOfMemory(context: number): void;
  "stock.buildBacktrace"(...args: BacktraceArguments): void;
  // These take and give pointers to values.
  readBytecode(context: number, buffer: number): number;
  writeBytecode(context: number, bytecode: number): number;
  QTS_bjson_decode(context: number, buffer: number): number;
  QTS_NewRuntime(): number;
  QTS_NewContext(runtime: number, intrinsics: number): number;
  QTS_NewFunction(context: number, name: number, length: number, isConstructor: number, id: number): number;
  QTS_NewArrayBuffer(context: number, bytes: number, length: number): number;
}

export type BacktraceArguments = [
  context: number,
  error: Value,
  file: number,
  line: number,
  column: number,
  flags: number,
];

/** Answers the engine's hooks, which additions.wat describes. */
export interface Driver {
  call(argc: number, argv: number): EngineTask;
  backtrace(...args: BacktraceArguments): EngineTask;
  rejection(promise: Value, reason: Value, isHandled: number): EngineTask;
  resolveModule(parent: number, specifier: number): EngineTask;
  loadModule(name: number): EngineTask;
  builtInWillChange(object: number): EngineTask;
  tierUp(callee: number, offset: number, depth: number): EngineTask;
  interrupt(): EngineTask;
  refuel(): EngineTask;
  pause(): Promise<void>;
  /** Without JSPI, for a call that is below `newStackBelow`. */
  callDeeper(call: () => Value): Value;
  growHeap(end: number): boolean;
  now(): number;
}

/** About 350 calls, which leaves most of each host stack to recursion in C. */
export const STACK_SEGMENT_BYTES = 64 * 1024;
const TIME_ZONE_OFFSET = 36;

/** One instance of the engine. It runs the driver's tasks in step with `$serve`. */
export class Machine {
  readonly heap = new Heap();
  readonly exports: EngineExports;
  driver!: Driver;
  /** Set once the second tier is linked in. Its table then holds one process's code, and it is never used again. */
  hasCompiled = false;
  readonly #tasks: EngineTask[] = [];
  #hostFrames = 0;
  readonly #serve: (step: number) => Value | Promise<Value>;
  readonly #interpretOnNewStack: ((...args: Parameters<Interpret>) => Promise<Value>) | undefined;

  constructor(module: WebAssembly.Module, canSuspend: boolean) {
    const exports = new WebAssembly.Instance(module, { host: this.#imports(canSuspend) })
      .exports as unknown as EngineExports;
    exports[MeterExport.hooks].set(Hook.refuel, exports.refuel);
    this.exports = exports;
    this.#serve = canSuspend ? promising(exports.serve) : exports.serve;
    this.#interpretOnNewStack = canSuspend ? promising(exports.interpret) : undefined;
  }

  /** Lets go of the last process, with any tasks that its end cut short. */
  detach(): void {
    this.#tasks.length = 0;
    this.driver = undefined as never;
  }

  /** True in a hook that fired while another task was calling the engine directly. It cannot pause there. */
  get isNested(): boolean {
    return this.#hostFrames > 1;
  }

  /** Runs a task from outside the engine. */
  enter(task: EngineTask): Value | Promise<Value> {
    return this.#serve(this.#begin(task));
  }

  /** The same, for a task that never pauses. */
  enterAtOnce(task: EngineTask): Value {
    return this.exports.serve(this.#begin(task));
  }

  /** For calls to the engine's exports from outside any task. Fuel can run out in one, where nothing can pause. */
  directly<Result>(work: () => Result): Result {
    this.#hostFrames++;
    try {
      return work();
    } finally {
      this.#hostFrames--;
    }
  }

  #begin(task: EngineTask): number {
    this.#tasks.push(task);
    return this.#resume(UNDEFINED);
  }

  #resume(answer: Value): number {
    this.#hostFrames++;
    try {
      const step = (this.#tasks.at(-1) as EngineTask).next(answer);
      if (!step.done) return step.value;
      this.#tasks.pop();
      this.heap.setValue(Register.value, step.value);
      return Step.done;
    } finally {
      this.#hostFrames--;
    }
  }

  async #continueOnNewStack(...args: Parameters<Interpret>): Promise<Value> {
    const { newStackBelow, stackPointer } = this.exports;
    const previous = newStackBelow.value;
    newStackBelow.value = stackPointer.value - STACK_SEGMENT_BYTES;
    const result = (await this.#interpretOnNewStack?.(...args)) as Value;
    newStackBelow.value = previous;
    return result;
  }

  #imports(canSuspend: boolean): WebAssembly.ModuleImports {
    const suspending = (call: (...args: never[]) => Promise<unknown>): WebAssembly.ImportValue =>
      canSuspend ? new Suspending(call) : call;
    return {
      memory: this.heap.memory,
      call: (argc: number, argv: number): number => this.#begin(this.driver.call(argc, argv)),
      backtrace: (...args: BacktraceArguments): number => this.#begin(this.driver.backtrace(...args)),
      rejection: (...args: Parameters<Driver["rejection"]>): number => this.#begin(this.driver.rejection(...args)),
      resolveModule: (parent: number, name: number): number => this.#begin(this.driver.resolveModule(parent, name)),
      loadModule: (name: number): number => this.#begin(this.driver.loadModule(name)),
      builtInWillChange: (object: number): number => this.#begin(this.driver.builtInWillChange(object)),
      tierUp: (...args: Parameters<Driver["tierUp"]>): number => this.#begin(this.driver.tierUp(...args)),
      interrupt: (): number => this.#begin(this.driver.interrupt()),
      refuel: (): number => this.#begin(this.driver.refuel()),
      resume: (answer: Value): number => this.#resume(answer),
      pause: suspending(() => this.driver.pause()),
      interpretOnNewStack: canSuspend
        ? new Suspending((...args: Parameters<Interpret>) => this.#continueOnNewStack(...args))
        : (...args: Parameters<Interpret>): Value => this.driver.callDeeper(() => this.exports.interpret(...args)),
      growHeap: (end: number): boolean => this.driver.growHeap(end >>> 0),
      now: (): number => this.driver.now(),
      // The engine reads nothing of `struct tm` but the offset from UTC.
      localTime: (_time: bigint, tm: number): void => this.heap.setWord(tm + TIME_ZONE_OFFSET, 0),
    };
  }
}
