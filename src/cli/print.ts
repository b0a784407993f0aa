/** Control characters but tab and newline, and those that reorder or break a line. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

const spelt = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Text from a guest or a file, made unable to command a terminal. */
export const inert = (text: string): string => text.replace(UNSAFE, spelt);
export const inertLine = (text: string): string => inert(text).replace(/[\t\n]/g, spelt);
/** JSON leaves some of those characters as they are. */
export const toJson = (value: unknown): string => inert(JSON.stringify(value));

export function print(line: string): void {
  process.stdout.write(`${line}\n`);
}

export function warn(line: string): void {
  process.stderr.write(`sandglass: ${inert(line)}\n`);
}

export function table(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map(inertLine));
  const widths = (cells[0] ?? []).map((_, at) => cells.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0));
  return cells
    .map((row) =>
      row
        .map((cell, at) => cell.padEnd(widths[at] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** JSON or a table. */
export function printList<Item>(
  items: readonly Item[],
  isJson: boolean,
  columns: Record<string, (item: Item) => string | number>,
): undefined {
  const rows = items.map((item) => Object.values(columns).map((cell) => String(cell(item))));
  print(isJson ? toJson(items) : table([Object.keys(columns), ...rows]));
}

export const timeOf = (ms: number): string => new Date(ms).toISOString().replace(/\.\d+/, "");

/**
 * Passes a guest's output to a terminal, less the sequences that set its title or clipboard, or make it answer.
 * Colours stay, and with `movesCursor` so do cursor movement and erasing.
 */
export function screenFilter(movesCursor: boolean): (text: string) => string {
  const final = movesCursor ? "[A-HJKmdfhlrsu@PX]" : "[mK]";
  const sequences = new RegExp(
    `(\\x1b\\[\\??[0-9;]*${final})|(\\x1b(?:\\[\\??[0-9;]{0,40})?$)|[^\\P{Cc}\\t\\n\\r\\b\\x07]`,
    "gu",
  );
  let held = "";
  return (more): string => {
    const text = held + more;
    held = "";
    return text.replace(sequences, (found: string, allowed?: string, unfinished?: string) => {
      if (unfinished) held = unfinished;
      return allowed ?? (unfinished ? "" : spelt(found));
    });
  };
}
