import { type Language, type OutputChunk, preload, type Run, type RunResult, type Runtime } from "sandglass";
import { pacer } from "../../pacing.ts";

const loaded = new Set<Language | Runtime>();

/** Resolves once the runtime is ready, or as soon as the signal aborts. */
export async function loadRuntime(
  language: Language | Runtime,
  signal: AbortSignal,
  onProgress: (loadedBytes: number, totalBytes: number) => void,
): Promise<void> {
  if (loaded.has(language) || signal.aborted) return;
  let isWaiting = true;
  const loading = preload([language], (done, total) => isWaiting && onProgress(done, total));
  const aborted = new Promise((resolve) => signal.addEventListener("abort", resolve));
  try {
    await Promise.race([loading.then(() => loaded.add(language)), aborted]);
  } finally {
    isWaiting = false;
  }
}

/** Hands on all of a run's output, and lets the page draw and take keys however much of it there is. */
export async function follow(run: Run, onOutput: (chunk: OutputChunk) => void): Promise<RunResult> {
  const pause = pacer();
  for await (const chunk of run) {
    onOutput(chunk);
    await pause();
  }
  return run;
}

/** Live input that asks each time that the program wants more. A whole line comes with its newline, and null ends it. */
export function typedLines(ask: (isSecret: boolean) => Promise<string | null>): AsyncIterable<string> {
  // Not a generator, which would never see the argument of its first `next`.
  const next = async (request?: { isSecret: boolean }): Promise<IteratorResult<string>> => {
    const line = await ask(request?.isSecret === true);
    return line === null ? { done: true, value: undefined } : { value: line };
  };
  return { [Symbol.asyncIterator]: () => ({ next }) };
}
