import { type PatchHunk, readHunk, reversed } from "../../diff/patch-parser.ts";
import { Failure } from "../../kit/messages.ts";
import { asBytes, fromBytes } from "../../kit/text.ts";
import { refusal } from "../failures.ts";
import type { BinaryHunk } from "./binary.ts";

/** One side of a file's patch. With no path, the file is not there. */
interface Side {
  path?: string | undefined;
  mode?: number;
  id?: string;
}

export interface FileChange {
  before: Side;
  after: Side;
  isCopy?: boolean;
  hunks: PatchHunk[];
  /** For a binary file: forward, then backward. None if the patch only says that it differs. */
  binary?: BinaryHunk[];
}

const ESCAPES: Readonly<Record<string, string>> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  const byte = (_: string, code: string): string =>
    code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code);
  return fromBytes(asBytes(name.slice(1, name.lastIndexOf('"'))).replace(/\\([0-3][0-7]{2}|.)/g, byte));
}

function stripped(name: string, count: number): string {
  const names = unquoted(name).split(/\/+/);
  return names.slice(Math.min(count, names.length - 1)).join("/");
}

/** In `diff --git a/x y b/x y` only the two being the same tells where the first ends. A rename names them again. */
function nameInHeader(names: string, strip: number): string | undefined {
  const middle = names.length >> 1;
  const [first, second] = [names.slice(0, middle), names.slice(middle + 1)].map((name) => stripped(name, strip));
  return first === second ? first : undefined;
}

/** Takes in one of the lines that follow `diff --git`. False if it is none of them. */
function readHeaderLine(change: FileChange, line: string): boolean {
  const { before, after } = change;
  const [, key, value = ""] =
    /^((?:old|new|new file|deleted file) mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index) (.*)/.exec(
      line,
    ) ?? [];
  if (key === undefined) return false;
  if (key.endsWith("mode")) (key.startsWith("new") ? after : before).mode = Number.parseInt(value, 8);
  if (key.endsWith("file mode")) (key.startsWith("new") ? before : after).path = undefined;
  if (/from$|to$/.test(key)) (key.endsWith("to") ? after : before).path = unquoted(value);
  if (key === "index") [before.id, after.id] = value.split(/\.\.| /) as [string, string];
  change.isCopy ||= key.startsWith("copy");
  return true;
}

/** Puts the right counts in each `@@` line, for a patch that was written or edited by hand. */
export function recounted(lines: readonly string[]): string[] {
  return lines.map((line, first) => {
    const [header, from, to] = /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@/.exec(line) ?? [];
    if (!header) return line;
    const isNextFile = (at: number): boolean => /^--- /.test(lines[at] ?? "") && /^\+\+\+ /.test(lines[at + 1] ?? "");
    const counts = { old: 0, fresh: 0 };
    for (let at = first + 1; /^[ \n+\\-]/.test(lines[at] ?? "") && !isNextFile(at); at++) {
      counts.old += Number(/^[ \n-]/.test(lines[at] as string));
      counts.fresh += Number(/^[ \n+]/.test(lines[at] as string));
    }
    return `@@ -${from},${counts.old} +${to},${counts.fresh} @@\n`;
  });
}

class PatchReader {
  readonly #lines: readonly string[];
  readonly #strip: number;
  #at = 0;

  constructor(lines: readonly string[], strip: number) {
    this.#lines = lines;
    this.#strip = strip;
  }

  get #line(): string {
    return this.#lines[this.#at]?.replace(/\r?\n$/, "") ?? "";
  }

  get #isAtNames(): boolean {
    return this.#line.startsWith("--- ") && this.#lines[this.#at + 1]?.startsWith("+++ ") === true;
  }

  read(): FileChange[] {
    const changes: FileChange[] = [];
    while (this.#at < this.#lines.length) {
      if (this.#line.startsWith("diff --git ") || this.#isAtNames) changes.push(this.#readFile());
      else if (/^@@ -\d/.test(this.#line))
        throw refusal(`patch fragment without header at line ${this.#at + 1}: ${this.#line}`, 128);
      else this.#at++;
    }
    return changes;
  }

  #readFile(): FileChange {
    const isGits = !this.#isAtNames;
    const path = isGits ? nameInHeader(this.#line.slice("diff --git ".length), this.#strip) : undefined;
    const change: FileChange = { before: { path }, after: { path }, hunks: [] };
    if (isGits) for (this.#at++; readHeaderLine(change, this.#line); ) this.#at++;
    if (this.#isAtNames) {
      for (const side of [change.before, change.after]) {
        const [name = "", time = ""] = this.#line.slice(4).split("\t");
        side.path =
          name === "/dev/null" || time.startsWith("1970-01-01 00:00:00") ? undefined : stripped(name, this.#strip);
        this.#at++;
      }
      // `diff -u x.orig x` is no rename.
      if (!isGits && change.before.path && change.after.path) change.before.path = change.after.path;
    }
    if (change.before.path === undefined && change.after.path === undefined)
      throw refusal(`git diff header lacks filename information (line ${this.#at})`, 128);
    if (/^(GIT binary patch|Binary files .* differ)$/.test(this.#line)) change.binary = this.#readBinary();
    for (let hunk = this.#readHunk(); hunk; hunk = this.#readHunk()) change.hunks.push(hunk);
    return change;
  }

  #readHunk(): PatchHunk | undefined {
    try {
      const hunk = readHunk(this.#lines, this.#at);
      this.#at += hunk?.source.length ?? 0;
      return hunk;
    } catch (error) {
      throw error instanceof Failure ? refusal(`corrupt patch at line ${/\d+/.exec(error.message)}`, 128) : error;
    }
  }

  #readBinary(): BinaryHunk[] {
    const hunks: BinaryHunk[] = [];
    for (this.#at++; /^(literal|delta) \d+$/.test(this.#line); this.#at++) {
      const [kind, size] = this.#line.split(" ");
      const first = ++this.#at;
      while (this.#line !== "") this.#at++;
      hunks.push({ isDelta: kind === "delta", size: Number(size), lines: this.#lines.slice(first, this.#at) });
    }
    return hunks;
  }
}

/** Reads git's patches and plain unified diffs, and passes over what is around them. */
export const readPatch = (lines: readonly string[], strip: number): FileChange[] =>
  new PatchReader(lines, strip).read();

export function reversedChange({ before, after, hunks, binary, isCopy }: FileChange): FileChange {
  return { before: after, after: before, isCopy, hunks: hunks.map(reversed), binary: binary?.slice(1) };
}
