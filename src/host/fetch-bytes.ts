/** Loading is off a run's clock and is shared by later runs, so a dead connection must end by itself. */
const MAX_SILENCE_SECONDS = 30;
/**
 * Someone who stops a stalled run and starts it again wants a new try, and not a share in the old one. So a silence
 * this long is ended early if a run starts during it. It doubles with each try, so that a slow server gets to answer.
 */
const FIRST_PATIENCE_SECONDS = 2;
const TRY_AGAIN = new Error("it is tried anew");

/** Each subpath is a bundle with its own copy of this file, so they share the count through this key. */
const STARTS: unique symbol = /* @__PURE__ */ Symbol.for("sandglass.starts");
const shared = globalThis as { [STARTS]?: number };

/** To be called when a run or a `preload` starts. */
export function retryStalledDownloads(): void {
  shared[STARTS] = (shared[STARTS] ?? 0) + 1;
}

type OnBytes = (count: number, totalBytes?: number) => void;

/** `onReceived` is told how much this try has had in all. */
async function fetchOnce(url: URL, earlierTries: number, onReceived: OnBytes): Promise<Uint8Array<ArrayBuffer>> {
  const controller = new AbortController();
  let received = 0;
  let silentSeconds = 0;
  let startsBeforeSilence = shared[STARTS];
  const timer = setInterval(() => {
    silentSeconds++;
    const isWantedAnew = shared[STARTS] !== startsBeforeSilence;
    if (silentSeconds >= MAX_SILENCE_SECONDS) controller.abort(new Error(`nothing came for ${silentSeconds} seconds`));
    else if (isWantedAnew && silentSeconds >= FIRST_PATIENCE_SECONDS * 2 ** earlierTries) controller.abort(TRY_AGAIN);
  }, 1000);
  try {
    // A browser's cache would join a new request to the stalled one, which a service worker may still hold open.
    const response = await fetch(url, { signal: controller.signal, cache: earlierTries > 0 ? "reload" : "default" });
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk: Uint8Array, output: TransformStreamDefaultController<Uint8Array>): void {
        silentSeconds = 0;
        startsBeforeSilence = shared[STARTS];
        received += chunk.length;
        onReceived(received, Number(response.headers.get("content-length")) || undefined);
        output.enqueue(chunk);
      },
    });
    return new Uint8Array(await new Response(response.body.pipeThrough(counter)).arrayBuffer());
  } catch (error) {
    // Some browsers put their own words in place of the reason.
    throw controller.signal.reason ?? error;
  } finally {
    clearInterval(timer);
  }
}

/** `onBytes` hears of each byte once, however many tries bring it. */
export async function fetchBytes(url: URL, onBytes: OnBytes): Promise<Uint8Array<ArrayBuffer>> {
  let reported = 0;
  const report: OnBytes = (received, totalBytes) => {
    if (received > reported) onBytes(received - reported, totalBytes);
    reported = Math.max(reported, received);
  };
  for (let earlierTries = 0; ; earlierTries++) {
    try {
      return await fetchOnce(url, earlierTries, report);
    } catch (error) {
      if (error !== TRY_AGAIN) throw error;
    }
  }
}
