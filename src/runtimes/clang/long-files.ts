import { latin1fromString, latin1toString } from "@exodus/bytes/single-byte.js";
import { copyContent, EMPTY_CONTENT, writeContent } from "../../fs/content.ts";
import { attempt } from "../../fs/errno.ts";
import type { ProcessFiles } from "../../worker/syscalls.ts";
import { type FixIt, mayMisformat, widenSource, withLengthsFixed } from "./long-source.ts";
import type { Session } from "./session.ts";

const SOURCE_NAME = /\.([ch](c|h|pp|xx|\+\+)?|inc|inl|[it]pp|def)$/i;
const FIX_IT = /^fix-it:"(.*)":\{(\d+):(\d+)-\2:(\d+)\}:"(.*)"$/gm;

interface Source {
  readonly original: string;
  text: string;
  /** Of the copy in the scratch folder, if it differs from the original. */
  path?: string;
}

/** The program's own files, as one compile reads them: with a 64-bit `long`. */
export class WidenedFiles {
  readonly #files: ProcessFiles;
  readonly #session: Session;
  readonly #main: number | undefined;
  /** By inode, so that a header is one file by whatever name, as `#pragma once` needs. */
  readonly #sources = new Map<number, Source>();

  constructor(files: ProcessFiles, session: Session, mainPath: string) {
    this.#files = files;
    this.#session = session;
    this.#main = attempt(() => files.stat(mainPath).ino);
  }

  get isAnyChanged(): boolean {
    return [...this.#sources.values()].some(({ path }) => path !== undefined);
  }

  /** The file to read in its place, if any. */
  readonly substitute = (path: string): string | undefined => this.#sourceAt(path)?.[1].path;

  needsFormatCheck(path: string): boolean {
    const source = this.#sourceAt(path)?.[1];
    return source !== undefined && mayMisformat(source.original, source.text);
  }

  /** Takes the compiler's messages, with `-fdiagnostics-parseable-fixits`. */
  fixFormats(messages: string): void {
    const byPath = new Map<string, FixIt[]>();
    for (const [, path = "", line, from, to, text = ""] of messages.matchAll(FIX_IT)) {
      const fixIts = byPath.get(path) ?? [];
      fixIts.push({ line: Number(line), from: Number(from), to: Number(to), text });
      byPath.set(path, fixIts);
    }
    for (const [path, fixIts] of byPath) {
      const found = this.#sourceAt(path);
      if (found) this.#setText(...found, withLengthsFixed(found[1].text, fixIts));
    }
  }

  #sourceAt(path: string): [ino: number, source: Source] | undefined {
    const stat = attempt(() => this.#files.stat(path));
    if (stat?.kind !== "file" || !(stat.ino === this.#main || SOURCE_NAME.test(path))) return undefined;
    let source = this.#sources.get(stat.ino);
    if (!source) {
      const original = latin1toString(copyContent(this.#files.contentOf(path)));
      source = { original, text: original };
      this.#sources.set(stat.ino, source);
      this.#setText(stat.ino, source, widenSource(original));
    }
    return [stat.ino, source];
  }

  #setText(ino: number, source: Source, text: string): void {
    if (text === source.text) return;
    source.text = text;
    source.path = this.#session.place(`widened-${ino}`, writeContent(EMPTY_CONTENT, 0, latin1fromString(text)));
  }
}
