import type { Recipe } from "../../services/intl.ts";
import { intlService, localeList, recipeFor } from "./recipe.ts";

type Method = (recipe: Recipe, ...args: unknown[]) => unknown;
type Converter = (value: unknown) => unknown;

const recipes = new WeakMap<object, Recipe>();

function defineHidden(target: object, members: object): void {
  for (const key of Reflect.ownKeys(members)) {
    Object.defineProperty(target, key, { ...Object.getOwnPropertyDescriptor(members, key), enumerable: false });
  }
}

function recipeOf(instance: object, kind: string, member: string): Recipe {
  const recipe = recipes.get(instance);
  if (recipe?.startsWith(`["${kind}"`)) return recipe;
  throw new TypeError(`Method Intl.${kind}.prototype.${member} called on incompatible receiver ${String(instance)}`);
}

/** Methods that the host runs, once each argument has been made into plain data. */
function hosted(names: string[], ...converters: Converter[]): Record<string, Method> {
  const methods: Record<string, Method> = {};
  for (const name of names) {
    methods[name] = (recipe: Recipe, ...args: unknown[]): unknown =>
      intlService.call(recipe, name, ...converters.map((convert: Converter, i: number): unknown => convert(args[i])));
  }
  return methods;
}

/** `bound` names the method that may be passed around without its object. Those classes need no `new`. */
function defineClass(kind: string, methods: Record<string, Method>, bound?: string): object {
  function IntlClass(locales?: unknown, options?: unknown): object {
    if (!new.target && !bound) throw new TypeError(`Constructor Intl.${kind} requires 'new'`);
    const recipe = recipeFor(kind, locales, options);
    intlService.check(recipe);
    const instance = Object.create((new.target ?? IntlClass).prototype);
    recipes.set(instance, recipe);
    return instance;
  }
  Object.defineProperty(IntlClass, "name", { value: kind });
  defineHidden(IntlClass, {
    supportedLocalesOf: (locales: unknown): string[] => intlService.supportedLocalesOf(kind, localeList(locales)),
  });
  defineHidden(IntlClass.prototype, { [Symbol.toStringTag]: `Intl.${kind}` });
  for (const [name, method] of Object.entries({ ...hosted(["resolvedOptions"]), ...methods })) {
    const asGetter = {
      get [name](): unknown {
        return method.bind(undefined, recipeOf(this, kind, name));
      },
    };
    const asMethod = {
      [name](this: object, ...args: unknown[]): unknown {
        return method(recipeOf(this, kind, name), ...args);
      },
    };
    defineHidden(IntlClass.prototype, name === bound ? asGetter : asMethod);
  }
  return IntlClass;
}

const toTime = (value: unknown): number => (value === undefined ? Date.now() : Number(value));
const toAmount = (value: unknown): unknown =>
  typeof value === "bigint" || typeof value === "string" ? value : Number(value);
const toText = (value: unknown): string => `${value}`;

function required(convert: Converter): Converter {
  return (value: unknown): unknown => {
    if (value === undefined) throw new TypeError("Invalid range: both ends are needed");
    return convert(value);
  };
}

function toTexts(list: unknown = []): string[] {
  return Array.from(list as Iterable<unknown>, (item: unknown): string => {
    if (typeof item !== "string") throw new TypeError(`Iterable yielded ${String(item)} which is not a string`);
    return item;
  });
}

function segment(recipe: Recipe, text: unknown): object {
  const input = `${text}`;
  const { starts, wordLike } = intlService.segment(recipe, input);
  const at = (i: number): object => ({
    segment: input.slice(starts[i], starts[i + 1]),
    index: starts[i],
    input,
    ...(typeof wordLike[i] === "boolean" && { isWordLike: wordLike[i] }),
  });
  return Object.create({
    containing(position: unknown): object | undefined {
      const index = Math.trunc(Number(position)) || 0;
      if (index < 0 || index >= input.length) return undefined;
      return at(starts.findLastIndex((start: number): boolean => start <= index));
    },
    *[Symbol.iterator](): Generator<object> {
      for (let i = 0; i < starts.length; i++) yield at(i);
    },
  });
}

const askLocale = (locale: object, member: string): unknown =>
  intlService.call(recipeOf(locale, "Locale", member), member);

class Locale {
  constructor(tag: unknown, options?: unknown) {
    if (typeof tag !== "string" && (typeof tag !== "object" || tag === null)) {
      throw new TypeError("First argument to Intl.Locale constructor can't be empty or missing");
    }
    const recipe = recipeFor("Locale", String(tag), options);
    intlService.check(recipe);
    recipes.set(this, recipe);
  }

  toString(): string {
    return askLocale(this, "toString") as string;
  }

  maximize(): Locale {
    return new Locale(askLocale(this, "maximize"));
  }

  minimize(): Locale {
    return new Locale(askLocale(this, "minimize"));
  }
}

defineHidden(Locale.prototype, { [Symbol.toStringTag]: "Intl.Locale" });
const LOCALE_FIELDS =
  "baseName language script region calendar caseFirst collation hourCycle numberingSystem numeric " +
  "calendars collations hourCycles numberingSystems textInfo timeZones weekInfo";
for (const field of LOCALE_FIELDS.split(" ")) {
  defineHidden(Locale.prototype, {
    get [field](): unknown {
      return askLocale(this, field);
    },
  });
}

const FORMATS = ["format", "formatToParts"];

function formatter(kind: string, convert: Converter): object {
  const ranges = hosted(["formatRange", "formatRangeToParts"], required(convert), required(convert));
  return defineClass(kind, { ...hosted(FORMATS, convert), ...ranges }, "format");
}

const compare = (recipe: Recipe, left: unknown, right: unknown): number =>
  intlService.compare(recipe, `${left}`, `${right}`);

export const intl = {};
defineHidden(intl, {
  getCanonicalLocales: (locales: unknown): string[] => intlService.canonicalLocales(localeList(locales)),
  supportedValuesOf: (key: unknown): string[] => intlService.supportedValuesOf(`${key}`),
  DateTimeFormat: formatter("DateTimeFormat", toTime),
  NumberFormat: formatter("NumberFormat", toAmount),
  Collator: defineClass("Collator", { compare }, "compare"),
  PluralRules: defineClass("PluralRules", hosted(["select", "selectRange"], Number, Number)),
  RelativeTimeFormat: defineClass("RelativeTimeFormat", hosted(FORMATS, Number, toText)),
  ListFormat: defineClass("ListFormat", hosted(FORMATS, toTexts)),
  Locale,
  DisplayNames: defineClass("DisplayNames", hosted(["of"], toText)),
  Segmenter: defineClass("Segmenter", { segment }),
  [Symbol.toStringTag]: "Intl",
});
