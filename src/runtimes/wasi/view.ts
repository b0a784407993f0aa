/** An object that is `target` in all but `changes`. Its other methods still run on `target` itself. */
export function viewOf<Target extends object>(target: Target, changes: Partial<Target>): Target {
  return new Proxy(target, {
    get(_, key): unknown {
      if (Object.hasOwn(changes, key)) return changes[key as keyof Target];
      const value = target[key as keyof Target];
      return typeof value === "function" ? value.bind(target) : value;
    },
  });
}
