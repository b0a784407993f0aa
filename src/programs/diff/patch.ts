import type { Task } from "../../worker/syscalls.ts";
import { Failure, orFail } from "../kit/messages.ts";
import { type Options, parseCount } from "../kit/options.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { readLines } from "./compare-files.ts";
import { type FilePatch, type PatchHunk, parsePatch, reversed } from "./patch-parser.ts";

// It never asks a question, and makes a backup only when told to, so three of these change nothing.
const SPEC = `p|strip= i|input= o|output= R|reverse d|directory= s|silent|quiet b|backup F|fuzz= dry-run u|unified N|forward
  no-backup-if-mismatch`;

const TROUBLE = 2;

/** Where a hunk fits, nearest to `guess` and not before `earliest`, when `fuzz` lines of context at each end may differ. */
function* locate(
  tool: Tool,
  file: readonly string[],
  hunk: PatchHunk,
  guess: number,
  earliest: number,
  fuzz: number,
): Task<number | undefined> {
  const isChange = (line: string): boolean => line[0] !== " ";
  const old = hunk.lines.filter((line) => line[0] !== "+").map((line) => line.slice(1));
  const [before, after] = [hunk.lines.findIndex(isChange), hunk.lines.length - 1 - hunk.lines.findLastIndex(isChange)];
  const [skipped = 0, dropped = 0] = [before, after].map((count) => fuzz + count - Math.max(before, after));
  const checked = old.slice(Math.max(skipped, 0), old.length - Math.max(dropped, 0));
  for (let distance = 0, from = Math.min(guess, file.length); distance <= file.length; distance++) {
    for (const at of [from + distance, from - distance]) {
      // Less context on one side than on the other means that the hunk touches that end of the file.
      if (
        at < earliest ||
        at > file.length ||
        (skipped < 0 && hunk.start === 0 && at > 0) ||
        (dropped < 0 && at + old.length !== file.length)
      )
        continue;
      const wrong = checked.findIndex((line, index) => file[at + Math.max(skipped, 0) + index] !== line);
      if (wrong < 0) return at;
      if (tool.spend(50 * (wrong + 1))) yield* tool.pause();
    }
  }
  return undefined;
}

function* writeFile(tool: Tool, path: string, lines: readonly string[]): Task<void> {
  const { files } = tool.process;
  for (const { index } of path.matchAll(/(?<=[^/])\//g)) {
    const folder = path.slice(0, index);
    if (!files.kindOf(folder)) orFail(`**** Can't create directory ${folder}`, () => files.mkdir(folder));
  }
  const writer = orFail(`**** Can't create file ${path}`, () => tool.create(path));
  for (const line of lines) {
    writer.write(line);
    if (tool.spend(50 + line.length)) yield* tool.pause();
  }
  yield* tool.close(writer);
}

function targetOf(tool: Tool, options: Options, { names }: FilePatch): string | undefined {
  const strip = options.has("p") ? parseCount(options.get("p") ?? "", "invalid strip count") : -1;
  const paths = names
    .flatMap((name) => name?.split(/\/+/).slice(strip).join("/") || [])
    .filter((path) => !/^\/|(^|\/)\.\.\//.test(path));
  return options.operands[0] ?? paths.find((path) => tool.process.files.kindOf(path)) ?? paths.at(-1);
}

/** Returns whether every hunk was applied. */
function* applyPatch(tool: Tool, options: Options, patch: FilePatch): Task<boolean> {
  const { files } = tool.process;
  const [isReversed, isDry] = [options.has("R"), options.has("dry-run")];
  const hunks = isReversed ? patch.hunks.map(reversed) : patch.hunks;
  const path = targetOf(tool, options, patch);
  const exists = path !== undefined && files.kindOf(path) !== undefined;
  const creates = hunks.every(({ lines }) => lines.every((line) => line[0] === "+"));
  if (!path || !(exists || creates))
    throw new Failure(`can't find file to patch${path ? `: ${path}` : ""}. Perhaps the -p option is wrong?`, 1);
  const output = options.get("o") ?? path;
  const say = (text: string): Task<void> => tool.print(options.has("s") ? "" : `${text}\n`);
  yield* say(`${isDry ? "checking" : "patching"} file ${output}${output === path ? "" : ` (read from ${path})`}`);
  const reader = exists ? tool.mustOpen(path) : undefined;
  const file = yield* readLines(tool, reader);
  reader?.close();
  const maxFuzz = Math.min(parseCount(options.get("F") ?? "2", "invalid fuzz factor"), 100);
  const [result, rejected]: [string[], PatchHunk[]] = [[], []];
  let [done, offset] = [0, 0];
  for (const [index, hunk] of hunks.entries()) {
    let [fuzz, at] = [0, yield* locate(tool, file, hunk, hunk.start + offset, done, 0)];
    const wouldCreateAgain = file.length > 0 && patch.names.length > 0 && patch.names[Number(isReversed)] === undefined;
    const original = isReversed ? (patch.hunks[0] as PatchHunk) : reversed(hunk);
    if (
      index === 0 &&
      (wouldCreateAgain ||
        (at === undefined && (yield* locate(tool, file, original, original.start, 0, 0)) !== undefined))
    ) {
      yield* tool.print("Reversed (or previously applied) patch detected!  Skipping patch.\n");
      return false;
    }
    const context = hunk.lines.filter((line) => line[0] === " ").length;
    while (at === undefined && fuzz < Math.min(maxFuzz, context))
      at = yield* locate(tool, file, hunk, hunk.start + offset, done, ++fuzz);
    const place = (at ?? hunk.start) + result.length - done + 1;
    if (at === undefined) {
      rejected.push(hunk);
      yield* say(`Hunk #${index + 1} FAILED at ${place}.`);
      continue;
    }
    offset = at - hunk.start;
    const notes =
      (fuzz > 0 ? ` with fuzz ${fuzz}` : "") +
      (offset === 0 ? "" : ` (offset ${offset} line${offset === 1 ? "" : "s"})`);
    if (notes) yield* say(`Hunk #${index + 1} succeeded at ${place}${notes}.`);
    while (done < at) result.push(file[done++] as string);
    for (const line of hunk.lines) {
      const text = line[0] === "+" ? line.slice(1) : file[done++];
      if (line[0] !== "-" && text !== undefined) result.push(text);
    }
  }
  const lines = result.concat(file.slice(done));
  if (rejected.length > 0)
    yield* tool.print(
      `${rejected.length} out of ${hunks.length} hunk${hunks.length === 1 ? "" : "s"} FAILED${isDry ? "" : ` -- saving rejects to file ${output}.rej`}\n`,
    );
  if (isDry) return rejected.length === 0;
  if (options.has("b")) yield* writeFile(tool, `${path}.orig`, file);
  if (rejected.length > 0)
    yield* writeFile(tool, `${output}.rej`, [
      `--- ${path}\n+++ ${path}\n`,
      ...rejected.flatMap(({ source }) => source),
    ]);
  const removes =
    exists &&
    output === path &&
    lines.length === 0 &&
    patch.names.length > 0 &&
    patch.names[Number(!isReversed)] === undefined;
  if (removes) orFail(`**** Can't remove file ${path}`, () => files.unlink(path));
  else yield* writeFile(tool, output, lines);
  return rejected.length === 0;
}

export const patch = utility(function* (tool: Tool): Task<void> {
  const options = tool.options(SPEC);
  const folder = options.get("d");
  if (folder) orFail(`**** Can't change to directory ${folder}`, () => tool.process.files.chdir(folder));
  const lines = yield* readLines(tool, tool.mustOpen(options.expectOperands(0, 2)[1] ?? options.get("i") ?? "-"));
  tool.spend(300 * lines.length);
  const patches = parsePatch(lines);
  if (patches.length === 0 && lines.length > 0)
    throw new Failure("**** Only garbage was found in the patch input. It must be a unified diff.");
  for (const each of patches) if (!(yield* applyPatch(tool, options, each))) tool.status = 1;
}, TROUBLE);
