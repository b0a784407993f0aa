import type { LazyFiles } from "./lazy-files.ts";
import { natives } from "./natives.ts";

/** Loads `modules/<name>.ts` on first use. A static `import "node:<name>"` loads it with the importer. */
export function loadBuiltin<Module>(name: string): Module {
  return natives.load(`node:${name}`) as Module;
}

/** Loads a file's named exports on first use. */
export function loadLazy<Name extends keyof LazyFiles>(name: Name): LazyFiles[Name] {
  return natives.load(name) as LazyFiles[Name];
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

/** Gives a module some of a lazy file's exports as its own. */
export function defineLazyExports<Name extends keyof LazyFiles>(
  target: object,
  file: Name,
  names: readonly (keyof LazyFiles[Name])[],
): void {
  for (const name of names) defineLazy(target, name, (): unknown => loadLazy(file)[name], true);
}
