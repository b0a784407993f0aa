import { fill, h } from "../../widgets/dom.ts";
import { CLEAR_SCREEN, coloured, readableLines, stylesIn } from "./ansi.ts";

export type Kind = "stdout" | "stderr" | "typed";

/** Enough to read, and little enough that laying it out keeps the page responsive. */
const MAX = { characters: 40_000, lines: 2000, pieces: 500, spans: 4000 };
/** Of the styles that a program has set and not reset, which hold for what it prints after an answer. */
const MAX_CARRIED_CHARACTERS = 200;

/** A stretch of text between two displays, of which only the end is kept. */
export class TextBlock {
  readonly #text = h("samp");
  readonly element: HTMLElement = h("pre", {}, this.#text);
  #pieces: { kind: Kind; text: string }[] = [];
  #isCut = false;

  get isEmpty(): boolean {
    return this.#pieces.length === 0;
  }

  add(kind: Kind, text: string): void {
    const screens = text.split(CLEAR_SCREEN);
    if (screens.length > 1) this.#pieces = [];
    const last = this.#pieces.at(-1);
    if (last?.kind === kind) {
      last.text += screens.at(-1);
      return;
    }
    const before = this.#pieces.at(-2)?.kind === kind ? (this.#pieces.at(-2)?.text ?? "") : "";
    this.#pieces.push({ kind, text: stylesIn(before.slice(-MAX_CARRIED_CHARACTERS)) + screens.at(-1) });
  }

  /** A prompt is no error, though `getpass` and some others write theirs to stderr. */
  endWithPrompt(): void {
    const last = this.#pieces.at(-1);
    if (last?.kind === "stderr" && !last.text.includes("\n")) last.kind = "stdout";
  }

  draw(): void {
    const spans: HTMLElement[] = [];
    const room = { ...MAX };
    for (const piece of this.#pieces.toReversed()) {
      if (Math.min(room.characters, room.lines, room.pieces--) <= 0) break;
      const lines = readableLines(piece.text.slice(-room.characters));
      const nodes = coloured(lines.slice(-room.lines).join("\n"), Math.max(0, room.spans));
      this.#isCut ||= piece.text.length > room.characters || lines.length > room.lines;
      spans.unshift(h("span", { class: piece.kind }, ...nodes));
      piece.text = piece.text.slice(-room.characters);
      room.characters -= piece.text.length;
      room.lines -= lines.length - 1;
      room.spans -= nodes.length;
    }
    this.#isCut ||= this.#pieces.splice(0, this.#pieces.length - spans.length).length > 0;
    fill(this.#text, this.#isCut && h("span", { class: "note" }, "Earlier output is not shown.\n"), ...spans);
  }
}
