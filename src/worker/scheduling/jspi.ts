/** JSPI, which TypeScript's own declarations lack. Both are undefined on a host without it. */
export const { Suspending, promising } = WebAssembly as unknown as {
  Suspending: new (call: (...args: never[]) => unknown) => WebAssembly.ImportValue;
  promising<Args extends unknown[], Result>(call: (...args: Args) => Result): (...args: Args) => Promise<Result>;
};
