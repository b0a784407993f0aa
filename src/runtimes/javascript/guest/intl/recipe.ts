import type { IntlService, Recipe } from "../../services/intl.ts";
import { service } from "../core/host.ts";

export const intlService = service<IntlService>("intl");

export function localeList(locales: unknown): string[] {
  if (locales === undefined) return [];
  if (locales === null) throw new TypeError("Cannot convert undefined or null to object");
  if (typeof locales === "string" || Reflect.get(Object(locales), Symbol.toStringTag) === "Intl.Locale") {
    return [String(locales)];
  }
  return Array.from(locales as ArrayLike<unknown>, (locale: unknown): string => {
    if (typeof locale === "string" || (typeof locale === "object" && locale !== null)) return String(locale);
    throw new TypeError("Language ID should be string or object.");
  });
}

/** The options as JSON can carry them, inherited ones included. */
export function plainOptions(options: unknown): Record<string, unknown> {
  if (options === null) throw new TypeError("Cannot convert undefined or null to object");
  const plain: Record<string, unknown> = {};
  const given: Record<string, unknown> = Object(options);
  // This also lists what a program has added to Object.prototype, which reads as undefined here.
  for (const key in given) {
    const value = given[key];
    if (value === undefined) continue;
    plain[key] = value === null || typeof value === "boolean" || Number.isFinite(value) ? value : String(value);
  }
  return plain;
}

let last = { kind: "", locales: undefined as unknown, options: {} as Record<string, unknown>, size: 0, recipe: "" };

/** A comparator passes equal options at every call, and checking that is cheaper than writing them out again. */
function repeatsLast(kind: string, locales: unknown, options: unknown): boolean {
  if (kind !== last.kind || locales !== last.locales || options === null) return false;
  let size = 0;
  for (const key in options as object) {
    const value = (options as Record<string, unknown>)[key];
    if (value === undefined || value !== last.options[key]) return false;
    size++;
  }
  return size === last.size;
}

export function recipeFor(kind: string, locales: unknown, given: unknown): Recipe {
  if (repeatsLast(kind, locales, given)) return last.recipe;
  const options = plainOptions(given);
  const list = localeList(locales);
  const recipe = JSON.stringify([kind, list, options]);
  // A list of locales may be changed before it is passed again, so it never counts as a repeat.
  last = {
    kind,
    locales: typeof locales === "object" ? list : locales,
    options,
    size: Object.keys(options).length,
    recipe,
  };
  return recipe;
}
