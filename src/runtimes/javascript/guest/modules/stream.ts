import Stream from "readable-stream/lib/stream.js";
import { loadLazy } from "../core/lazy.ts";
import type { AnyFunction } from "../core/validate.ts";
import { duplexPair } from "../stream/duplex-pair.ts";
import { bytesOf } from "../util/types.ts";

const { Readable, Writable, Duplex } = Stream;

for (const [name, Class] of Object.entries({ readable: Readable, writable: Writable, duplex: Duplex })) {
  const adapter =
    (direction: string): AnyFunction =>
    (...args: unknown[]): unknown =>
      (Reflect.get(loadLazy("stream/web-adapters"), name + direction) as AnyFunction)(...args);
  Object.assign(Class, { fromWeb: adapter("FromWeb"), toWeb: adapter("ToWeb") });
}

// Node 20 takes any typed array or DataView as a chunk, where the library takes only a Uint8Array.
Object.assign(Stream, {
  duplexPair,
  _isArrayBufferView: ArrayBuffer.isView,
  _isUint8Array: ArrayBuffer.isView,
  _uint8ArrayToBuffer: (view: ArrayBufferView): Uint8Array => Object.setPrototypeOf(bytesOf(view), Buffer.prototype),
});

// Node 20 calls back with null when a stream has ended well.
const { end } = Writable.prototype;
function endWithNull(this: unknown, ...args: unknown[]): unknown {
  const at = args.findIndex((item) => typeof item === "function");
  const callback = args[at] as AnyFunction;
  if (callback) args[at] = (error: unknown): unknown => callback(error ?? null);
  return Reflect.apply(end, this, args);
}
for (const { prototype } of [Writable, Duplex]) Reflect.set(prototype, "end", endWithNull);

export default Stream;
