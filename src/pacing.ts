// How much a guest has made is the guest's choice, so the page never works through it in one go.

/** Work that yields wherever it can be paused. */
export type Steps<Result> = Generator<undefined, Result, void>;

/**
 * The longest that one piece of work holds the page before the browser may draw and answer. A run's events, its audit
 * log and each watcher take their slices in turn, so the page may wait for several.
 */
export const SLICE_MS = 5;

/** Not a timer, which a browser slows to one a second in a hidden tab. */
export function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    if ("setImmediate" in globalThis) return void setImmediate(resolve);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = (): void => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

/** Returns a function to await between the steps of asynchronous work. It rests once in each slice. */
export function pacer(): () => Promise<void> {
  let restedAt = performance.now();
  return async (): Promise<void> => {
    if (performance.now() - restedAt < SLICE_MS) return;
    await nextTask();
    restedAt = performance.now();
  };
}

/** Runs the steps a slice at a time. The first slice runs before this returns. */
export async function inSlices<Result>(steps: Steps<Result>): Promise<Result> {
  for (;;) {
    const endsAt = performance.now() + SLICE_MS;
    do {
      const step = steps.next();
      if (step.done) return step.value;
    } while (performance.now() < endsAt);
    await nextTask();
  }
}

/** Runs the steps without a pause, for work that is known to be small or whose caller cannot wait. */
export function atOnce<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}
