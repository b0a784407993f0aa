import { natives } from "../core/natives.ts";
import { isIndex } from "./keys.ts";
import { joinOutline } from "./layout.ts";
import { type Printer, plural } from "./options.ts";
import { escapeText, quote } from "./primitives.ts";
import { displayWidth } from "./width.ts";

const moreItems = (count: number): string => `... ${plural(count, "more item")}`;

function printAccessor(printer: Printer, owner: object, { get, set }: PropertyDescriptor, level: number): string {
  if (!get) return printer.stylize("[Setter]", "special");
  const label = set ? "Getter/Setter" : "Getter";
  const { getters } = printer.options;
  const special = (text: string): string => printer.stylize(text, "special");
  if (getters !== true && getters !== (set ? "set" : "get")) return special(`[${label}]`);
  try {
    const value: unknown = get.call(owner);
    const text = printer.print(value, level, 2);
    if (typeof value === "object" && value !== null) return `${special(`[${label}]`)} ${text}`;
    return `${special(`[${label}:`)} ${text}${special("]")}`;
  } catch (error) {
    return `${special(`[${label}:`)} <Inspection threw (${(error as Error).message})>${special("]")}`;
  }
}

function printKey(printer: Printer, key: PropertyKey, isEnumerable: boolean | undefined): string {
  if (typeof key !== "string") return `[${printer.stylize(escapeText(key.toString()), "symbol")}]`;
  if (key === "__proto__") return "['__proto__']";
  if (!isEnumerable) return `[${escapeText(key)}]`;
  return /^[a-zA-Z_]\w*$/.test(key) ? printer.stylize(key, "name") : printer.stylize(quote(key), "string");
}

export function printProperty(
  printer: Printer,
  owner: object,
  key: PropertyKey,
  level: number,
  inList: boolean,
  slot = Object.getOwnPropertyDescriptor(owner, key) ?? { value: Reflect.get(owner, key), enumerable: true },
): string {
  const name = printKey(printer, key, slot.enumerable);
  if (slot.get || slot.set) return `${name}: ${printAccessor(printer, owner, slot, level)}`;
  if (inList || printer.options.compact !== true) return `${name}: ${printer.print(slot.value, level, 2)}`;
  const text = printer.print(slot.value, level, 3);
  const isTooWide = displayWidth(text) > printer.options.breakLength;
  return `${name}:${isTooWide ? `\n${" ".repeat(printer.indent + 3)}` : " "}${text}`;
}

export function arrayEntries(printer: Printer, array: ArrayLike<unknown>, level: number): string[] {
  const entries: string[] = [];
  let present: number[] | undefined;
  let cursor = 0;
  let index = 0;
  while (index < array.length && entries.length < printer.options.maxArrayLength) {
    const slot = Object.getOwnPropertyDescriptor(array, index);
    if (slot) {
      entries.push(
        slot.get || slot.set ? printAccessor(printer, array, slot, level) : printer.print(slot.value, level, 2),
      );
      index++;
      continue;
    }
    present ??= Object.keys(array).filter(isIndex).map(Number);
    while ((present[cursor] ?? Infinity) <= index) cursor++;
    const next = present[cursor] ?? array.length;
    entries.push(printer.stylize(`<${plural(next - index, "empty item")}>`, "undefined"));
    index = next;
  }
  if (index < array.length) entries.push(moreItems(array.length - index));
  return entries;
}

export function limitedEntries<Item>(
  printer: Printer,
  items: Iterable<Item>,
  count: number,
  printItem: (item: Item) => string,
): string[] {
  const entries: string[] = [];
  for (const item of items) {
    if (entries.length >= printer.options.maxArrayLength) break;
    entries.push(printItem(item));
  }
  if (entries.length < count) entries.push(moreItems(count - entries.length));
  return entries;
}

export function printPair(printer: Printer, pair: unknown[], level: number): string {
  printer.indent += 2;
  const entries = [printer.print(pair[0], level), printer.print(pair[1], level)];
  const text = joinOutline(printer, { base: "", open: "[", close: "]", entries }, Number(printer.options.compact) >= 1);
  printer.indent -= 2;
  return text;
}

export function bufferContents(printer: Printer, buffer: ArrayBuffer): string {
  let bytes: Uint8Array;
  try {
    bytes = new Uint8Array(buffer);
  } catch {
    return printer.stylize("(detached)", "special");
  }
  const shown = bytes.subarray(0, Math.max(printer.options.maxArrayLength, 0));
  const hex = Array.from(shown, (byte: number): string => byte.toString(16).padStart(2, "0")).join(" ");
  const rest = bytes.length > shown.length ? ` ... ${plural(bytes.length - shown.length, "more byte")}` : "";
  return `${printer.stylize("[Uint8Contents]", "special")}: <${hex}${rest}>`;
}

export function promiseContents(printer: Printer, promise: Promise<unknown>, level: number): string {
  const state = natives.promiseState(promise);
  if (state === "pending") return printer.stylize("<pending>", "special");
  const result = printer.print(natives.promiseResult(promise), level, 2);
  return state === "rejected" ? `${printer.stylize("<rejected>", "special")} ${result}` : result;
}
