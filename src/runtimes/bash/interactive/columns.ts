import { columnsOf } from "../../../programs/kit/columns.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are a terminal's escape sequences.
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|.)/g;
const TAB_STOP = 8;

/** A cell, counted from the start of a line. `column` may be the terminal's width: the cursor then waits to wrap. */
export interface Place {
  readonly row: number;
  readonly column: number;
}

export const LINE_START: Place = { row: 0, column: 0 };

export const widthOf = (character: string): number => (character < " " ? 0 : columnsOf(character));

/** Where the cursor is after a terminal this wide has shown the text. */
export function placeAfter(start: Place, text: string, cols: number): Place {
  let { row, column } = start;
  for (const character of text.replace(ESCAPES, "")) {
    const width = widthOf(character);
    if (character === "\t") column = Math.min(column + TAB_STOP - (column % TAB_STOP), Math.max(column, cols - 1));
    else if (column + width > cols) [row, column] = [row + 1, width];
    else column += width;
  }
  return { row, column };
}
