import { atob, btoa } from "../buffer/base64.ts";
import { defineLazy, loadBuiltin, loadLazy } from "../core/lazy.ts";

type Exports = Record<string, unknown>;

const FROM_LAZY_FILES = {
  "url/globals": "URL URLSearchParams",
  "web/text-codecs": "TextEncoder TextDecoder",
  "web/events": "DOMException Event CustomEvent EventTarget AbortController AbortSignal",
  "web/structured-clone": "structuredClone",
  "web/messaging": "MessageChannel MessagePort MessageEvent BroadcastChannel",
  "web/blob": "Blob File",
  "web/http-messages": "Headers Request Response FormData",
};

const FROM_BUILTINS = {
  "stream/web":
    "ReadableStream ReadableStreamDefaultReader ReadableStreamBYOBReader ReadableStreamBYOBRequest " +
    "ReadableByteStreamController ReadableStreamDefaultController TransformStream TransformStreamDefaultController " +
    "WritableStream WritableStreamDefaultWriter WritableStreamDefaultController ByteLengthQueuingStrategy " +
    "CountQueuingStrategy TextEncoderStream TextDecoderStream CompressionStream DecompressionStream",
  perf_hooks:
    "performance Performance PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver " +
    "PerformanceObserverEntryList PerformanceResourceTiming",
};

function fetch(input: RequestInfo, init?: RequestInit): Promise<Response> {
  return loadLazy("web/fetch").fetch(input, init);
}

function defineAll<Source extends string>(sources: Record<Source, string>, load: (source: Source) => Exports): void {
  for (const [source, names] of Object.entries(sources) as [Source, string][]) {
    for (const name of names.split(" ")) {
      defineLazy(globalThis, name, (): unknown => load(source)[name], /^[a-z]/.test(name));
    }
  }
}

export function installWebGlobals(): void {
  Object.assign(globalThis, { atob, btoa, fetch });
  defineAll(FROM_LAZY_FILES, loadLazy);
  defineAll(FROM_BUILTINS, loadBuiltin);
  const webcrypto = (): Crypto => loadBuiltin<{ webcrypto: Crypto }>("crypto").webcrypto;
  defineLazy(globalThis, "crypto", webcrypto, true);
  defineLazy(globalThis, "Crypto", (): unknown => webcrypto().constructor);
  defineLazy(globalThis, "SubtleCrypto", (): unknown => webcrypto().subtle.constructor);
  defineLazy(globalThis, "CryptoKey", (): unknown => loadLazy("crypto/subtle").CryptoKey);
}
