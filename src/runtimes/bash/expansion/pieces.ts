import { concatenate } from "../../../programs/kit/text.ts";
import { escapePattern } from "../../../programs/pattern/parse.ts";
import type { Task } from "../../../worker/syscalls.ts";
import type { Shell } from "../executor/shell.ts";
import { detached } from "../executor/storage.ts";

/**
 * "quoted" text is kept as it is, "written" text may hold wildcards, and "expanded" text is also split into fields.
 * A "gap" parts the items of a list, and its text joins them where there are no fields.
 */
export type Kind = "quoted" | "written" | "expanded" | "gap";

const PIECE_LENGTH = 16;
const FIELD_UNITS = 100;
export const DEFAULT_IFS = " \t\n";

export const isBlank = (character: string): boolean => character === " " || character === "\n" || character === "\t";

/** The results of a word's parts, before they are joined or split. */
export class Pieces {
  readonly texts: string[] = [];
  readonly kinds: Kind[] = [];
  readonly #shell: Shell;
  #length = 0;

  constructor(shell: Shell) {
    this.#shell = shell;
  }

  add(text: string, kind: Kind): void {
    this.#length += PIECE_LENGTH + text.length;
    this.#shell.ensureRoom(this.#length);
    this.texts.push(text);
    this.kinds.push(kind);
  }

  /** `protect` is applied to the quoted pieces. */
  join(protect?: (text: string) => string): string {
    // Adding strings copies nothing, so a loop that appends to a variable stays linear.
    let whole = "";
    for (const [index, text] of this.texts.entries())
      whole = concatenate(whole, protect && this.kinds[index] === "quoted" ? protect(text) : text);
    return whole;
  }

  /** Splits at the characters of IFS. A field that has wildcards also gets its pattern, under its index. */
  *split(fields: string[], patterns: Map<number, string>): Task<void> {
    const { process, variables } = this.#shell;
    const { texts, kinds } = this;
    const separators = variables.get("IFS") ?? DEFAULT_IFS;
    const mayGlob = texts.some((text, index) => kinds[index] !== "quoted" && /[*?[(]/.test(text));
    let [field, pattern, exists, isWild, followsBlank] = ["", "", false, false, false];
    const append = (text: string, isQuoted: boolean): void => {
      field = concatenate(field, text);
      exists = true;
      followsBlank = false;
      if (!mayGlob) return;
      pattern += isQuoted ? escapePattern(text) : text;
      isWild ||= !isQuoted && /[*?[(]/.test(text);
    };
    const finish = (): void => {
      if (isWild) patterns.set(fields.length, pattern);
      fields.push(detached(field, this.#length));
      this.#length += PIECE_LENGTH;
      this.#shell.ensureRoom(this.#length);
      [field, pattern, exists, isWild] = ["", "", false, false];
    };
    for (const [index, text] of texts.entries()) {
      const kind = kinds[index];
      if (process.spend(FIELD_UNITS)) yield;
      if (kind === "gap") {
        // It counts as the first character of IFS.
        if (exists || (separators !== "" && !isBlank(separators.charAt(0)) && !followsBlank)) finish();
        followsBlank = false;
      } else if (kind !== "expanded") append(text, kind === "quoted");
      else {
        let start = 0;
        for (let at = 0; at < text.length; at++) {
          if ((at & 1023) === 1023 && process.spend(1024 * 30)) yield;
          const isPair = (text.codePointAt(at) as number) > 0xffff;
          const character = isPair ? text.slice(at, ++at + 1) : (text[at] as string);
          if (!separators.includes(character)) continue;
          if (at - +isPair > start) append(text.slice(start, at - +isPair), false);
          start = at + 1;
          const ends: boolean = exists || (!isBlank(character) && !followsBlank);
          followsBlank = isBlank(character) && (exists || followsBlank);
          if (ends) finish();
        }
        if (start < text.length) append(text.slice(start), false);
      }
    }
    if (exists) finish();
  }
}
