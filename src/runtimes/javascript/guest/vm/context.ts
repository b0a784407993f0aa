import { alignBuiltIns } from "../core/language.ts";
import { natives } from "../core/natives.ts";
import { installIntl } from "../intl/install.ts";
import { evaluate } from "../loader/compile.ts";
import { installTraces } from "../trace/stack.ts";

type Scope = Record<PropertyKey, unknown>;
type Global = typeof globalThis;

/** A new realm, with the built-ins that V8 would give it. */
export function createRealm(): { id: number; global: Global } {
  const id = natives.call("code.createContext") as number;
  const global = evaluate("globalThis", "sandglass:vm", { context: id }) as Global;
  // A new context in V8 has a console that prints nothing.
  const silent = Object.fromEntries(Object.keys(console).map((name) => [name, (): void => {}]));
  Object.defineProperty(global, "console", { value: silent, writable: true, configurable: true });
  alignBuiltIns(global);
  installTraces(global);
  installIntl(global);
  return { id, global };
}

/**
 * Makes the realm's global a live view of `scope`. What the scope lacks is found in `own`, which holds the built-ins,
 * the variables that are declared but not set, and a copy of whatever a Proxy may report only if its target agrees.
 */
export function forwardGlobal(first: Global, scope: Scope): void {
  const own: Scope = Object.create(Object.getPrototypeOf(first), Object.getOwnPropertyDescriptors(first));
  // The built-ins are not enumerable.
  const isDeclared = (name: PropertyKey): boolean => Object.prototype.propertyIsEnumerable.call(own, name);
  const global: object = new Proxy(own, {
    get(_own, name): unknown {
      const value = scope[name];
      if (value === undefined) return name in scope ? value : Reflect.get(own, name, global);
      return value === scope ? global : value;
    },
    set(_own, name, value, receiver): boolean {
      if (receiver !== global) return Reflect.set(name in scope ? scope : own, name, value, receiver);
      if (Object.getOwnPropertyDescriptor(own, name)?.writable === false) return false;
      return Reflect.set(scope, name, value);
    },
    has: (_own, name): boolean => name in scope || name in own,
    getOwnPropertyDescriptor(_own, name): PropertyDescriptor | undefined {
      const descriptor = Object.getOwnPropertyDescriptor(scope, name);
      if (descriptor?.configurable === false) Reflect.defineProperty(own, name, descriptor);
      return descriptor ?? Object.getOwnPropertyDescriptor(own, name);
    },
    defineProperty(_own, name, descriptor): boolean {
      const builtIn = Object.hasOwn(scope, name) ? undefined : Object.getOwnPropertyDescriptor(own, name);
      if (builtIn && !(Reflect.defineProperty(own, name, descriptor) && Reflect.defineProperty(scope, name, builtIn)))
        return false;
      if (!Reflect.defineProperty(scope, name, descriptor)) return false;
      const defined = Object.getOwnPropertyDescriptor(scope, name);
      return defined?.configurable !== false || Reflect.defineProperty(own, name, defined);
    },
    deleteProperty: (_own, name): boolean =>
      !isDeclared(name) && Reflect.deleteProperty(scope, name) && Reflect.deleteProperty(own, name),
    ownKeys: (): (string | symbol)[] => [...new Set([...Reflect.ownKeys(scope), ...Reflect.ownKeys(own)])],
    preventExtensions: (): boolean => false,
  });
  own.globalThis = global;
  natives.call("interceptGlobal", [first.Object, global]);
}
