import type { AsyncLocalStorage } from "node:async_hooks";
import { invalidArgType } from "../core/errors.ts";
import { type AnyFunction, validateFunction } from "../core/validate.ts";

type Name = string | symbol;
type Subscriber = (message: unknown, name: Name) => void;
type Context = { result?: unknown; error?: unknown };

const EVENTS = ["start", "end", "asyncStart", "asyncEnd", "error"] as const;
type Event = (typeof EVENTS)[number];

function throwLater(error: unknown): void {
  process.nextTick((): never => {
    throw error;
  });
}

class Channel {
  readonly name: Name;
  #subscribers: Subscriber[] = [];
  readonly #stores = new Map<AsyncLocalStorage<unknown>, AnyFunction | undefined>();

  constructor(name: Name) {
    this.name = name;
  }

  get hasSubscribers(): boolean {
    return this.#subscribers.length > 0 || this.#stores.size > 0;
  }

  subscribe(subscriber: Subscriber): void {
    validateFunction(subscriber, "subscription");
    this.#subscribers = [...this.#subscribers, subscriber];
  }

  unsubscribe(subscriber: Subscriber): boolean {
    const index = this.#subscribers.indexOf(subscriber);
    this.#subscribers = this.#subscribers.filter((_, at) => at !== index);
    return index >= 0;
  }

  publish(message: unknown): void {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        throwLater(error);
      }
    }
  }

  bindStore(store: AsyncLocalStorage<unknown>, transform?: AnyFunction): void {
    this.#stores.set(store, transform);
  }

  unbindStore(store: AsyncLocalStorage<unknown>): boolean {
    return this.#stores.delete(store);
  }

  runStores(message: unknown, call: AnyFunction, receiver?: unknown, ...args: unknown[]): unknown {
    let run = (): unknown => {
      this.publish(message);
      return Reflect.apply(call, receiver, args);
    };
    for (const [store, transform] of this.#stores) {
      const inner = run;
      try {
        const value = transform ? transform(message) : message;
        run = (): unknown => store.run(value, inner);
      } catch (error) {
        throwLater(error);
      }
    }
    return run();
  }
}

const channels = new Map<Name, Channel>();

function channel(name: Name): Channel {
  if (typeof name !== "string" && typeof name !== "symbol")
    throw invalidArgType("channel", "one of type string or symbol", name);
  if (!channels.has(name)) channels.set(name, new Channel(name));
  return channels.get(name) as Channel;
}

function tracingChannel(source: string | Record<Event, Channel>): object {
  const pairs = EVENTS.map((event) => [
    event,
    typeof source === "string" ? channel(`tracing:${source}:${event}`) : source[event],
  ]);
  const own = Object.fromEntries(pairs) as Record<Event, Channel>;
  const fail = (context: Context, error: unknown): void => own.error.publish(Object.assign(context, { error }));
  function around<Result>(context: Context, call: () => Result): Result {
    return own.start.runStores(context, () => {
      try {
        return call();
      } catch (error) {
        fail(context, error);
        throw error;
      } finally {
        own.end.publish(context);
      }
    }) as Result;
  }
  /** What follows a promise has its caller's stores, so none are bound here. */
  function settle(context: Context): void {
    own.asyncStart.publish(context);
    own.asyncEnd.publish(context);
  }
  function resume(context: Context, call: AnyFunction): unknown {
    try {
      return own.asyncStart.runStores(context, call);
    } finally {
      own.asyncEnd.publish(context);
    }
  }
  return {
    ...own,
    get hasSubscribers(): boolean {
      return EVENTS.some((event) => own[event].hasSubscribers);
    },
    subscribe(handlers: Partial<Record<Event, Subscriber>>): void {
      for (const event of EVENTS) if (handlers[event]) own[event].subscribe(handlers[event]);
    },
    unsubscribe: (handlers: Partial<Record<Event, Subscriber>>): boolean =>
      EVENTS.map((event) => !handlers[event] || own[event].unsubscribe(handlers[event])).every(Boolean),
    traceSync: (call: AnyFunction, context: Context = {}, receiver?: unknown, ...args: unknown[]): unknown =>
      around(context, () => Object.assign(context, { result: Reflect.apply(call, receiver, args) }).result),
    tracePromise: (call: AnyFunction, context: Context = {}, receiver?: unknown, ...args: unknown[]): unknown =>
      around(context, () => Promise.resolve(Reflect.apply(call, receiver, args))).then(
        (result) => {
          settle(Object.assign(context, { result }));
          return result;
        },
        (error) => {
          fail(context, error);
          settle(context);
          throw error;
        },
      ),
    traceCallback(
      call: AnyFunction,
      position = -1,
      context: Context = {},
      receiver?: unknown,
      ...args: unknown[]
    ): unknown {
      const callback = args.at(position);
      validateFunction(callback, "callback");
      args.splice(position, 1, function (this: unknown, ...answer: unknown[]): unknown {
        if (answer[0]) fail(context, answer[0]);
        else context.result = answer[1];
        return resume(context, () => Reflect.apply(callback, this, answer));
      });
      return around(context, () => Reflect.apply(call, receiver, args));
    },
  };
}

export default {
  Channel,
  channel,
  tracingChannel,
  hasSubscribers: (name: Name): boolean => channels.get(name)?.hasSubscribers ?? false,
  subscribe: (name: Name, subscriber: Subscriber): void => channel(name).subscribe(subscriber),
  unsubscribe: (name: Name, subscriber: Subscriber): boolean => channel(name).unsubscribe(subscriber),
};
