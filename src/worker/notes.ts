import type { Note } from "./protocol.ts";

const MOST_NOTES = 2000;
/** More than the page keeps, so that it masks a secret before it cuts one. */
const LONGEST_COMMAND = 16_384;

/** What a run has done that its file changes do not show, until the page is told. */
export class Notes {
  #notes: Note[] = [];
  #dropped = 0;

  add(note: Note): void {
    if (this.#notes.length < MOST_NOTES) this.#notes.push(note);
    else this.#dropped++;
  }

  take(): Note[] | undefined {
    if (this.#notes.length === 0) return undefined;
    const notes: Note[] = this.#dropped > 0 ? [...this.#notes, { kind: "dropped", count: this.#dropped }] : this.#notes;
    [this.#notes, this.#dropped] = [[], 0];
    return notes;
  }
}

export function shortened(argv: readonly string[]): string[] {
  const words: string[] = [];
  let room = LONGEST_COMMAND;
  for (const word of argv) {
    words.push(word.slice(0, room));
    room -= word.length + 1;
    if (room <= 0) break;
  }
  return words;
}
