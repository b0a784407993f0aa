// Stands in for readable-stream's polyfills of Node's utilities; see scripts/build/guest-aliases.ts.
import type { AnyFunction } from "../core/validate.ts";

export { findEncoding as normalizeEncoding } from "../buffer/encodings.ts";
export { addAbortListener } from "../events/waiting.ts";
export { inspect } from "../inspect/inspect.ts";
export { deprecate, promisify } from "../util/functions.ts";
export { types } from "../util/types.ts";

export const kEmptyObject = Object.freeze({});
export const debuglog = (): AnyFunction => (): void => {};
export const createDeferredPromise = (): PromiseWithResolvers<unknown> => Promise.withResolvers();
export const AbortSignalAny = (signals: AbortSignal[]): AbortSignal => AbortSignal.any(signals);

export function once(callback: AnyFunction): AnyFunction {
  let wasCalled = false;
  return function (this: unknown, ...args: unknown[]): void {
    if (wasCalled) return;
    wasCalled = true;
    callback.apply(this, args);
  };
}
