import { queueIo } from "../core/event-loop.ts";
import type { AnyFunction } from "../core/validate.ts";
import { throwIfAborted, toOptions } from "./arguments.ts";
import { readFile, writeFile } from "./callbacks.ts";
import { closeSync, openSync, writeFileSync } from "./contents.ts";

export const nextTurn = (): Promise<void> => new Promise(queueIo);

/** Does the work now, and settles in the event loop's next turn. */
export async function later<Result>(work: () => Result): Promise<Result> {
  try {
    return work();
  } finally {
    await nextTurn();
  }
}

/** Calls a function that takes a callback, and resolves with its results. */
export function resultsOf(call: AnyFunction, ...args: unknown[]): Promise<unknown[]> {
  return new Promise((resolve, reject): void => {
    call(...args, (error: unknown, ...results: unknown[]): void => (error ? reject(error) : resolve(results)));
  });
}

export async function readWhole(file: unknown, options: unknown): Promise<unknown> {
  return (await resultsOf(readFile, file, options))[0];
}

function isChunks(data: unknown): data is AsyncIterable<unknown> {
  if (typeof data !== "object" || data === null || ArrayBuffer.isView(data)) return false;
  return Symbol.iterator in data || Symbol.asyncIterator in data;
}

/** Unlike the other styles, this one also takes an iterable or a stream. */
export async function writeWhole(file: unknown, data: unknown, given: unknown, defaultFlag: string): Promise<void> {
  const { encoding, mode, flag, flush, signal } = toOptions(given);
  throwIfAborted(signal);
  if (!isChunks(data)) {
    const options = { encoding, mode, flag: flag || defaultFlag, flush, signal };
    await (signal ? resultsOf(writeFile, file, data, options) : later((): void => writeFileSync(file, data, options)));
    return;
  }
  const fd = typeof file === "number" ? file : openSync(file, flag || defaultFlag, mode);
  try {
    if (signal) await nextTurn();
    throwIfAborted(signal);
    for await (const chunk of data) {
      throwIfAborted(signal);
      writeFileSync(fd, chunk, encoding);
    }
  } finally {
    if (fd !== file) closeSync(fd);
  }
  await nextTurn();
}
