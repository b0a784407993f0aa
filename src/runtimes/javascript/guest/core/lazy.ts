import { natives } from "./natives.ts";

/** Loads `modules/<name>.ts` on first use. A static `import "node:<name>"` loads it with the importer. */
export function loadBuiltin<Module>(name: string): Module {
  return natives.load(`node:${name}`) as Module;
}

/** Loads the named exports of `lazy/<name>.ts` on first use. */
export function loadLazy<Module>(name: string): Module {
  return natives.load(`lazy/${name}`) as Module;
}

/** Defines a property that is computed when first read, and is an ordinary writable one from then on. */
export function defineLazy(target: object, name: PropertyKey, compute: () => unknown, enumerable = false): void {
  const settle = (value: unknown, owner = target): void => {
    Object.defineProperty(owner, name, { value, enumerable, writable: true, configurable: true });
  };
  Object.defineProperty(target, name, {
    enumerable,
    configurable: true,
    get(this: unknown): unknown {
      const value = compute();
      // The library's own globals share this getter, and must not undo what the program has put in its place.
      settle(value, this === natives.globals ? natives.globals : target);
      return value;
    },
    set: settle,
  });
}
