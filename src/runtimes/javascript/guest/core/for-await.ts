type AnyIterator = Iterator<unknown> | AsyncIterator<unknown>;

/** One pass through a `for await` loop, as ../../for-await.ts rewrites it. The engine gets no `return` to call. */
export class ForAwait {
  /** True while the loop's body runs, so that leaving it then must close the iterator. */
  isOpen = false;
  hasFailed = false;
  #iterator: AnyIterator | undefined;

  over(iterable: Record<symbol, (() => AnyIterator) | undefined> | null | undefined): object {
    const key = iterable?.[Symbol.asyncIterator] ? Symbol.asyncIterator : Symbol.iterator;
    const open = iterable?.[key];
    if (typeof open !== "function")
      throw new TypeError(`${iterable === null ? null : typeof iterable} is not async iterable`);
    const iterator = open.call(iterable);
    this.#iterator = iterator;
    const next = (): unknown => {
      this.isOpen = false;
      return iterator.next();
    };
    return { [key]: (): object => ({ next }) };
  }

  /** An error that is already leaving the loop wins over one from closing. */
  close(): unknown {
    const close = (): unknown => this.#iterator?.return?.();
    return this.hasFailed ? new Promise((resolve) => resolve(close())).catch(() => {}) : close();
  }
}

export function installForAwait(global: object): void {
  Object.defineProperty(global, "__ForAwait", { value: ForAwait });
}
