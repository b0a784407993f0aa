import type { Note } from "../../protocol/messages.ts";

const MAX_NOTES = 2000;

/** What a run has done that its file changes do not show, until the page is told. */
export class Notes {
  #notes: Note[] = [];
  #dropped = 0;

  add(note: Note): void {
    if (this.#notes.length < MAX_NOTES) this.#notes.push(note);
    else this.#dropped++;
  }

  take(): Note[] | undefined {
    if (this.#notes.length === 0) return undefined;
    const notes: Note[] = this.#dropped > 0 ? [...this.#notes, { kind: "dropped", count: this.#dropped }] : this.#notes;
    [this.#notes, this.#dropped] = [[], 0];
    return notes;
  }
}
