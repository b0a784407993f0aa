import { sha1 } from "@noble/hashes/legacy.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { structuredPatch } from "diff";
import { deflate } from "pako";

/** One side of a change. A link's bytes are its target. */
export interface Version {
  readonly mode: "100644" | "100755" | "120000";
  readonly bytes: Uint8Array;
}

const NO_BLOB = "0".repeat(40);
/** The search for a short patch costs the square of this. Past it, one hunk replaces all that differs. */
const MOST_EDITS = 2000;
const CONTEXT_LINES = 3;
const BASE_85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
const LINE_BYTES = 52;
const ESCAPES: Readonly<Record<string, string>> = { '"': '\\"', "\\": "\\\\", "\t": "\\t", "\n": "\\n" };

const encoder = new TextEncoder();

/** As git writes a path, so that no name can pass for another line of the patch. */
function quoted(path: string): string {
  const octal = (character: string): string =>
    Array.from(encoder.encode(character), (byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  const escaped = path.replace(/["\\]|[^ -~]/gu, (character) => ESCAPES[character] ?? octal(character));
  return escaped === path ? path : `"${escaped}"`;
}

function blobId(version: Version | undefined): string {
  return version
    ? bytesToHex(
        sha1
          .create()
          .update(encoder.encode(`blob ${version.bytes.length}\0`))
          .update(version.bytes)
          .digest(),
      )
    : NO_BLOB;
}

/** The patch is a string, so bytes that are not UTF-8 count as binary too. */
function textOf(version: Version | undefined): string | undefined {
  try {
    return version?.bytes.includes(0)
      ? undefined
      : new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(version?.bytes);
  } catch {
    return undefined;
  }
}

function binaryHunk(bytes: Uint8Array = new Uint8Array(0)): string {
  const packed = deflate(bytes, { level: 1 });
  const lines = [`literal ${bytes.length}`];
  for (let start = 0; start < packed.length; start += LINE_BYTES) {
    const count = Math.min(LINE_BYTES, packed.length - start);
    const codes = [count <= 26 ? 64 + count : 70 + count];
    for (let at = start; at < start + count; at += 4) {
      let word = 0;
      for (let next = at; next < at + 4; next++) word = word * 256 + (packed[next] ?? 0);
      for (let unit = 85 ** 4; unit >= 1; unit /= 85) codes.push(BASE_85.charCodeAt(Math.floor(word / unit) % 85));
    }
    lines.push(String.fromCharCode(...codes));
  }
  return `${lines.join("\n")}\n\n`;
}

const range = (start: number, count: number): string =>
  count === 1 ? `${start}` : `${count === 0 ? start - 1 : start},${count}`;

function oneHunk(before: string, after: string): string {
  const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const [old, next] = [linesOf(before), linesOf(after)];
  let [head, tail] = [0, 0];
  const shortest = Math.min(old.length, next.length);
  while (head < shortest && old[head] === next[head]) head++;
  while (head + tail < shortest && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  const marked = (sign: string, lines: string[]): string =>
    lines
      .map((line) => (line.endsWith("\n") ? sign + line : `${sign}${line}\n\\ No newline at end of file\n`))
      .join("");
  const [above, below] = [
    old.slice(Math.max(0, head - CONTEXT_LINES), head),
    old.slice(old.length - tail).slice(0, CONTEXT_LINES),
  ];
  const [removed, added] = [old.slice(head, old.length - tail), next.slice(head, next.length - tail)];
  const span = (lines: string[]): string => range(head - above.length + 1, above.length + lines.length + below.length);
  return `@@ -${span(removed)} +${span(added)} @@\n${marked(" ", above)}${marked("-", removed)}${marked("+", added)}${marked(" ", below)}`;
}

function textHunks(before: string, after: string): string {
  const patch =
    before &&
    after &&
    structuredPatch("", "", before, after, "", "", { context: CONTEXT_LINES, maxEditLength: MOST_EDITS });
  if (!patch) return oneHunk(before, after);
  return patch.hunks
    .map(
      (hunk) =>
        `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@\n${hunk.lines.join("\n")}\n`,
    )
    .join("");
}

/** One file's part of a patch in git's format, with binary content included. Empty if git would see no change. */
export function filePatch(path: string, before: Version | undefined, after: Version | undefined): string {
  if (before && after && (before.mode === "120000") !== (after.mode === "120000")) {
    return filePatch(path, before, undefined) + filePatch(path, undefined, after);
  }
  const [oldName, newName] = [quoted(`a/${path}`), quoted(`b/${path}`)];
  const [oldId, newId] = [blobId(before), blobId(after)];
  const keepsMode = before?.mode === after?.mode;
  if (keepsMode && oldId === newId) return "";
  let patch = `diff --git ${oldName} ${newName}\n`;
  if (!before) patch += `new file mode ${after?.mode}\n`;
  else if (!after) patch += `deleted file mode ${before.mode}\n`;
  else if (!keepsMode) patch += `old mode ${before.mode}\nnew mode ${after.mode}\n`;
  if (oldId === newId) return patch;
  patch += `index ${oldId}..${newId}${keepsMode ? ` ${after?.mode}` : ""}\n`;
  const [oldText, newText] = [textOf(before), textOf(after)];
  if (oldText === undefined || newText === undefined)
    return `${patch}GIT binary patch\n${binaryHunk(after?.bytes)}${binaryHunk(before?.bytes)}`;
  if (oldText === newText) return patch;
  const label = (version: Version | undefined, name: string): string =>
    version ? name + (name.includes(" ") ? "\t" : "") : "/dev/null";
  return `${patch}--- ${label(before, oldName)}\n+++ ${label(after, newName)}\n${textHunks(oldText, newText)}`;
}
