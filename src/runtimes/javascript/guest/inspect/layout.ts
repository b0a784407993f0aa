import type { Printer } from "./options.ts";
import { displayWidth, stripTerminalCodes } from "./width.ts";

/** An object's printed parts: `base open entries… close`. */
export interface Outline {
  base: string;
  open: string;
  close: string;
  entries: string[];
}

const GAP = ", ".length;

/** How many columns make the block of entries look roughly square, given that characters are tall. */
function chooseColumns(printer: Printer, widths: number[], entryCount: number): number {
  const { breakLength, compact } = printer.options;
  let total = 0;
  let widest = 0;
  for (const width of widths) {
    total += width + GAP;
    if (width > widest) widest = width;
  }
  const cell = widest + GAP;
  const isUneven = total / cell <= 5 && widest > 6;
  if (isUneven || cell * 3 + printer.indent >= breakLength) return 1;
  const typicalCell = Math.max(cell - 3 - Math.sqrt(cell - total / entryCount), 1);
  const square = Math.round(Math.sqrt(2.5 * typicalCell * widths.length) / typicalCell);
  return Math.min(square, Math.floor((breakLength - printer.indent) / cell), Number(compact) * 4, 15);
}

/** Sets a long list of short entries in aligned columns, and returns the rows. */
export function arrangeInRows(printer: Printer, entries: string[], items: ArrayLike<unknown>): string[] {
  const cells = entries.length > printer.options.maxArrayLength ? entries.slice(0, -1) : entries;
  const widths = cells.map(displayWidth);
  const columns = chooseColumns(printer, widths, entries.length);
  if (columns <= 1) return entries;

  const columnWidths: number[] = new Array(columns).fill(0);
  let isNumeric = true;
  for (let i = 0; i < entries.length; i++) {
    columnWidths[i % columns] = Math.max(columnWidths[i % columns] as number, widths[i] ?? 0);
    isNumeric &&= typeof items[i] === "number" || typeof items[i] === "bigint";
  }
  const rows: string[] = [];
  let row = "";
  for (let i = 0; i < cells.length; i++) {
    const padding = " ".repeat((columnWidths[i % columns] as number) - (widths[i] as number));
    row += isNumeric ? padding + cells[i] : cells[i];
    if ((i + 1) % columns > 0 && i + 1 < cells.length) {
      row += isNumeric ? ", " : `, ${padding}`;
    } else {
      rows.push(row);
      row = "";
    }
  }
  return rows.concat(entries.slice(cells.length));
}

function fitsOnLine(printer: Printer, { entries, base }: Outline, reserved: number): boolean {
  let length = entries.length + reserved;
  for (const entry of entries) length += (printer.options.colors ? stripTerminalCodes(entry) : entry).length;
  return length <= printer.options.breakLength && !base.includes("\n");
}

/** The layout of `compact: true`, in which braces share lines with entries. */
function joinTightly(printer: Printer, outline: Outline): string {
  const { open, close, entries } = outline;
  const base = outline.base && ` ${outline.base}`;
  if (fitsOnLine(printer, outline, 0)) return `${open}${base} ${entries.join(", ")} ${close}`;
  const newline = `\n${" ".repeat(printer.indent + 2)}`;
  return `${open}${base || open.length > 1 ? base + newline : " "}${entries.join(`,${newline}`)} ${close}`;
}

export function joinOutline(printer: Printer, outline: Outline, mayShareLine: boolean): string {
  if (printer.options.compact === true) return joinTightly(printer, outline);
  const { base, open, close, entries } = outline;
  const start = base ? `${base} ${open}` : open;
  if (mayShareLine && fitsOnLine(printer, outline, entries.length + printer.indent + open.length + base.length + 10)) {
    const line = entries.join(", ");
    if (!line.includes("\n")) return `${start} ${line} ${close}`;
  }
  const newline = `\n${" ".repeat(printer.indent)}`;
  return `${start}${newline}  ${entries.join(`,${newline}  `)}${newline}${close}`;
}
