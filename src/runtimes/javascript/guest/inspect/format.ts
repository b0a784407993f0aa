import type { InspectOptions } from "node:util";
import { natives } from "../core/natives.ts";
import { kindOf } from "../util/types.ts";
import { inspect } from "./inspect.ts";
import { BUILT_IN_CLASSES } from "./names.ts";
import { defaultOptions } from "./options.ts";
import { numberText } from "./primitives.ts";

function hasOwnStringForm(outer: object): boolean {
  const value = kindOf(outer) === "Proxy" ? natives.proxyTarget(outer) : outer;
  for (let owner = value; owner; owner = Object.getPrototypeOf(owner)) {
    const defines = (key: PropertyKey): boolean =>
      Object.hasOwn(owner, key) && typeof Reflect.get(value, key) === "function";
    if (!defines("toString") && !defines(Symbol.toPrimitive)) continue;
    return owner === value || !Object.hasOwn(owner, "constructor") || !BUILT_IN_CLASSES.has(owner.constructor?.name);
  }
  return false;
}

function toJson(value: unknown): string {
  try {
    return `${JSON.stringify(value)}`;
  } catch (error) {
    if (error instanceof TypeError && /circular/i.test(error.message)) return "[Circular]";
    throw error;
  }
}

function substitute(letter: string, value: unknown, options: InspectOptions | undefined): string {
  const separated = options?.numericSeparator ?? defaultOptions.numericSeparator;
  switch (letter) {
    case "s":
      if (typeof value === "number" || typeof value === "bigint") return numberText(value, separated);
      if (typeof value !== "object" || value === null || hasOwnStringForm(value)) return String(value);
      return inspect(value, { ...options, depth: 0, colors: false, compact: 3 });
    case "j":
      return toJson(value);
    case "o":
      return inspect(value, { ...options, showHidden: true, showProxy: true, depth: 4 });
    case "O":
      return inspect(value, options);
    case "c":
      return "";
  }
  if (typeof value === "symbol") return "NaN";
  if (letter === "f") return numberText(Number.parseFloat(value as string), separated);
  if (typeof value === "bigint") return numberText(value, separated);
  // biome-ignore lint/correctness/useParseIntRadix: "%i" reads "0x10" as 16
  return numberText(letter === "d" ? Number(value) : Number.parseInt(value as string), separated);
}

export function formatValues(values: unknown[], options?: InspectOptions): string {
  const first = values[0];
  let text = "";
  let used = 0;
  if (typeof first === "string") {
    if (values.length === 1) return first;
    used = 1;
    text = first.includes("%")
      ? first.replace(/%[sdifjoOc%]/g, (directive: string): string => {
          if (directive === "%%") return "%";
          return used < values.length ? substitute(directive.charAt(1), values[used++], options) : directive;
        })
      : first;
  }
  for (; used < values.length; used++) {
    const value = values[used];
    if (used > 0) text += " ";
    if (typeof value === "string") text += value;
    else if (typeof value === "number" && !options) text += numberText(value, defaultOptions.numericSeparator);
    else text += inspect(value, options);
  }
  return text;
}
