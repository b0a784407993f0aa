import { invalidArgType, invalidArgValue, notProvided } from "../core/errors.ts";
import { type AnyFunction, validateFunction, validateInteger, validateObject } from "../core/validate.ts";
import { MockTimers } from "./mock-timers.ts";

interface MockOptions {
  times?: number;
  getter?: boolean;
  setter?: boolean;
}

interface Call {
  arguments: unknown[];
  error: unknown;
  result: unknown;
  stack: Error;
  target: unknown;
  this: unknown;
}

/** The `mock` property of a mocked function. */
class MockFunctionContext {
  #calls: Call[] = [];
  #implementation: AnyFunction;
  readonly #original: AnyFunction;
  readonly #once = new Map<number, AnyFunction>();
  readonly #times: number;
  readonly #putBack: (() => void) | undefined;

  constructor(original: AnyFunction, implementation: AnyFunction, times: number, putBack?: () => void) {
    validateFunction(implementation, "implementation");
    if (times !== Infinity) validateInteger(times, "options.times", 1);
    this.#original = original;
    this.#implementation = implementation;
    this.#times = times;
    this.#putBack = putBack;
  }

  /** The function that stands in for the original, with its name, length and other properties. */
  static spy(context: MockFunctionContext): AnyFunction {
    return new Proxy(context.#original, {
      get: (original: AnyFunction, key: PropertyKey, receiver: unknown): unknown =>
        key === "mock" ? context : Reflect.get(original, key, receiver),
      apply: (_original: AnyFunction, receiver: unknown, args: unknown[]): unknown =>
        context.#record(args, receiver, undefined, (body: AnyFunction): unknown => Reflect.apply(body, receiver, args)),
      construct: (original: AnyFunction, args: unknown[], Class: AnyFunction): object =>
        context.#record(args, undefined, original, (body: AnyFunction): unknown =>
          Reflect.construct(body, args, Class),
        ) as object,
    });
  }

  get calls(): Call[] {
    return this.#calls.slice();
  }

  callCount(): number {
    return this.#calls.length;
  }

  mockImplementation(implementation: unknown): void {
    validateFunction(implementation, "implementation");
    this.#implementation = implementation;
  }

  mockImplementationOnce(implementation: unknown, onCall: unknown = this.#calls.length): void {
    validateFunction(implementation, "implementation");
    validateInteger(onCall, "onCall", this.#calls.length);
    this.#once.set(onCall, implementation);
  }

  resetCalls(): void {
    this.#calls = [];
  }

  restore(): void {
    if (this.#putBack) this.#putBack();
    else this.#implementation = this.#original;
  }

  #record(args: unknown[], receiver: unknown, target: unknown, invoke: (body: AnyFunction) => unknown): unknown {
    const index = this.#calls.length;
    const body = this.#once.get(index) ?? this.#implementation;
    this.#once.delete(index);
    if (index + 1 === this.#times) this.restore();
    const call: Call = {
      arguments: args,
      error: undefined,
      result: undefined,
      stack: new Error(),
      target,
      this: receiver,
    };
    try {
      call.result = invoke(body);
      if (target) call.this = call.result;
      return call.result;
    } catch (error) {
      call.error = error;
      throw error;
    } finally {
      this.#calls.push(Object.setPrototypeOf(call, null));
    }
  }
}

function findProperty(object: object | null, name: PropertyKey): PropertyDescriptor | undefined {
  return object
    ? (Object.getOwnPropertyDescriptor(object, name) ?? findProperty(Object.getPrototypeOf(object), name))
    : undefined;
}

/** Options may come in the place of any function that is left out. */
function splitOptions(args: unknown[]): [functions: (AnyFunction | undefined)[], options: MockOptions] {
  const at = args.findIndex((arg: unknown): boolean => typeof arg === "object" && arg !== null);
  return at < 0 ? [args as AnyFunction[], {}] : [args.slice(0, at) as AnyFunction[], args[at] as MockOptions];
}

export class MockTracker {
  #contexts: MockFunctionContext[] = [];
  #timers: MockTimers | undefined;

  get timers(): MockTimers {
    this.#timers ??= new MockTimers();
    return this.#timers;
  }

  fn(...args: unknown[]): AnyFunction {
    // biome-ignore lint/complexity/useArrowFunction: a mock may be called with `new`
    const [[original = function (): void {}, implementation = original], { times = Infinity }] = splitOptions(args);
    validateFunction(original, "original");
    return this.#track(new MockFunctionContext(original, implementation, times));
  }

  method(object: object, name: PropertyKey, ...args: unknown[]): AnyFunction {
    if (typeof object !== "function" && !Array.isArray(object)) validateObject(object, "object");
    if (typeof name !== "string" && typeof name !== "symbol")
      throw invalidArgType("methodName", "one of type string or symbol", name);
    const [[implementation], { getter, setter, times = Infinity }] = splitOptions(args);
    if (getter && setter) throw invalidArgValue("options.setter", setter, "cannot be used with 'options.getter'");
    const role = getter ? "get" : setter ? "set" : "value";
    // The functions of our own modules may be accessors until they are first read.
    if (role === "value") Reflect.get(object, name);
    const property = findProperty(object, name);
    const original: unknown = property?.[role];
    if (!property || typeof original !== "function") throw invalidArgValue("methodName", original, "must be a method");
    const putBack = (): unknown => Object.defineProperty(object, name, property);
    const spy = this.#track(
      new MockFunctionContext(original as AnyFunction, implementation ?? (original as AnyFunction), times, putBack),
    );
    Object.defineProperty(object, name, { ...property, [role]: spy });
    return spy;
  }

  getter(object: object, name: PropertyKey, ...args: unknown[]): AnyFunction {
    const [[implementation], options] = splitOptions(args);
    return this.method(object, name, implementation, { ...options, getter: true });
  }

  setter(object: object, name: PropertyKey, ...args: unknown[]): AnyFunction {
    const [[implementation], options] = splitOptions(args);
    return this.method(object, name, implementation, { ...options, setter: true });
  }

  module(): never {
    throw notProvided("mock.module");
  }

  reset(): void {
    this.restoreAll();
    this.#timers?.reset();
    this.#contexts = [];
  }

  restoreAll(): void {
    for (const context of this.#contexts.toReversed()) context.restore();
  }

  #track(context: MockFunctionContext): AnyFunction {
    this.#contexts.push(context);
    return MockFunctionContext.spy(context);
  }
}
