import { Failure } from "../kit/messages.ts";

export interface PatchHunk {
  /** Where it starts in the old file, from 0. */
  readonly start: number;
  /** Each line has its mark (" ", "-" or "+") and its newline. */
  readonly lines: readonly string[];
  readonly source: readonly string[];
}

/** A name is undefined where the file does not exist. */
export interface FilePatch {
  readonly names: readonly (string | undefined)[];
  readonly hunks: PatchHunk[];
}

function nameOf(header: string): string | undefined {
  const [, quoted, plain = "", time = ""] = /^... (?:"([^"]*)"|([^\t\r\n]*))\t?(.*)/.exec(header) ?? [];
  return plain === "/dev/null" || time.startsWith("1970-01-01 00:00:00") ? undefined : (quoted ?? plain);
}

/** The hunk whose `@@` line is at `first`, if that is one. */
export function readHunk(lines: readonly string[], first: number): PatchHunk | undefined {
  const [, start, oldCount = 1, newCount = 1] =
    /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(lines[first] ?? "") ?? [];
  if (!start) return undefined;
  const body: string[] = [];
  let at = first + 1;
  for (let [oldLeft, newLeft] = [Number(oldCount), Number(newCount)]; oldLeft > 0 || newLeft > 0; ) {
    const text = lines[at++]?.replace(/^\n/, " \n") ?? "";
    if (text[0] !== "+") oldLeft--;
    if (text[0] !== "-") newLeft--;
    if (!/^[ +-]/.test(text) || oldLeft < 0 || newLeft < 0)
      throw new Failure(`**** malformed patch at line ${at}: ${text.trimEnd()}`);
    const lacksNewline = lines[at]?.startsWith("\\");
    if (lacksNewline) at++;
    body.push(text.replace(/\n?$/, lacksNewline ? "" : "\n"));
  }
  return { start: Number(start) - Number(Number(oldCount) > 0), lines: body, source: lines.slice(first, at) };
}

export function reversed(hunk: PatchHunk): PatchHunk {
  const [, start, count = 1] = /\+(\d+)(?:,(\d+))?/.exec(hunk.source[0] ?? "") ?? [];
  const lines = hunk.lines.map((line) => line.replace(/^[+-]/, (mark) => (mark === "+" ? "-" : "+")));
  return { ...hunk, start: Number(start) - Number(Number(count) > 0), lines };
}

/** Reads the unified diffs in a text, and passes over what is around them. */
export function parsePatch(lines: readonly string[]): FilePatch[] {
  const patches: FilePatch[] = [];
  for (let at = 0; at < lines.length; ) {
    const line = lines[at++] as string;
    if (/^(rename from|copy from|new mode|GIT binary patch)\b/.test(line))
      throw new Failure(`**** git's "${line.trim()}" is not supported`);
    if (line.startsWith("--- ") && lines[at]?.startsWith("+++ "))
      patches.push({ names: [nameOf(line), nameOf(lines[at++] as string)], hunks: [] });
    const hunk = readHunk(lines, at - 1);
    if (!hunk) continue;
    at += hunk.source.length - 1;
    if (patches.length === 0) patches.push({ names: [], hunks: [] });
    patches.at(-1)?.hunks.push(hunk);
  }
  return patches;
}
