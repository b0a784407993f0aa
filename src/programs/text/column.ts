import type { Task } from "../../worker/syscalls.ts";
import { columnsOf } from "../kit/columns.ts";
import { Failure } from "../kit/messages.ts";
import { type Options, parseCount } from "../kit/options.ts";
import { type Reader, STRING_OVERHEAD_BYTES } from "../kit/reader.ts";
import { type Tool, utility } from "../kit/tool.ts";

const SPEC = `t|table s|separator= o|output-separator= c|output-width= x|fillrows N|table-columns= R|table-right=
  H|table-hide= d|table-noheadings L|keep-empty-lines|table-empty-lines`;

function splitCells(line: string, separators: string | undefined): string[] {
  if (separators === undefined) return line.match(/[^ \t]+/g) ?? [];
  const cells = [""];
  for (const character of line) {
    if (separators.includes(character)) cells.push("");
    else cells[cells.length - 1] += character;
  }
  return cells;
}

function* printTable(tool: Tool, options: Options, lines: readonly string[]): Task<void> {
  const names = options.get("N")?.split(",") ?? [];
  const rows: string[][] = [];
  const widths = names.map(() => 0);
  const add = (cells: string[]): void => {
    tool.claim(STRING_OVERHEAD_BYTES * (cells.length + 1));
    rows.push(cells);
    for (const [at, cell] of cells.entries()) widths[at] = Math.max(widths[at] ?? 0, columnsOf(cell));
  };
  if (names.length > 0 && lines.length > 0 && !options.has("d")) add(names);
  for (const line of lines) {
    tool.ensureRoom(STRING_OVERHEAD_BYTES * line.length);
    add(splitCells(line, options.get("s")));
    if (tool.spend(200 + 40 * line.length)) yield* tool.pause();
  }
  const [right, hidden] = ["R", "H"].map((key) =>
    (options.get(key)?.split(",") ?? []).map((word) => {
      const at = /^\d+$/.test(word) ? Number(word) - 1 : names.indexOf(word);
      if (at < 0) throw new Failure(`undefined column name '${word}'`);
      return at;
    }),
  );
  const shown = [...widths.keys()].filter((at) => !hidden?.includes(at));
  const separator = options.get("o") ?? "  ";
  tool.ensureRoom(shown.length * separator.length);
  for (const row of rows) {
    const cells = shown.map((at) => {
      const cell = row[at] ?? "";
      const padding = " ".repeat((widths[at] as number) - columnsOf(cell));
      return right?.includes(at) ? padding + cell : at === shown.at(-1) ? cell : cell + padding;
    });
    tool.spend(100 * cells.length);
    yield* tool.print(`${cells.join(separator)}\n`);
  }
}

function* printGrid(tool: Tool, options: Options, lines: readonly string[]): Task<void> {
  const total = parseCount(options.get("c") ?? tool.process.env.COLUMNS ?? "80", "invalid columns argument");
  let widest = 0;
  for (const line of lines) {
    widest = Math.max(widest, columnsOf(line));
    if (tool.spend(20 * line.length)) yield* tool.pause();
  }
  const tabs = (widest >> 3) + 1;
  const across = Math.max(1, Math.floor(total / (8 * tabs)));
  const down = Math.ceil(lines.length / across);
  const place = options.has("x")
    ? (row: number, at: number): number => row * across + at
    : (row: number, at: number): number => at * down + row;
  for (let row = 0; row < down; row++) {
    for (let at = 0; at < across && place(row, at) < lines.length; at++) {
      const line = lines[place(row, at)] as string;
      const isLast = at === across - 1 || place(row, at + 1) >= lines.length;
      yield* tool.print(line + (isLast ? "\n" : "\t".repeat(tabs - (columnsOf(line) >> 3))));
    }
  }
}

export const column = utility(function* (tool: Tool): Task<void> {
  const options = tool.options(SPEC);
  if (options.has("N", "R", "H") && !options.has("t")) throw new Failure("option --table required for all --table-*");
  const lines: string[] = [];
  yield* tool.eachInput(options.operands, function* (reader: Reader): Task<void> {
    yield* reader.allLines(lines);
  });
  const kept = options.has("L") ? lines : lines.filter((line) => line.trim() !== "");
  yield* (options.has("t") ? printTable : printGrid)(tool, options, kept);
});
