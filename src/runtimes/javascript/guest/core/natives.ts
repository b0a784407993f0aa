/** The functions that the host hands to the guest library. User code cannot name them. */
export interface Natives {
  /** Calls `service.method` on the host. */
  call(name: string, ...args: unknown[]): unknown;
  /** Evaluates a file of the guest library, once, and returns its exports. */
  load(name: string): unknown;
  /** The names that `load` takes. */
  readonly files: readonly string[];
  /** The globals as they were at boot. The build points the library's every use of a global here. */
  readonly globals: object;
  /** The engine's own class for an object, such as "Map", "Promise", "Proxy" or "Arguments". It cannot be forged. */
  classOf(value: object): string;
  promiseState(promise: Promise<unknown>): "pending" | "fulfilled" | "rejected";
  promiseResult(promise: Promise<unknown>): unknown;
  proxyTarget(proxy: object): object;
  proxyHandler(proxy: object): object;
  /** What a Map's or Set's iterator has yet to give. It does not move the iterator. */
  previewEntries(iterator: object): { entries: unknown[]; isKeyValue: boolean };
}

declare const __natives: Natives;
export const natives: Natives = __natives;
