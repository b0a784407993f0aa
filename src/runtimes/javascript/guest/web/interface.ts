import type { InspectOptions } from "node:util";
import { inspect } from "../inspect/inspect.ts";
import { CUSTOM_INSPECT } from "../inspect/options.ts";

type Class<Instance> = { readonly prototype: Instance };

/** The fields that an instance prints: a list of its properties, or a function that gives them. */
type Shown<Instance> = string[] | ((instance: Instance) => object);

export function printAs<Instance extends object>(Class: Class<Instance>, shown: Shown<Instance>): void {
  function print(this: Instance, depth: number | null, options: InspectOptions): string {
    const { name } = this.constructor;
    if ((depth ?? 0) < 0) return `[${name}]`;
    const pick = (key: string): [string, unknown] => [key, Reflect.get(this, key)];
    return `${name} ${inspect(Array.isArray(shown) ? Object.fromEntries(shown.map(pick)) : shown(this), options)}`;
  }
  Object.defineProperty(Class.prototype, CUSTOM_INSPECT, { value: print, writable: true, configurable: true });
}

/** Gives a class the marks of a web interface: its name as a tag, and members that `for…in` lists. */
export function defineInterface<Instance extends object>(
  Class: Class<Instance> & { name: string },
  shown?: Shown<Instance>,
): void {
  for (const key of Object.getOwnPropertyNames(Class.prototype)) {
    if (key !== "constructor") Object.defineProperty(Class.prototype, key, { enumerable: true });
  }
  Object.defineProperty(Class.prototype, Symbol.toStringTag, { value: Class.name, configurable: true });
  if (shown) printAs(Class, shown);
}

export const toUsv = (value: unknown): string => `${value}`.toWellFormed();
