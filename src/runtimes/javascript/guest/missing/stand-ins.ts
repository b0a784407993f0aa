import { notProvided } from "../core/errors.ts";

function standIn(owner: string, name: string): unknown {
  // Not an arrow, so that a class can extend it.
  function refuse(): never {
    throw notProvided(`${owner}.${name}`);
  }
  return Object.defineProperty(refuse, "name", { value: name });
}

/** Functions that can be extended and passed on, but not called. `names` has spaces between them. */
export function standIns(owner: string, names: string): Record<string, unknown> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, standIn(owner, name)]));
}
