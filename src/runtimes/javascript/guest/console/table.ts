import { natives } from "../core/natives.ts";
import { displayWidth } from "../inspect/width.ts";
import { isObjectLike, kindOf } from "../util/types.ts";

type Column = [heading: string, cells: (string | undefined)[]];

function draw(columns: Column[]): string {
  const height = Math.max(...columns.map(([, cells]: Column): number => cells.length));
  const rows: string[][] = Array.from({ length: height + 1 }, (): string[] => []);
  const rules: string[] = [];
  for (const [heading, cells] of columns) {
    const texts = rows.map((_row: string[], index: number): string => (index ? (cells[index - 1] ?? "") : heading));
    const widths = texts.map(displayWidth);
    const widest = widths.reduce((left: number, right: number): number => Math.max(left, right));
    rules.push("─".repeat(widest + 2));
    for (const [index, row] of rows.entries()) row.push(texts[index] + " ".repeat(widest - (widths[index] as number)));
  }
  const [head, ...body] = rows.map((row: string[]): string => `│ ${row.join(" │ ")} │`);
  return [`┌${rules.join("┬")}┐`, head, `├${rules.join("┼")}┤`, ...body, `└${rules.join("┴")}┘`].join("\n");
}

function iterationColumns(items: unknown[], arePairs: boolean, show: (value: unknown) => string): Column[] {
  const index: Column = ["(iteration index)", [...items.keys()].map(show)];
  if (!arePairs) return [index, ["Values", items.map(show)]];
  const side = (at: number): string[] => items.map((pair: unknown): string => show((pair as unknown[])[at]));
  return [index, ["Key", side(0)], ["Values", side(1)]];
}

function recordColumns(data: object, only: string[] | undefined, show: (value: unknown) => string): Column[] {
  // An object, not a Map, so that numeric headings come first and in order.
  const fields: Record<string, Column[1]> = Object.create(null);
  const primitives: Column[1] = [];
  for (const [row, item] of Object.values(data).entries()) {
    if (!only && !isObjectLike(item)) {
      primitives[row] = show(item);
      continue;
    }
    for (const key of only ?? Object.keys(item)) {
      fields[key] ??= [];
      fields[key][row] = isObjectLike(item) && Object.hasOwn(item, key) ? show(Reflect.get(item, key)) : "";
    }
  }
  const columns: Column[] = [["(index)", Object.keys(data)], ...Object.entries(fields)];
  return primitives.length > 0 ? [...columns, ["Values", primitives]] : columns;
}

export function renderTable(data: object, only: string[] | undefined, show: (value: unknown) => string): string {
  const kind = kindOf(data);
  if (kind === "Map" || kind === "Set")
    return draw(iterationColumns([...(data as Set<unknown>)], kind === "Map", show));
  if (kind !== "Map Iterator" && kind !== "Set Iterator") return draw(recordColumns(data, only, show));
  const { entries, isKeyValue } = natives.previewEntries(data as never);
  if (kind === "Set Iterator") return draw(iterationColumns(isKeyValue ? entries.flat() : entries, false, show));
  return draw(iterationColumns(entries, isKeyValue, show));
}
