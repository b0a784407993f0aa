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
  for (const key in Object(options)) {
    const value: unknown = (options as Record<string, unknown>)[key];
    if (value === undefined) continue;
    plain[key] = value === null || typeof value === "boolean" || Number.isFinite(value) ? value : String(value);
  }
  return plain;
}

export function recipeFor(kind: string, locales: unknown, options: unknown): Recipe {
  if (locales === undefined && options === undefined) return `["${kind}",[]]`;
  const plain = plainOptions(options);
  if (kind === "DateTimeFormat") plain.timeZone ??= "UTC";
  return JSON.stringify([kind, localeList(locales), plain]);
}
