// The library shares each download among all who want it, and has no way to give one up, so after a stall every later
// run would wait for the same dead connection. It does forget a download that fails. Stop therefore makes them fail.

const plainFetch = globalThis.fetch.bind(globalThis);
let stopper = new AbortController();
/** The addresses that were asked for since the last Stop, and before it. */
let recent = new Set<string>();
const abandoned = new Set<string>();

/** From now on, Stop can end a request that has no signal of its own. */
export function watchDownloads(): void {
  globalThis.fetch = (input, init): Promise<Response> => {
    if (init || input instanceof Request) return plainFetch(input, init);
    const address = String(input);
    recent.add(address);
    // The browser's cache would join a new request to the stalled one, which a service worker may still hold open.
    return plainFetch(input, { signal: stopper.signal, cache: abandoned.has(address) ? "reload" : "default" });
  };
}

export function abandonDownloads(): void {
  stopper.abort(new Error("it was stopped"));
  stopper = new AbortController();
  for (const address of recent) abandoned.add(address);
  recent = new Set();
}
