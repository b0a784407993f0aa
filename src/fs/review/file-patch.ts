import { sha1 } from "@noble/hashes/legacy.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { Deflate } from "pako";
import type { Steps } from "../../pacing.ts";
import { type Content, EMPTY_CONTENT, equalContent, piecesOf } from "../content.ts";
import { base85Lines, LINE_BYTES } from "./base85.ts";
import { type Write, writeHunks } from "./hunks.ts";
import { isText } from "./text.ts";

/** One side of a change. A link's content is its target. */
export interface Version {
  readonly mode: "100644" | "100755" | "120000";
  readonly content: Content;
}

export interface PatchWriter {
  readonly write: Write;
  /** For a reader, not for `git apply`: leaves out binary content and the hashes that only it needs. */
  readonly isExcerpt: boolean;
}

const LINES_PER_CHUNK = 1024;
const NO_BLOB = "0".repeat(40);
const ESCAPES: Readonly<Record<string, string>> = { '"': '\\"', "\\": "\\\\", "\t": "\\t", "\n": "\\n" };

const encoder = new TextEncoder();

/** As git writes a path, so that no name can pass for another line of the patch. */
function quoted(path: string): string {
  const octal = (character: string): string =>
    Array.from(encoder.encode(character), (byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  const escaped = path.replace(/["\\]|[^ -~]/gu, (character) => ESCAPES[character] ?? octal(character));
  return escaped === path ? path : `"${escaped}"`;
}

function* blobId(version: Version | undefined): Steps<string> {
  if (!version) return NO_BLOB;
  const hash = sha1.create().update(encoder.encode(`blob ${version.content.size}\0`));
  for (const piece of piecesOf(version.content)) {
    hash.update(piece);
    yield;
  }
  return bytesToHex(hash.digest());
}

function* writeBinaryHunk(write: Write, content: Content): Steps<void> {
  // Each chunk but the last fills whole lines.
  const deflater = new Deflate({ level: 1, chunkSize: LINES_PER_CHUNK * LINE_BYTES });
  deflater.onData = (chunk): void => write(`${[...base85Lines(chunk as Uint8Array)].join("\n")}\n`);
  write(`literal ${content.size}\n`);
  for (const piece of piecesOf(content)) {
    deflater.push(piece);
    yield;
  }
  deflater.push(new Uint8Array(0), true);
  write("\n");
}

/** Writes one file's part of a patch in git's format. Nothing if git would see no change. */
export function* writeFilePatch(
  writer: PatchWriter,
  path: string,
  before: Version | undefined,
  after: Version | undefined,
): Steps<void> {
  if (before && after && (before.mode === "120000") !== (after.mode === "120000")) {
    yield* writeFilePatch(writer, path, before, undefined);
    yield* writeFilePatch(writer, path, undefined, after);
    return;
  }
  const { write, isExcerpt } = writer;
  const old = before?.content ?? EMPTY_CONTENT;
  const next = after?.content ?? EMPTY_CONTENT;
  const keepsMode = before?.mode === after?.mode;
  const keepsBytes = equalContent(old, next);
  if (keepsMode && keepsBytes) return;
  const oldName = quoted(`a/${path}`);
  const newName = quoted(`b/${path}`);
  write(`diff --git ${oldName} ${newName}\n`);
  if (!before) write(`new file mode ${after?.mode}\n`);
  else if (!after) write(`deleted file mode ${before.mode}\n`);
  else if (!keepsMode) write(`old mode ${before.mode}\nnew mode ${after.mode}\n`);
  if (before && after && keepsBytes) return;
  const keptMode = keepsMode ? ` ${after?.mode}` : "";
  if (!isExcerpt) write(`index ${yield* blobId(before)}..${yield* blobId(after)}${keptMode}\n`);
  if (keepsBytes) return;
  const oldLabel = before ? oldName : "/dev/null";
  const newLabel = after ? newName : "/dev/null";
  if ((yield* isText(old)) && (yield* isText(next))) {
    const ended = (label: string): string => (label.includes(" ") ? `${label}\t` : label);
    write(`--- ${ended(oldLabel)}\n+++ ${ended(newLabel)}\n`);
    yield* writeHunks(write, old, next);
  } else if (isExcerpt) write(`Binary files ${oldLabel} and ${newLabel} differ\n`);
  else {
    write("GIT binary patch\n");
    yield* writeBinaryHunk(write, next);
    yield* writeBinaryHunk(write, old);
  }
}
