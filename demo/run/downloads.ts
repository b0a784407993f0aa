// The library shares each download among all who want it, and gives up a silent one only after half a minute. A visitor
// who presses Stop wants a new try now. The library forgets a download that fails, so Stop makes them fail.

const plainFetch = globalThis.fetch.bind(globalThis);
let stopper = new AbortController();
/** The addresses that were asked for since the last Stop, and before it. */
let recent = new Set<string>();
const abandoned = new Set<string>();

/** From now on, Stop can end a plain download. A guest's own requests have more options. */
export function watchDownloads(): void {
  globalThis.fetch = (input, init): Promise<Response> => {
    const { signal: own, ...others } = init ?? {};
    if (input instanceof Request || Object.keys(others).length > 0) return plainFetch(input, init);
    const either = new AbortController();
    for (const signal of [stopper.signal, own]) signal?.addEventListener("abort", () => either.abort(signal.reason));
    const address = String(input);
    recent.add(address);
    // The browser's cache would join a new request to the stalled one, which a service worker may still hold open.
    return plainFetch(input, { signal: either.signal, cache: abandoned.has(address) ? "reload" : "default" });
  };
}

export function abandonDownloads(): void {
  stopper.abort(new Error("it was stopped"));
  stopper = new AbortController();
  for (const address of recent) abandoned.add(address);
  recent = new Set();
}
