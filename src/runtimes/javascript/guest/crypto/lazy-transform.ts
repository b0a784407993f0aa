import type { Transform, TransformOptions } from "node:stream";
import { loadBuiltin } from "../core/lazy.ts";

const OPTIONS = Symbol("options");
const started = new WeakSet<object>();

const transformClass = (): typeof Transform => loadBuiltin<typeof import("node:stream")>("stream").Transform;

/** Names that `await`, JSON, printing and conversions look for on any object. */
function isIncidental(key: string | symbol): boolean {
  if (typeof key === "symbol") return key !== Symbol.asyncIterator && key !== Symbol.asyncDispose;
  return key === "then" || key === "toJSON" || key in Object.prototype;
}

/**
 * A Transform that loads the stream module only when it is first used as one.
 * Most hashes and ciphers never are, and that module takes far longer to load than they take to run.
 */
export class LazyTransform {
  constructor(options: unknown) {
    if (options !== undefined) Object.defineProperty(this, OPTIONS, { value: options });
  }
}

Object.setPrototypeOf(
  LazyTransform.prototype,
  new Proxy(
    {},
    {
      get(plain, key, receiver: object): unknown {
        if (!started.has(receiver)) {
          if (isIncidental(key)) return Reflect.get(plain, key, receiver);
          if (!Object.hasOwn(receiver, "constructor")) {
            const options = Reflect.get(receiver, OPTIONS) as TransformOptions | undefined;
            started.add(receiver);
            Reflect.apply(transformClass(), receiver, [options]);
            return Reflect.get(receiver, key);
          }
        }
        return Reflect.get(transformClass().prototype, key, receiver);
      },
      set: (plain, key, value, receiver: object): boolean =>
        Reflect.set(started.has(receiver) ? transformClass().prototype : plain, key, value, receiver),
      getPrototypeOf: (): object => transformClass().prototype,
    },
  ),
);

/** The part of a Transform that subclasses use. */
export interface Pushes {
  push(chunk: unknown): boolean;
}
