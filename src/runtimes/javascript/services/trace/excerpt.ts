/** A place in the user's code. A built-in function has no file. */
export interface Place {
  readonly file: string | undefined;
  readonly line: number;
  readonly column: number;
  /** The text of that line. */
  readonly source: string | undefined;
}

const LONGEST_LINE = 400;

/** The place, its line and a caret, as Node prints them above an error. */
export function excerpt({ file, line, column, source }: Place): string {
  if (source === undefined) return `${file}:${line}\n\n`;
  const start = column > LONGEST_LINE ? column - LONGEST_LINE / 2 : 0;
  const shown = source.slice(start, start + LONGEST_LINE);
  return `${file}:${line}\n${shown}\n${shown.slice(0, column - 1 - start).replace(/[^\t]/g, " ")}^\n\n`;
}
