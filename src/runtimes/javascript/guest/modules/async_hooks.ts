import { type AsyncContext, asyncContext } from "../core/async-context.ts";
import { missing, nodeError } from "../core/errors.ts";
import { natives } from "../core/natives.ts";
import { type AnyFunction, validateFunction, validateString } from "../core/validate.ts";

natives.call("carryAsyncContext", asyncContext);

/** Only an `AsyncResource` has an id. All other code runs as the main script, which is 1. */
const MAIN = { id: 1, triggerId: 0, resource: {} };
let executing = MAIN;
let lastId = MAIN.id;

function runIn(context: AsyncContext, callback: AnyFunction, receiver: unknown, args: unknown[]): unknown {
  const before = asyncContext.current;
  asyncContext.current = context;
  try {
    return Reflect.apply(callback, receiver, args);
  } finally {
    asyncContext.current = before;
  }
}

class AsyncResource {
  readonly #context = asyncContext.current;
  readonly #scope: typeof MAIN;

  constructor(type: unknown, options: number | { triggerAsyncId?: number } = {}) {
    validateString(type, "type");
    const triggerId = (typeof options === "number" ? options : options.triggerAsyncId) ?? executing.id;
    if (!Number.isSafeInteger(triggerId) || triggerId < -1)
      throw nodeError(RangeError, "ERR_INVALID_ASYNC_ID", `Invalid triggerAsyncId value: ${triggerId}`);
    this.#scope = { id: ++lastId, triggerId, resource: this };
  }

  static bind(callback: AnyFunction, type?: string, receiver?: unknown): AnyFunction {
    return new AsyncResource(type || callback?.name || "bound-anonymous-fn").bind(callback, receiver);
  }

  runInAsyncScope(callback: AnyFunction, receiver?: unknown, ...args: unknown[]): unknown {
    const before = executing;
    executing = this.#scope;
    try {
      return runIn(this.#context, callback, receiver, args);
    } finally {
      executing = before;
    }
  }

  bind(callback: unknown, receiver?: unknown): AnyFunction {
    validateFunction(callback, "fn");
    const run = this.runInAsyncScope.bind(this, callback);
    function bound(this: unknown, ...args: unknown[]): unknown {
      return run(receiver === undefined ? this : receiver, ...args);
    }
    return Object.assign(Object.defineProperty(bound, "length", { value: callback.length }), { asyncResource: this });
  }

  asyncId(): number {
    return this.#scope.id;
  }

  triggerAsyncId(): number {
    return this.#scope.triggerId;
  }

  emitDestroy(): this {
    return this;
  }
}

class AsyncLocalStorage {
  /** Its key in the contexts. `disable` forgets what they all hold by taking a new one. */
  #key = {};

  static bind(callback: AnyFunction): AnyFunction {
    return AsyncResource.bind(callback);
  }

  static snapshot(): AnyFunction {
    return AsyncResource.bind((callback, ...args) => (callback as AnyFunction)(...args));
  }

  getStore(): unknown {
    return asyncContext.current?.get(this.#key);
  }

  enterWith(store: unknown): void {
    asyncContext.current = new Map(asyncContext.current).set(this.#key, store);
  }

  run(store: unknown, callback: AnyFunction, ...args: unknown[]): unknown {
    const before = this.getStore();
    this.enterWith(store);
    try {
      return Reflect.apply(callback, null, args);
    } finally {
      // What another storage has entered meanwhile stays.
      this.enterWith(before);
    }
  }

  exit(callback: AnyFunction, ...args: unknown[]): unknown {
    return this.run(undefined, callback, ...args);
  }

  disable(): void {
    this.#key = {};
  }
}

export default {
  AsyncLocalStorage,
  createHook: missing("async_hooks.createHook"),
  executionAsyncId: (): number => executing.id,
  triggerAsyncId: (): number => executing.triggerId,
  executionAsyncResource: (): object => executing.resource,
  AsyncResource,
};
