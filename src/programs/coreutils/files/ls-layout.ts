import { columnsOf } from "../../kit/columns.ts";

const TAB = 8;

function gap(from: number, to: number): string {
  let text = "";
  for (let at = from; at < to; ) {
    const isTab = Math.floor(to / TAB) > Math.floor((at + 1) / TAB);
    text += isTab ? "\t" : " ";
    at += isTab ? TAB - (at % TAB) : 1;
  }
  return text;
}

/** A name as it is printed, and without its colours. */
export interface Cell {
  readonly text: string;
  readonly plain: string;
}

/** Fits as many columns as it can, filled downward or across. */
export function inColumns(cells: readonly Cell[], lineWidth: number, isAcross: boolean): string {
  const widths = cells.map(({ plain }) => columnsOf(plain));
  const widthsOf = (count: number): number[] => {
    const rows = Math.ceil(cells.length / count);
    const columns = new Array<number>(count).fill(3);
    for (const [index, width] of widths.entries()) {
      const column = isAcross ? index % count : Math.floor(index / rows);
      columns[column] = Math.max(columns[column] as number, width + (column === count - 1 ? 0 : 2));
    }
    return columns;
  };
  let count = Math.max(1, Math.min(cells.length, Math.floor(lineWidth / 3), 100));
  while (count > 1 && widthsOf(count).reduce((sum, width) => sum + width) >= lineWidth) count--;
  const [columns, rows] = [widthsOf(count), Math.ceil(cells.length / count)];
  let text = "";
  for (let row = 0; row < rows; row++) {
    for (let [column, start, end] = [0, 0, 0]; column < count; start += columns[column++] as number) {
      const index = isAcross ? row * count + column : column * rows + row;
      if (index >= cells.length) break;
      text += gap(end, start) + cells[index]?.text;
      end = start + (widths[index] as number);
    }
    text += "\n";
  }
  return text;
}

export function withCommas(cells: readonly Cell[], lineWidth: number): string {
  let [text, used] = ["", 0];
  for (const [index, cell] of cells.entries()) {
    const width = columnsOf(cell.plain);
    const fits = used + width + 2 < lineWidth;
    text += (index === 0 ? "" : fits ? ", " : ",\n") + cell.text;
    used = index > 0 && fits ? used + width + 2 : width;
  }
  return text && `${text}\n`;
}

/** Pads each column to its widest cell. Numbers go to the right. */
export function aligned(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = [];
  for (const row of rows)
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, cell.length);
  return rows.map((row) => row.map((cell, index) => `${cell.padStart(widths[index] ?? 0)} `).join(""));
}
