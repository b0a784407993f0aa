import { defineLazy, loadLazy } from "../core/lazy.ts";
import { intlService, localeList, plainOptions, recipeFor } from "./recipe.ts";

const DATE_FIELDS = ["weekday", "year", "month", "day"];
const TIME_FIELDS = ["dayPeriod", "hour", "minute", "second", "fractionalSecondDigits"];
const NUMERIC_DATE = { year: "numeric", month: "numeric", day: "numeric" };
const NUMERIC_TIME = { hour: "numeric", minute: "numeric", second: "numeric" };
const DEFAULT_COLLATOR = recipeFor("Collator", undefined, undefined);
const { getTime } = Date.prototype;

function defineMethods(target: object, methods: object): void {
  for (const [name, value] of Object.entries(methods)) {
    // The standard counts neither the locales nor the options.
    Object.defineProperty(value, "length", { value: name === "localeCompare" ? 1 : 0 });
    Object.defineProperty(target, name, { value, writable: true, configurable: true });
  }
}

function formatDate(date: Date, locales: unknown, given: unknown, parts: "date" | "time" | "both"): string {
  const time = getTime.call(date);
  if (Number.isNaN(time)) return "Invalid Date";
  const options = plainOptions(given);
  const refused = parts === "date" ? "timeStyle" : "dateStyle";
  if (parts !== "both" && refused in options) throw new TypeError(`Invalid option : ${refused}`);
  const fields = ["dateStyle", "timeStyle"].concat(
    parts === "time" ? [] : DATE_FIELDS,
    parts === "date" ? [] : TIME_FIELDS,
  );
  if (!fields.some((field: string): boolean => field in options)) {
    Object.assign(options, parts !== "time" && NUMERIC_DATE, parts !== "date" && NUMERIC_TIME);
  }
  return intlService.call(recipeFor("DateTimeFormat", locales, options), "format", time) as string;
}

function thisText(value: unknown, method: string): string {
  if (value === null || value === undefined)
    throw new TypeError(`String.prototype.${method} called on null or undefined`);
  return `${value}`;
}

function numberMethods(unbox: () => unknown): object {
  return {
    toLocaleString(this: unknown, locales?: unknown, options?: unknown): unknown {
      return intlService.call(recipeFor("NumberFormat", locales, options), "format", unbox.call(this));
    },
  };
}

const dateMethods = {
  toLocaleString(this: Date, locales?: unknown, options?: unknown): string {
    return formatDate(this, locales, options, "both");
  },
  toLocaleDateString(this: Date, locales?: unknown, options?: unknown): string {
    return formatDate(this, locales, options, "date");
  },
  toLocaleTimeString(this: Date, locales?: unknown, options?: unknown): string {
    return formatDate(this, locales, options, "time");
  },
};

const stringMethods = {
  localeCompare(this: unknown, other: unknown, locales?: unknown, options?: unknown): number {
    const isDefault = locales === undefined && options === undefined;
    const recipe = isDefault ? DEFAULT_COLLATOR : recipeFor("Collator", locales, options);
    return intlService.compare(recipe, thisText(this, "localeCompare"), `${other}`);
  },
  toLocaleUpperCase(this: unknown, locales?: unknown): string {
    return intlService.changeCase(thisText(this, "toLocaleUpperCase"), localeList(locales), true);
  },
  toLocaleLowerCase(this: unknown, locales?: unknown): string {
    return intlService.changeCase(thisText(this, "toLocaleLowerCase"), localeList(locales), false);
  },
};

export function installIntl(global: typeof globalThis): void {
  defineLazy(global, "Intl", (): unknown => loadLazy("intl/intl").intl);
  defineMethods(global.Number.prototype, numberMethods(Number.prototype.valueOf));
  defineMethods(global.BigInt.prototype, numberMethods(BigInt.prototype.valueOf));
  defineMethods(global.Date.prototype, dateMethods);
  defineMethods(global.String.prototype, stringMethods);
}
