/** What each `AsyncLocalStorage` holds at one point of the program. It never changes once it is current. */
export type AsyncContext = ReadonlyMap<object, unknown> | undefined;

/** The engine reads and writes this one property around promise jobs: see engine/patches/async-context.wat. */
export const asyncContext: { current: AsyncContext } = { current: undefined };

/** For the event loop, which starts each callback with no context: has this one start in the present context. */
export function inThisContext(callback: () => void): () => void {
  const { current } = asyncContext;
  if (!current) return callback;
  return (): void => {
    asyncContext.current = current;
    callback();
  };
}
