import type { ServiceContext } from "./service.ts";
import { billedText } from "./text/arguments.ts";

/** An Intl object, as the JSON of `[constructor name, locales, options]`. The host keeps no handles. */
export type Recipe = string;

export interface IntlService {
  /** Throws what the constructor would. */
  check(recipe: Recipe): void;
  call(recipe: Recipe, method: string, ...args: unknown[]): unknown;
  compare(recipe: Recipe, left: string, right: string): number;
  /** Each segment's start, and whether it is like a word. */
  segment(recipe: Recipe, text: string): { starts: number[]; wordLike: (boolean | undefined)[] };
  supportedLocalesOf(kind: string, locales: string[]): string[];
  canonicalLocales(locales: string[]): string[];
  supportedValuesOf(key: string): string[];
  changeCase(text: string, locales: string[], toUpper: boolean): string;
}

type Instance = Record<string, (...args: unknown[]) => unknown>;
type Constructor = (new (
  locales: unknown,
  options: object,
) => Instance) & {
  supportedLocalesOf(locales: string[]): string[];
};

const FORMATTING = ["format", "formatToParts", "resolvedOptions"];
const RANGES = ["formatRange", "formatRangeToParts"];
const LOCALE_FIELDS = "baseName language script region calendar caseFirst collation hourCycle numberingSystem numeric";
const LOCALE_INFO = "calendars collations hourCycles numberingSystems textInfo timeZones weekInfo";
const MEMBERS = new Map([
  ["DateTimeFormat", [...FORMATTING, ...RANGES]],
  ["NumberFormat", [...FORMATTING, ...RANGES]],
  ["RelativeTimeFormat", FORMATTING],
  ["ListFormat", FORMATTING],
  ["Collator", ["resolvedOptions"]],
  ["Segmenter", ["resolvedOptions"]],
  ["PluralRules", ["select", "selectRange", "resolvedOptions"]],
  ["DisplayNames", ["of", "resolvedOptions"]],
  ["Locale", `toString maximize minimize ${LOCALE_FIELDS} ${LOCALE_INFO}`.split(" ")],
]);

const DEFAULT_LOCALE = "en-US";
const MAX_KEPT = 32;
const MAX_RECIPE_LENGTH = 4096;
const BUILD_FUEL = 20_000;
const CALL_FUEL = 200;

function constructorOf(kind: string): Constructor {
  const found = MEMBERS.has(kind) && Reflect.get(Intl, kind);
  if (!found) throw new TypeError(`Intl.${kind} is not available in this sandbox`);
  return found;
}

/** Newer hosts have `getWeekInfo()` where Node 20 has `weekInfo`. */
function readLocale(locale: Instance, member: string): unknown {
  const found = locale[member] ?? locale[`get${member.charAt(0).toUpperCase()}${member.slice(1)}`];
  const value: unknown = typeof found === "function" ? found.call(locale) : found;
  return value instanceof Intl.Locale ? value.toString() : value;
}

/** Text such as "1e999999999" would otherwise make the host write out every digit. */
function withinDoubleRange(amount: unknown): unknown {
  if (typeof amount === "bigint") return amount;
  const rounded = Number(amount);
  return typeof amount === "string" && rounded !== 0 && Number.isFinite(rounded) ? amount : rounded;
}

/** Node 20 has a narrow space before AM and PM in everything but `format`; browsers vary. */
function withNodeSpaces(method: string, result: unknown): unknown {
  if (method === "format") return (result as string).replaceAll("\u202f", " ");
  if (method === "formatRange") return (result as string).replace(/(?<=\d) (?=[AP]M)/g, "\u202f");
  if (!Array.isArray(result)) return result;
  for (const [index, part] of (result as Intl.DateTimeFormatPart[]).entries()) {
    if (part.value === " " && /^[AP]M$/.test(result[index + 1]?.value)) part.value = "\u202f";
  }
  return result;
}

export default function createIntlService(context: ServiceContext): IntlService {
  const kept = new Map<Recipe, { kind: string; instance: Instance }>();

  function checkedLocales(locales: unknown): string[] {
    if (!Array.isArray(locales)) throw new TypeError("Expected a list of locales");
    context.charge(CALL_FUEL * (locales.length + 1));
    return locales.map((locale: unknown): string => billedText(context, locale));
  }

  function build(recipe: Recipe): { kind: string; instance: Instance } {
    if (billedText(context, recipe).length > MAX_RECIPE_LENGTH) throw new RangeError("The Intl options are too long");
    context.charge(BUILD_FUEL);
    const [kind, given, options] = JSON.parse(recipe);
    const locales = checkedLocales(given);
    // With a supported locale last, the host never falls back on its own.
    const requested = kind === "Locale" ? locales[0] : [...locales, DEFAULT_LOCALE];
    const settings = kind === "DateTimeFormat" ? { timeZone: "UTC", ...options } : { ...options };
    return { kind, instance: new (constructorOf(kind))(requested, settings) };
  }

  function obtain(recipe: Recipe): { kind: string; instance: Instance } {
    let entry = kept.get(recipe);
    if (entry) return entry;
    entry = build(recipe);
    if (kept.size >= MAX_KEPT) kept.delete(kept.keys().next().value as Recipe);
    kept.set(recipe, entry);
    return entry;
  }

  function obtainKind<Kind>(recipe: Recipe, wanted: string): Kind {
    const { kind, instance } = obtain(recipe);
    if (kind !== wanted) throw new TypeError(`Expected an Intl.${wanted}`);
    return instance as Kind;
  }

  return {
    check(recipe: Recipe): void {
      obtain(recipe);
    },

    call(recipe: Recipe, method: string, ...args: unknown[]): unknown {
      const { kind, instance } = obtain(recipe);
      if (!MEMBERS.get(kind)?.includes(method)) throw new TypeError(`Intl.${kind} has no such method`);
      context.charge(CALL_FUEL + 10 * String(args).length);
      if (kind === "Locale") return readLocale(instance, method);
      if (kind === "NumberFormat") return instance[method]?.(...args.map(withinDoubleRange));
      if (kind !== "DateTimeFormat") return instance[method]?.(...args);
      return withNodeSpaces(method, instance[method]?.(args[0] ?? context.now(), args[1]));
    },

    compare: (recipe: Recipe, left: string, right: string): number =>
      Math.sign(
        obtainKind<Intl.Collator>(recipe, "Collator").compare(billedText(context, left), billedText(context, right)),
      ),

    segment(recipe: Recipe, text: string): ReturnType<IntlService["segment"]> {
      const starts: number[] = [];
      const wordLike: (boolean | undefined)[] = [];
      for (const part of obtainKind<Intl.Segmenter>(recipe, "Segmenter").segment(billedText(context, text))) {
        // Some hosts copy the whole text for each segment.
        context.charge(CALL_FUEL + (text.length >> 4));
        starts.push(part.index);
        wordLike.push(part.isWordLike);
      }
      return { starts, wordLike };
    },

    supportedLocalesOf: (kind: string, locales: string[]): string[] =>
      constructorOf(kind).supportedLocalesOf(checkedLocales(locales)),
    canonicalLocales: (locales: string[]): string[] => Intl.getCanonicalLocales(checkedLocales(locales)),

    supportedValuesOf(key: string): string[] {
      context.charge(BUILD_FUEL);
      return Intl.supportedValuesOf(billedText(context, key) as "calendar");
    },

    changeCase(text: string, locales: string[], toUpper: boolean): string {
      const locale = checkedLocales(locales)[0] ?? DEFAULT_LOCALE;
      return billedText(context, text)[toUpper ? "toLocaleUpperCase" : "toLocaleLowerCase"](locale);
    },
  };
}
