const ZERO_WIDTH = /[\p{Mn}\p{Me}\p{Cf}]/u;
const WIDE =
  /[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\u303e\u3041-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}]/u;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are a terminal's escape sequences.
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|.)/g;
const TAB_STOP = 8;

/** A cell, counted from the start of a line. `column` may be the terminal's width: the cursor then waits to wrap. */
export interface Place {
  readonly row: number;
  readonly column: number;
}

export const LINE_START: Place = { row: 0, column: 0 };

export function widthOf(character: string): number {
  if (character < "\u0300") return character < " " ? 0 : 1;
  return ZERO_WIDTH.test(character) ? 0 : WIDE.test(character) ? 2 : 1;
}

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
