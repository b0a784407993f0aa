import { basename, extname } from "node:path";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-browser.js";
import type { Command, Language } from "sandglass";
import { LANGUAGE_NAMES, LANGUAGES, languageNamed, listed } from "../protocol/languages.ts";
import { badUsage } from "./command.ts";
import { placeFor, readHostFile } from "./host-files.ts";
import { warn } from "./print.ts";

export interface SourceFile {
  readonly command: Command;
  readonly files: Record<string, Uint8Array>;
  readonly needsClang: boolean;
}

const kindNamed = (name: string): Language | "wasm" | undefined =>
  /^wasm$/i.test(name) ? "wasm" : languageNamed(name);

/** As UTF-8 with plain line ends, whatever an editor saved. Other encodings stay, for a `coding:` line to name. */
function plainText(bytes: Uint8Array): Buffer {
  const narrow = getBOMEncoding(bytes) ? Buffer.from(legacyHookDecode(bytes)) : Buffer.from(bytes);
  const text = narrow.toString("latin1");
  // A lone CR ends lines only in a file that has no other line ends.
  const lines = text.includes("\n") ? text.replace(/\r+\n/g, "\n") : text.replaceAll("\r", "\n");
  return Buffer.from(lines.endsWith("\x1a") ? lines.slice(0, -1) : lines, "latin1");
}

/** How to run a file of this machine's, with these arguments. */
export function sourceFile(path: string, language: string | undefined, args: readonly string[]): SourceFile {
  const raw = readHostFile(path);
  if (raw.length === 0) warn(`${path} is empty`);
  const own = kindNamed(extname(path).slice(1));
  const chosen = language === undefined ? undefined : kindNamed(language);
  if (language !== undefined && !chosen)
    throw badUsage(`There is no language ${JSON.stringify(language)}.`, `Use ${listed([...LANGUAGE_NAMES, "wasm"])}.`);
  const isWasm = Buffer.from(raw.subarray(0, 4)).toString("latin1") === "\0asm";
  const bytes = isWasm ? raw : plainText(raw);
  const kind = isWasm ? "wasm" : (chosen ?? own ?? (bytes[0] === 0x23 && bytes[1] === 0x21 ? "script" : undefined));
  if (!kind) throw badUsage(`Cannot tell the language of ${path}.`, "Give --language, or put a command after --.");
  const stem = path === "-" ? "main" : placeFor(path);
  // The runtimes go by the extension, and only know it in lower case.
  const info = kind === "wasm" || kind === "script" ? undefined : LANGUAGES[kind];
  const extension = info?.extensions[0];
  const isFit = !extension || (own === (chosen ?? own) && extname(path) === extname(path).toLowerCase());
  const name = isFit ? stem : `${stem}.${extension}`;
  const program = info?.command;
  const word = program && !basename(name).startsWith("-") ? name : `./${name}`;
  return {
    command: [...(program ?? []), word, ...args],
    files: { [name]: bytes },
    needsClang: info?.runtime?.name === "clang",
  };
}
