import { readContent } from "../../../fs/content.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { strerror } from "../../kit/messages.ts";
import { asBytes, decode, isAscii, unfinishedBytes } from "../../kit/text.ts";
import { type Tool, utility } from "../../kit/tool.ts";
import { CHUNK_BYTES } from "../../kit/writer.ts";
import { statOrNothing } from "./walk.ts";

type Verdict = readonly [description: string, type: string, charset?: string];

const SIGNATURES: readonly (readonly [offset: number, bytes: string, ...Verdict])[] = [
  [0, "\x1f\x8b", "gzip compressed data", "application/gzip"],
  [0, "\0asm", "WebAssembly (wasm) binary module version 0x1 (MVP)", "application/wasm"],
  [0, "\x7fELF", "ELF", "application/x-executable"],
  [0, "\x89PNG", "PNG image data", "image/png"],
  [0, "\xff\xd8\xff", "JPEG image data", "image/jpeg"],
  [0, "GIF8", "GIF image data", "image/gif"],
  [0, "%PDF-", "PDF document", "application/pdf"],
  [0, "PK\x03\x04", "Zip archive data", "application/zip"],
  [0, "SQLite format 3\0", "SQLite 3.x database", "application/vnd.sqlite3"],
  [257, "ustar  ", "POSIX tar archive (GNU)", "application/x-tar"],
  [257, "ustar", "POSIX tar archive", "application/x-tar"],
];

const SCRIPTS: readonly (readonly [RegExp, ...Verdict])[] = [
  [/^#!.*\bbash\b/, "Bourne-Again shell script", "text/x-shellscript"],
  [/^#!.*\bsh\b/, "POSIX shell script", "text/x-shellscript"],
  [/^#!.*\bpython/, "Python script", "text/x-script.python"],
  [/^#!.*\bnode\b/, "Node.js script", "application/javascript"],
];

function isJson(text: string): boolean {
  try {
    return /^\s*[[{]/.test(text) && Boolean(JSON.parse(text));
  } catch {
    return false;
  }
}

function judgeText(text: string): Verdict {
  const [encoding, charset] = isAscii(text)
    ? ["ASCII text", "us-ascii"]
    : text.isWellFormed()
      ? ["Unicode text, UTF-8 text", "utf-8"]
      : ["ISO-8859 text", "iso-8859-1"];
  if (isJson(text)) return ["JSON text data", "application/json", charset];
  const longest = text.split("\n").reduce((most, { length }) => Math.max(most, length), 0);
  const notes = [
    longest > 300 && `, with very long lines (${longest})`,
    text.includes("\r\n") ? ", with CRLF line terminators" : !text.includes("\n") && ", with no line terminators",
  ]
    .filter(Boolean)
    .join("");
  const [, script, type = "text/plain"] = SCRIPTS.find(([pattern]) => pattern.test(text.slice(0, 128))) ?? [];
  if (/^\s*<(!doctype html|html)/i.test(text)) return [`HTML document, ${encoding}${notes}`, "text/html", charset];
  return [script ? `${script}, ${encoding} executable${notes}` : encoding + notes, type, charset];
}

function judgeBytes(bytes: Uint8Array): Verdict {
  if (bytes.length <= 1)
    return bytes.length === 0 ? ["empty", "inode/x-empty"] : ["very short file (no magic)", "application/octet-stream"];
  const head = asBytes(decode(bytes.subarray(0, 512)));
  const [, , description, type] = SIGNATURES.find(([offset, signature]) => head.startsWith(signature, offset)) ?? [];
  if (description && type) return [description, type];
  if (bytes.some((byte) => byte < 7 || (byte > 13 && byte < 32 && byte !== 27)))
    return ["data", "application/octet-stream"];
  return judgeText(
    decode(bytes.subarray(0, bytes.length - (bytes.length === CHUNK_BYTES ? unfinishedBytes(bytes) : 0))),
  );
}

function judge(tool: Tool, path: string, follows: boolean): Verdict {
  const { files } = tool.process;
  try {
    const { kind } = files.stat(path, follows);
    if (kind === "symlink")
      return [
        `${statOrNothing(tool, path) ? "" : "broken "}symbolic link to ${files.readlink(path)}`,
        "inode/symlink",
        "",
      ];
    if (kind !== "file")
      return kind === "device"
        ? ["character special", "inode/chardevice"]
        : kind === "pipe"
          ? ["fifo (named pipe)", "inode/fifo"]
          : [kind, "inode/directory"];
    const buffer = new Uint8Array(CHUNK_BYTES);
    tool.spend(10 * CHUNK_BYTES);
    return judgeBytes(buffer.subarray(0, readContent(files.contentOf(path), 0, buffer)));
  } catch (error) {
    const message = `cannot open \`${path}' (${strerror(error)})`;
    return [message, message, ""];
  }
}

export const file = utility(function* (tool): Task<void> {
  const options = tool.options("b|brief i|mime mime-type mime-encoding L|dereference h|no-dereference");
  const paths = options.expectOperands(1, Infinity);
  const nameOf = (path: string): string => (path === "-" ? "/dev/stdin" : path);
  const width = paths.reduce((most, path) => Math.max(most, nameOf(path).length), 0);
  for (const path of paths) {
    const [description, type, charset = "binary"] =
      path === "-"
        ? judgeBytes((yield* tool.open(path).allBytes()).subarray(0, CHUNK_BYTES))
        : judge(tool, path, options.last("L", "h") === "L");
    const answers = { i: charset ? `${type}; charset=${charset}` : type, "mime-type": type, "mime-encoding": charset };
    const answer = answers[options.last(...Object.keys(answers)) as keyof typeof answers] ?? description;
    yield* tool.print(`${options.has("b") ? "" : `${nameOf(path)}:`.padEnd(width + 2)}${answer}\n`);
  }
});
