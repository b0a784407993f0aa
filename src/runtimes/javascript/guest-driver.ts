import { SandboxError } from "../../errors.ts";
import { demandHeadroom, type Process, type Task, type Wait } from "../../worker/syscalls.ts";
import type { Invocation } from "./command-line.ts";
import type { Engine } from "./engine/engine.ts";
import { callEngine } from "./engine/engine-calls.ts";
import { EngineExhausted, OutOfMemory } from "./engine/failures.ts";
import { isModulePromise } from "./engine/introspection.ts";
import { ClassId, Context, EvalFlag, JsModule, JsObject, Runtime, Scratch, Step, Tag } from "./engine/layout.ts";
import type { BacktraceArguments, Driver, EngineTask } from "./engine/machine.ts";
import type { Realm } from "./engine/realm.ts";
import { EXCEPTION, makeValue, pointerOf, tagOf, UNDEFINED, type Value } from "./engine/value.ts";
import { ValueReader } from "./engine/value-reader.ts";
import { EngineMeter } from "./engine-meter.ts";
import { Evaluator } from "./evaluator.ts";
import type { GuestRequests } from "./guest/main.ts";
import type { Scripts } from "./scripts.ts";
import { ServiceRegistry } from "./service-registry.ts";
import { TierLink } from "./tier-link.ts";

/** Crossing to the host and back takes about as long as this many instructions. */
const UNITS_PER_CALL = 500;
/** A hook must be able to run when the guest has used up its stack. */
const HOOK_STACK_BYTES = 16 * 1024;
/** Listing every frame of a deep recursion would make each error cost as much as the recursion. */
const MAX_FRAMES = 100;
/** Set when an error's constructor, not the engine, is asking for the trace. */
const FROM_CONSTRUCTOR = 1;
const NULL_POINTER = makeValue(Tag.int, 0);

const isTask = (result: unknown): result is Task<unknown> =>
  (result as Record<symbol, unknown> | undefined)?.[Symbol.toStringTag] === "Generator";

/** Connects an engine instance to the process that it runs as. */
export class GuestDriver implements Driver {
  readonly meter: EngineMeter;
  readonly #realm: Realm;
  readonly #engine: Engine;
  readonly #process: Process;
  readonly #services: ServiceRegistry;
  readonly #evaluator: Evaluator;
  readonly #tier: TierLink;
  #wait: Wait | undefined;
  #isInHook = false;

  constructor(realm: Realm, engine: Engine, process: Process, settings: Invocation["settings"]) {
    this.#realm = realm;
    this.#engine = engine;
    this.#process = process;
    this.meter = new EngineMeter(realm, process);
    this.#services = new ServiceRegistry(process, realm);
    this.#tier = new TierLink(realm.machine, process, settings);
    this.#evaluator = new Evaluator(realm, process, this.meter, this.scripts);
    // Math.random's state, which must not be zero.
    const state = realm.context + Context.randomState;
    process.fillRandom(realm.heap.bytes.subarray(state, state + 8));
    realm.heap.setWord(state, realm.heap.word(state) | 1);
    realm.machine.driver = this;
  }

  /** Asks the guest library. Arguments that are bigints are engine values, which this frees; the rest are copied in. */
  *request(name: keyof GuestRequests, ...args: unknown[]): EngineTask {
    const values = [name, ...args].map((item) => (typeof item === "bigint" ? item : this.#realm.import(item)));
    return yield* this.#realm.call(this.#engine.image.dispatch, values);
  }

  get scripts(): Scripts {
    return this.#services.scripts;
  }

  /** Copies a value out, and frees it. */
  take(value: Value): unknown {
    const data = this.#reader().read(value);
    this.#realm.free(value);
    return data;
  }

  call(argc: number, argv: number): EngineTask {
    // Elsewhere the engine's own limit comes long before the end of the stack.
    if (!this.#process.loader.hasDeepStack) demandHeadroom();
    return this.#catching(this.#call(argc, argv), EXCEPTION);
  }

  *backtrace(...args: BacktraceArguments): EngineTask {
    const [, error, , , , flags] = args;
    const { heap, runtime, machine } = this.#realm;
    let last = heap.word(runtime + Runtime.frame);
    for (let count = 0; last !== 0 && count < MAX_FRAMES; count++) last = heap.word(last);
    const rest = last && heap.word(last);
    if (last) heap.setWord(last, 0);
    machine.exports["stock.buildBacktrace"](...args);
    if (last) heap.setWord(last, rest);
    const isError = tagOf(error) === Tag.object && heap.classId(pointerOf(error)) === ClassId.error;
    if (isError && !this.#isInHook && !machine.isNested) {
      yield* this.#notify("errorMade", this.#realm.keep(error), (flags & FROM_CONSTRUCTOR) === 0);
    }
    return UNDEFINED;
  }

  *rejection(promise: Value, reason: Value, isHandled: number): EngineTask {
    const realm = this.#realm;
    const event = isHandled ? "rejectionHandled" : isModulePromise(realm, promise) ? "moduleFailed" : "rejected";
    // A rejection that went unrecorded could let a failed program exit 0.
    if ((yield* this.#notify(event, realm.keep(promise), realm.keep(reason))) === EXCEPTION)
      throw new EngineExhausted();
    return UNDEFINED;
  }

  *builtInWillChange(object: number): EngineTask {
    const { heap } = this.#realm;
    const copy = yield* this.#notify("copyBuiltIn", this.#realm.keep(makeValue(Tag.object, object)));
    // Without the memory for a copy, the library has to take the built-in as it comes.
    if (copy === EXCEPTION) return UNDEFINED;
    heap.setWord(Scratch.originals + 4 * heap.view.getUint8(object + JsObject.builtInNumber), pointerOf(copy));
    heap.setWord(Scratch.hasOriginals, 1);
    return UNDEFINED;
  }

  resolveModule(parent: number, specifier: number): EngineTask {
    const { heap } = this.#realm;
    return this.#catching(this.#resolveModule(heap.cString(parent), heap.cString(specifier)), NULL_POINTER);
  }

  loadModule(name: number): EngineTask {
    return this.#catching(this.#loadModule(this.#realm.heap.cString(name)), NULL_POINTER);
  }

  *tierUp(callee: number, offset: number, depth: number): EngineTask {
    return makeValue(Tag.int, yield* this.#perform(this.#tier.tierUp(callee, offset, depth)));
  }

  *interrupt(): EngineTask {
    this.meter.refuel();
    yield* this.#checkpoint();
    return this.#realm.import(this.#evaluator.mustUnwind());
  }

  *refuel(): EngineTask {
    this.meter.refuel();
    yield* this.#checkpoint();
    return UNDEFINED;
  }

  pause(): Promise<void> {
    return this.#process.pause(this.#wait);
  }

  callDeeper(call: () => Value): Value {
    return this.meter.callDeeper(call);
  }

  growHeap(end: number): boolean {
    return this.meter.growHeap(end);
  }

  now(): number {
    const { clock } = this.#process;
    this.#services.clockWatch.note(clock.monotonicMs());
    return clock.nowMs();
  }

  #reader(): ValueReader {
    return new ValueReader(this.#realm.heap, this.#realm.runtime, this.#process.limits.memoryBytes);
  }

  *#checkpoint(): EngineTask<void> {
    if (this.#realm.machine.isNested) this.#process.check();
    else if (this.#process.checkpoint()) yield* this.#pauseFor(undefined);
  }

  *#pauseFor(wait: Wait | undefined): EngineTask<void> {
    this.#wait = wait;
    yield Step.pause;
  }

  *#perform<Result>(task: Task<Result>): EngineTask<Result> {
    for (;;) {
      const step = this.#process.advance(task);
      if (step.done) return step.value;
      yield* this.#pauseFor(step.value);
    }
  }

  *#call(argc: number, argv: number): EngineTask {
    const realm = this.#realm;
    // A call may take far longer than the fuel around it suggests.
    yield* this.#checkpoint();
    this.#process.charge(UNITS_PER_CALL);
    const reader = this.#reader();
    const name = String(reader.readAt(argv));
    if (name === "library.compile" && this.#engine.library.get(String(reader.readAt(argv + 8)))?.length === 0)
      yield* this.#perform(this.#engine.loadRest(this.#process, String(reader.readAt(argv + 8))));
    if (!name.includes(".") || name.startsWith("library.")) {
      return (
        callEngine(realm, this.#engine.library, name, argc > 1 ? realm.heap.value(argv + 8) : UNDEFINED) ?? UNDEFINED
      );
    }
    const args: unknown[] = [];
    for (let index = 1; index < argc; index++) args.push(reader.readAt(argv + index * 8));
    this.#process.charge(reader.size / 4);
    if (name.startsWith("code.")) return yield* this.#evaluator.call(name, args);
    const method = this.#services.loaded(name) ?? (yield* this.#perform(this.#services.load(name)));
    const result = method(...args);
    return realm.import(isTask(result) ? yield* this.#perform(result) : result);
  }

  *#resolveModule(parent: string, specifier: string): EngineTask {
    const name = yield* this.request("resolveImport", specifier, parent);
    return name === EXCEPTION ? NULL_POINTER : makeValue(Tag.int, this.#realm.cString(String(this.take(name))));
  }

  *#loadModule(name: string): EngineTask {
    const realm = this.#realm;
    const source = yield* this.request("moduleSource", name);
    if (source === EXCEPTION) return NULL_POINTER;
    const text = this.scripts.prepare(name, String(this.take(source)));
    const module = yield* realm.evaluate(text, name, EvalFlag.module | EvalFlag.compileOnly);
    if (module === EXCEPTION) return NULL_POINTER;
    // The context's list of modules keeps it alive.
    realm.free(module);
    const meta = yield* this.request("importMeta", name);
    if (meta === EXCEPTION) return NULL_POINTER;
    realm.heap.setValue(pointerOf(module) + JsModule.meta, meta);
    return makeValue(Tag.int, pointerOf(module));
  }

  /** Tells the guest library of something in the middle of the engine's own work, which it must not disturb. */
  *#notify(name: keyof GuestRequests, ...args: unknown[]): EngineTask {
    const realm = this.#realm;
    const { heap, runtime } = realm;
    const pending = realm.takeException();
    const uncatchable = heap.view.getUint8(runtime + Runtime.uncatchable);
    const stackLimit = heap.word(runtime + Runtime.stackLimit);
    const wasInHook = this.#isInHook;
    this.#isInHook = true;
    heap.setWord(runtime + Runtime.stackLimit, stackLimit - HOOK_STACK_BYTES);
    const result = yield* this.#catching(this.request(name, ...args), EXCEPTION);
    heap.setWord(runtime + Runtime.stackLimit, stackLimit);
    this.#isInHook = wasInHook;
    realm.throw(pending);
    heap.view.setUint8(runtime + Runtime.uncatchable, uncatchable);
    return result;
  }

  /** Hands an ordinary error to the guest and gives `failure`. What ends the process or the run passes through. */
  *#catching(task: EngineTask, failure: Value): EngineTask {
    const { machine, context } = this.#realm;
    try {
      try {
        return yield* task;
      } catch (error) {
        if (!(error instanceof Error) || error instanceof SandboxError || error instanceof WebAssembly.RuntimeError)
          throw error;
        const { name, message, code } = error as Error & { code?: unknown };
        yield* this.request("throwHostError", name, message, typeof code === "string" ? code : undefined);
      }
    } catch (error) {
      if (!(error instanceof OutOfMemory)) throw error;
      this.#process.refuse("memory");
      machine.exports.throwOutOfMemory(context);
    }
    return failure;
  }
}
