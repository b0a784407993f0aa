export interface Place {
  readonly file: string;
  /** Both count from 1. */
  readonly line?: number | undefined;
  readonly column?: number | undefined;
}

/** A mistake in the project, as opposed to a fault of ours. */
export class BuildError extends Error {
  /** Unset until a caller that knows it fills it in. */
  place: Place | undefined;

  constructor(message: string, place?: Place) {
    super(message);
    this.place = place;
  }
}

const CONTEXT_LINES = 2;
const LONGEST_LINE = 160;

export function placeOf(file: string, text: string, offset: number): Place {
  const lines = text.slice(0, offset).split("\n");
  return { file, line: lines.length, column: (lines.at(-1) as string).length + 1 };
}

/** The lines around a place, with a mark under it. */
export function excerptOf(text: string, { line, column }: Place): string {
  if (line === undefined) return "";
  const first = Math.max(1, line - CONTEXT_LINES);
  const width = String(line + CONTEXT_LINES).length;
  const rows = text
    .split(/\r?\n/, line + CONTEXT_LINES)
    .slice(first - 1)
    .flatMap((content, index) => {
      const row = `${String(first + index).padStart(width)} | ${content.slice(0, LONGEST_LINE)}`;
      if (first + index !== line || column === undefined || column > LONGEST_LINE) return [row];
      return [row, `${" ".repeat(width)} | ${content.slice(0, column - 1).replace(/[^\t]/g, " ")}^`];
    });
  return rows.join("\n");
}
