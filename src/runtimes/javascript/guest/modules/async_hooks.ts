import { missing, notProvided } from "../core/errors.ts";
import type { AnyFunction } from "../core/validate.ts";

/** With no hooks and no async context to carry, a resource only has to call what it is given. */
class AsyncResource {
  static bind(callback: AnyFunction, _type?: string, receiver?: unknown): AnyFunction {
    return new AsyncResource().bind(callback, receiver);
  }

  runInAsyncScope(callback: AnyFunction, receiver?: unknown, ...args: unknown[]): unknown {
    return Reflect.apply(callback, receiver, args);
  }

  bind(callback: AnyFunction, receiver?: unknown): AnyFunction {
    return receiver === undefined ? callback : callback.bind(receiver);
  }

  emitDestroy(): this {
    return this;
  }
}

/** The engine cannot carry a value across `await`, and one that was lost there would be a wrong answer. */
class AsyncLocalStorage {
  constructor() {
    throw notProvided("AsyncLocalStorage");
  }
}

export default {
  AsyncResource,
  AsyncLocalStorage,
  createHook: missing("async_hooks.createHook"),
  executionAsyncId: missing("async_hooks.executionAsyncId"),
  triggerAsyncId: missing("async_hooks.triggerAsyncId"),
  executionAsyncResource: missing("async_hooks.executionAsyncResource"),
};
