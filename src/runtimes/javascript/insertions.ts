/** Text added to a source on its way to the engine. It holds no line break, so line numbers stay true. */
export interface Insertion {
  readonly at: number;
  readonly text: string;
}

/** `insertions` are in order. */
export function insertAll(source: string, insertions: readonly Insertion[]): string {
  const pieces = insertions.map(({ at, text }, index) => source.slice(insertions[index - 1]?.at ?? 0, at) + text);
  return pieces.join("") + source.slice(insertions.at(-1)?.at ?? 0);
}

/** Takes a column (from 1) of the line that starts at `lineStart` back to where it was before the insertions. */
export function columnBefore(insertions: readonly Insertion[], lineStart: number, column: number): number {
  let offset = column - 1;
  for (const { at, text } of insertions) {
    if (at >= lineStart && at - lineStart <= offset) offset = Math.max(at - lineStart, offset - text.length);
  }
  return offset + 1;
}
