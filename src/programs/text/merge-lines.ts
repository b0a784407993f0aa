import type { Task } from "../../worker/syscalls.ts";
import { LETTER_ESCAPES } from "../kit/characters.ts";
import { Failure } from "../kit/messages.ts";
import type { Options } from "../kit/options.ts";
import type { Reader } from "../kit/reader.ts";
import { compareText } from "../kit/text.ts";
import { type Tool, utility } from "../kit/tool.ts";

/** Each "-" gets the same reader, so that they take turns. */
export function openAll(tool: Tool, options: Options): Reader[] {
  let stdin: Reader | undefined;
  return (options.operands.length > 0 ? options.operands : ["-"]).map((name) => {
    const reader = (name === "-" && stdin) || tool.mustOpen(name);
    if (name === "-") stdin = reader;
    reader.delimiter = options.has("z") ? "\0" : "\n";
    return reader;
  });
}

export const paste = utility(function* (tool: Tool): Task<void> {
  const options = tool.options("d|delimiters= s|serial z|zero-terminated");
  const list = options.get("d") ?? "\t";
  const delimiters = ((list || "\\0").match(/\\?./gsu) ?? []).map((each) => {
    if (each === "\\") throw new Failure(`delimiter list ends with an unescaped backslash: ${list}`);
    return each === "\\0" ? "" : each.startsWith("\\") ? (LETTER_ESCAPES[each.slice(1)] ?? each.slice(1)) : each;
  });
  const before = (index: number): string =>
    index === 0 ? "" : (delimiters[(index - 1) % delimiters.length] as string);
  const readers = openAll(tool, options);
  const end = options.has("z") ? "\0" : "\n";
  if (options.has("s")) {
    for (const reader of readers) {
      let count = 0;
      yield* reader.mapLines((line) => before(count++) + line);
      tool.out.write(end);
    }
    return;
  }
  for (;;) {
    let [row, isEmpty] = ["", true];
    for (const [index, reader] of readers.entries()) {
      const line = reader.bufferedLine() ?? (yield* reader.line());
      isEmpty &&= line === undefined;
      row += before(index) + (line ?? "");
    }
    if (isEmpty) return;
    tool.spend(50 * readers.length);
    yield* tool.print(row + end);
  }
});

/** Notices input that is out of order. As in GNU's tools, by default that matters only once a line has no partner. */
export class OrderCheck {
  hasUnpaired = false;
  readonly #tool: Tool;
  readonly #mode: string | undefined;
  readonly #warned = new Set<Reader>();

  constructor(tool: Tool, options: Options) {
    this.#tool = tool;
    this.#mode = options.last("check-order", "nocheck-order");
  }

  *disorder(reader: Reader, message: string): Task<void> {
    if (this.#mode === "check-order") throw new Failure(message);
    if (this.#mode || !this.hasUnpaired || this.#warned.has(reader)) return;
    this.#warned.add(reader);
    yield* this.#tool.warn(message);
  }

  finish(): void {
    if (this.#warned.size > 0) throw new Failure("input is not in sorted order");
  }
}

export const comm = utility(function* (tool: Tool): Task<void> {
  const options = tool.options("1 2 3 check-order nocheck-order output-delimiter= total z|zero-terminated");
  options.expectOperands(2, 2);
  const readers = openAll(tool, options) as [Reader, Reader];
  const [tab, end] = [options.get("output-delimiter") ?? "\t", readers[0].delimiter];
  const shown = ["1", "2", "3"].map((column) => !options.has(column));
  const indents = shown.map((_, column) => tab.repeat(shown.slice(0, column).filter(Boolean).length));
  const totals = [0, 0, 0];
  const isDisordered = [false, false];
  const check = new OrderCheck(tool, options);
  const lines = [yield* readers[0].line(), yield* readers[1].line()];
  for (let [left, right] = lines; left !== undefined || right !== undefined; [left, right] = lines) {
    const order = left === undefined ? 1 : right === undefined ? -1 : compareText(left, right);
    const column = order < 0 ? 0 : order > 0 ? 1 : 2;
    const line = (order > 0 ? right : left) as string;
    totals[column] = (totals[column] as number) + 1;
    check.hasUnpaired ||= order !== 0;
    yield* tool.print(shown[column] ? indents[column] + line + end : "");
    for (const [side, reader] of readers.entries()) {
      if (column !== side && order !== 0) continue;
      const next = reader.bufferedLine() ?? (yield* reader.line());
      lines[side] = next;
      // At the end of a file its last two lines count again, since they may have gone by while all had partners.
      if (next !== undefined) isDisordered[side] = compareText(line, next) > 0;
      if (isDisordered[side]) yield* check.disorder(reader, `file ${side + 1} is not in sorted order`);
    }
  }
  if (options.has("total")) tool.out.write([...totals, "total"].join(tab) + end);
  check.finish();
});
