import type { InspectOptions } from "node:util";
import { nodeError } from "../core/errors.ts";
import type { AnyFunction } from "../core/validate.ts";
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
  Object.defineProperty(print, "name", { value: `[${CUSTOM_INSPECT.description}]` });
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

const invalidThis = (name: string): Error =>
  nodeError(TypeError, "ERR_INVALID_THIS", `Value of "this" must be of type ${name}`);

/** Has each method and getter refuse any other object as Node does, where the engine would only miss a private field. */
export function guardMembers(Class: { prototype: object; name: string }): void {
  const { prototype, name } = Class;
  const guards = new Map<unknown, unknown>();
  const guard = (member: AnyFunction): unknown => {
    const { guarded } = {
      guarded(this: unknown, ...args: unknown[]): unknown {
        if (!Object.prototype.isPrototypeOf.call(prototype, this as object)) throw invalidThis(name);
        return Reflect.apply(member, this, args);
      },
    };
    if (!guards.has(member))
      guards.set(
        member,
        Object.defineProperties(guarded, { name: { value: member.name }, length: { value: member.length } }),
      );
    return guards.get(member);
  };
  for (const key of Reflect.ownKeys(prototype).filter((each) => each !== "constructor")) {
    const { value, get } = Object.getOwnPropertyDescriptor(prototype, key) as PropertyDescriptor;
    if (get) Object.defineProperty(prototype, key, { get: guard(get) as never });
    else if (typeof value === "function") Object.defineProperty(prototype, key, { value: guard(value) });
  }
}

export const toUsv = (value: unknown): string => `${value}`.toWellFormed();
