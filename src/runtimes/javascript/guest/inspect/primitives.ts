import { type Printer, plural } from "./options.ts";

const NEEDS_CARE = /[\p{Cc}\p{Cs}'\\]/gu;
const SHORT_ESCAPES: Record<string, string> = { "\b": "b", "\t": "t", "\n": "n", "\f": "f", "\r": "r", "\\": "\\" };

export function escapeText(text: string, quoteMark = "'"): string {
  return text.replace(NEEDS_CARE, (character: string): string => {
    if (character === "'") return quoteMark === "'" ? "\\'" : "'";
    const code = character.charCodeAt(0);
    if (code > 255) return `\\u${code.toString(16)}`;
    return `\\${SHORT_ESCAPES[character] ?? `x${code.toString(16).toUpperCase().padStart(2, "0")}`}`;
  });
}

/** Quotes with whichever mark needs no escaping. */
export function quote(text: string): string {
  let mark = "'";
  if (text.includes("'")) {
    if (!text.includes('"')) mark = '"';
    else if (!text.includes("`") && !text.includes("${")) mark = "`";
  }
  return mark + escapeText(text, mark) + mark;
}

export function numberText(value: number | bigint, separated: boolean): string {
  let text = Object.is(value, -0) ? "-0" : `${value}`;
  if (separated && !text.includes("e")) {
    const [whole = "", fraction] = text.split(".");
    text = whole.replace(/\B(?=(\d{3})+$)/g, "_") + (fraction ? `.${fraction.replace(/\d{3}(?!$)/g, "$&_")}` : "");
  }
  return typeof value === "bigint" ? `${text}n` : text;
}

function printString(printer: Printer, whole: string): string {
  const { maxStringLength, compact, breakLength } = printer.options;
  const cut = whole.length - maxStringLength;
  const text = cut > 0 ? whole.slice(0, maxStringLength) : whole;
  const trailer = cut > 0 ? `... ${plural(cut, "more character")}` : "";
  if (compact === true || text.length <= Math.max(16, breakLength - printer.indent - 4)) {
    return printer.stylize(quote(text), "string") + trailer;
  }
  const lines = (text.match(/[^\n]*\n|[^\n]+/g) ?? []).map((line: string): string =>
    printer.stylize(quote(line), "string"),
  );
  return lines.join(` +\n${" ".repeat(printer.indent + 2)}`) + trailer;
}

export function printPrimitive(printer: Printer, value: unknown): string {
  if (typeof value === "string") return printString(printer, value);
  if (typeof value === "number" || typeof value === "bigint") {
    return printer.stylize(numberText(value, printer.options.numericSeparator), typeof value);
  }
  return printer.stylize(String(value), value === null ? "null" : typeof value);
}
