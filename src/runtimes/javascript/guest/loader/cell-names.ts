import type { CellSource } from "../../cell-source.ts";

// Cells' variables are properties of the global object. A constant is guarded only once some cell could assign to it,
// since reading through an accessor is slow.

const constants = new Set<string>();
const everAssigned = new Set<string>();
const guarded = new Set<string>();

const currentValue = (name: string): unknown => Reflect.get(globalThis, name);

function definePlain(name: string): void {
  const value = currentValue(name);
  Reflect.defineProperty(globalThis, name, { value, writable: true, enumerable: true, configurable: true });
}

function guard(name: string, isDeclaredNow: boolean): void {
  let [value, isOpen] = [currentValue(name), isDeclaredNow];
  const set = (next: unknown): void => {
    if (!isOpen) throw new TypeError("Assignment to constant variable.");
    [value, isOpen] = [next, false];
  };
  if (Reflect.defineProperty(globalThis, name, { get: () => value, set, configurable: true })) guarded.add(name);
}

/** Readies the global object for a cell's declarations. */
export function declare({ names, constants: newConstants, assigned, isStrict }: CellSource): void {
  for (const name of names) {
    const before = Object.getOwnPropertyDescriptor(globalThis, name);
    if (guarded.delete(name) || (before ? !(before.writable || before.set) : isStrict)) definePlain(name);
    constants.delete(name);
  }
  for (const name of assigned) {
    everAssigned.add(name);
    if (constants.has(name) && !guarded.has(name)) guard(name, false);
  }
  for (const name of newConstants) {
    constants.add(name);
    if (everAssigned.has(name)) guard(name, true);
  }
}
