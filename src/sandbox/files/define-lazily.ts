/** Defined, not assigned, since a file may be named __proto__. */
export function defineLazily(target: object, name: string, compute: () => unknown): void {
  let value: unknown;
  Object.defineProperty(target, name, {
    enumerable: true,
    configurable: true,
    get(): unknown {
      value ??= compute();
      return value;
    },
    set(replacement: unknown): void {
      value = replacement;
    },
  });
}
