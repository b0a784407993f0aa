import { findChanges } from "../../diff/changes.ts";
import type { Task } from "../../worker/syscalls.ts";
import { type Options, parseCount } from "../kit/options.ts";
import { type Reader, STRING_OVERHEAD_BYTES } from "../kit/reader.ts";
import type { Tool } from "../kit/tool.ts";
import type { Regex } from "../regex/regex.ts";
import { addTitles, copied, type Files, type Hunk, hunksOf, normal, sideBySide, unified } from "./layouts.ts";

/** One of the two files. Without a reader it is absent, and taken as empty. */
export interface Side {
  readonly path: string;
  readonly reader: Reader | undefined;
}

const LINE_BYTES = 3 * STRING_OVERHEAD_BYTES;
const LINE_UNITS = 300;

/** The lines, each with its newline. */
export function* readLines(tool: Tool, reader: Reader | undefined, stripsReturns = false): Task<string[]> {
  const lines: string[] = [];
  yield* reader?.mapLines((line) => {
    const text = reader.endsMidLine ? line : `${stripsReturns ? line.replace(/\r$/, "") : line}\n`;
    tool.claim(LINE_BYTES + 2 * text.length);
    lines.push(text);
    return "";
  }, 1) ?? [];
  return lines;
}

function normalizer(options: Options): (line: string) => string {
  const steps: [string, (line: string) => string][] = [
    ["i", (line) => line.toLowerCase()],
    ["w", (line) => line.replace(/\s+/g, "")],
    ["b", (line) => line.trimEnd().replace(/\s+/g, " ")],
    ["Z", (line) => line.trimEnd()],
  ];
  const chosen = steps.filter(([key]) => options.has(key));
  return (line) => chosen.reduce((text, [, step]) => step(text), line);
}

function* numberLines(tool: Tool, files: Files, normalize: (line: string) => string): Task<[Int32Array, Int32Array]> {
  const numbers = new Map<string, number>();
  const result = [new Int32Array(files[0].length), new Int32Array(files[1].length)] as [Int32Array, Int32Array];
  for (const side of [0, 1] as const) {
    for (const [index, line] of files[side].entries()) {
      const key = normalize(line);
      if (!numbers.has(key)) numbers.set(key, numbers.size);
      result[side][index] = numbers.get(key) as number;
      if (tool.spend(LINE_UNITS + 2 * line.length)) yield* tool.pause();
    }
  }
  return result;
}

function* isIgnorable(files: Files, { changes }: Hunk, ignored: Regex): Task<boolean> {
  for (const change of changes)
    for (const side of [0, 1] as const)
      for (const line of files[side].slice(...change[side]))
        if (!(yield* ignored.test(line.replace(/\n$/, "")))) return false;
  return true;
}

function timeOf({ process }: Tool, { reader }: Side): string {
  const stat = reader?.file.stat();
  const ms = !stat ? 0 : stat.kind === "file" ? stat.mtimeMs : process.clock.nowMs();
  return new Date(ms).toISOString().replace("T", " ").replace("Z", "000000 +0000");
}

const COLORS: Readonly<Record<string, number>> = { "<": 31, "-": 31, ">": 32, "+": 32, "@": 36 };

function paint(line: string, code = line === "---\n" ? 0 : /^\d/.test(line) ? 36 : COLORS[line.charAt(0)]): string {
  return code ? `\x1b[${code}m${line.replace("\n", "\x1b[0m\n")}` : line;
}

export interface Settings {
  readonly options: Options;
  /** Changes to lines that all match this do not count. */
  readonly ignored: Regex | undefined;
  readonly isColored: boolean;
}

/** Prints how two files differ, after `heading`, and returns whether they do. */
export function* compareFiles(
  tool: Tool,
  { options, ignored, isColored }: Settings,
  sides: readonly [Side, Side],
  heading: string,
): Task<boolean> {
  const read = ({ reader }: Side): Task<string[]> => readLines(tool, reader, options.has("strip-trailing-cr"));
  const files: Files = [yield* read(sides[0]), yield* read(sides[1])];
  const labels = options.all("L");
  const names = sides.map(({ path }, side) => labels[side] ?? path).join(" and ");
  const style =
    options.last("u", "U", "unified", "c", "C", "context", "y", "normal")?.charAt(0).toLowerCase() ??
    (options.has("p") ? "c" : "n");
  const hasContext = style === "u" || style === "c";
  const size = options.get(options.last("U", "unified", "C", "context", "#") ?? "") || "3";
  const context = hasContext ? parseCount(size, "invalid context length") : 0;
  const isBinary = !options.has("a") && files.some((lines) => lines.some((line) => line.includes("\0")));
  const numbers = yield* numberLines(tool, files, isBinary ? String : normalizer(options));
  const isEqual = files[0].length === files[1].length && numbers[0].every((number, at) => number === numbers[1][at]);
  const needsChanges = !(isEqual || isBinary || (options.has("q") && !ignored));
  const changes = needsChanges ? yield* findChanges(tool, ...numbers, context) : [];
  const hunks: Hunk[] = [];
  for (const hunk of hunksOf(changes, context, files[0].length))
    if (!(ignored && (yield* isIgnorable(files, hunk, ignored)))) hunks.push(hunk);
  const differs = needsChanges ? hunks.length > 0 : !isEqual;
  if (options.has("q") || isBinary)
    yield* tool.print(differs ? `${options.has("q") ? "Files" : "Binary files"} ${names} differ\n` : "");
  else if (style === "y") {
    const width = tool.claim(parseCount(options.get("W") ?? "130", "invalid width", 1));
    yield* tool.print(heading);
    for (const row of sideBySide(width, !options.has("suppress-common-lines"))(files, {
      changes,
      spans: [
        [0, 0],
        [0, 0],
      ],
    })) {
      tool.spend(30 * row.length);
      yield* tool.print(row);
    }
  } else if (differs) {
    yield* tool.print(heading);
    for (const [side, mark] of (style === "u" ? ["---", "+++"] : hasContext ? ["***", "---"] : []).entries()) {
      const file = sides[side] as Side;
      const title = `${mark} ${labels[side] ?? `${/[\s"\\]/.test(file.path) ? JSON.stringify(file.path) : file.path}\t${timeOf(tool, file)}`}\n`;
      yield* tool.print(isColored ? paint(title, 1) : title);
    }
    if (options.has("p")) addTitles(hunks, files[0]);
    const layout = style === "u" ? unified : hasContext ? copied : normal;
    for (const hunk of hunks) for (const line of layout(files, hunk)) yield* tool.print(isColored ? paint(line) : line);
  }
  if (!differs && options.has("s")) yield* tool.print(`Files ${names} are identical\n`);
  for (const lines of files) tool.release(lines.reduce((sum, line) => sum + LINE_BYTES + 2 * line.length, 0));
  return differs;
}
