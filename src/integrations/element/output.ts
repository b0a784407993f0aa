import ansiRegex from "ansi-regex";
import { fill, h, withoutPiledMarks } from "../widgets/dom.ts";

type Kind = "stdout" | "stderr" | "typed";

/** Enough to read, and little enough that laying it out keeps the page responsive. */
const MOST = { characters: 40_000, lines: 2000, pieces: 500 };
const DRAW_EVERY_MS = 50;

/** Leaves out escapes, and what a carriage return wrote over, as in a progress bar. */
function readable(text: string): string[] {
  const lines = withoutPiledMarks(text.replace(ansiRegex(), "")).split(/\r?\n/);
  return lines.map((line) => line.slice(line.lastIndexOf("\r", line.length - 2) + 1));
}

/** What a program printed, as text, and the field in which it is answered. */
export class Output {
  readonly #text = h("samp");
  readonly #field = h("input", {
    part: "input",
    "aria-label": "Input for the program",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    enterkeyhint: "send",
    hidden: true,
    onkeydown: (event: KeyboardEvent) => this.#onKey(event),
  });
  readonly endButton = h("button", { part: "button", hidden: true, onclick: () => this.#reply(null) }, "End input");
  readonly element = h(
    "pre",
    { part: "output", role: "log", "aria-label": "Output", tabindex: 0, hidden: true },
    this.#text,
    this.#field,
  );
  #pieces: { kind: Kind; text: string }[] = [];
  #isCut = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #answer: ((line: string | null) => void) | undefined;
  readonly #onLeave: () => void;

  /** `onLeave` must move the focus, which is on something that is about to be hidden. */
  constructor(onLeave: () => void) {
    this.#onLeave = onLeave;
  }

  clear(): void {
    [this.#pieces, this.#isCut] = [[], false];
    this.finish();
  }

  add(kind: Kind, text: string): void {
    const last = this.#pieces.at(-1);
    if (last?.kind === kind) last.text += text;
    else this.#pieces.push({ kind, text });
    // Keeps a screen reader from reading all of it again at each redraw.
    this.element.ariaBusy = "true";
    this.#timer ??= setTimeout(() => this.#draw(), DRAW_EVERY_MS);
  }

  /** Null when the reader ends the input. */
  ask(): Promise<string | null> {
    const isFirst = this.#field.hidden;
    this.#field.hidden = this.endButton.hidden = false;
    this.#draw();
    // Only from within the element: the reader may have moved on to another.
    if (isFirst && this.element.parentElement?.matches(":focus-within")) this.#field.focus();
    return new Promise((resolve) => {
      this.#answer = resolve;
    });
  }

  finish(): void {
    this.#reply(null);
    this.#field.value = "";
    this.#draw();
  }

  #onKey(event: KeyboardEvent): void {
    const isEnd = event.ctrlKey && event.key === "d";
    if (!isEnd && (event.key !== "Enter" || event.isComposing)) return;
    event.preventDefault();
    if (this.#answer) this.#reply(isEnd ? null : this.#field.value);
  }

  /** The field stays between lines, so that a phone's keyboard does too. */
  #reply(line: string | null): void {
    if (line === null) {
      if (this.#field.matches(":focus") || this.endButton.matches(":focus")) this.#onLeave();
      this.#field.hidden = this.endButton.hidden = true;
    } else {
      this.add("typed", `${line}\n`);
      this.#field.value = "";
    }
    this.#answer?.(line);
    this.#answer = undefined;
  }

  #draw(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const spans: HTMLElement[] = [];
    const room = { ...MOST };
    for (const piece of this.#pieces.toReversed()) {
      if (Math.min(room.characters, room.lines, room.pieces--) <= 0) break;
      const lines = readable(piece.text.slice(-room.characters));
      this.#isCut ||= piece.text.length > room.characters || lines.length > room.lines;
      spans.unshift(h("span", { class: piece.kind }, lines.slice(-room.lines).join("\n")));
      piece.text = piece.text.slice(-room.characters);
      room.characters -= piece.text.length;
      room.lines -= lines.length - 1;
    }
    this.#isCut ||= this.#pieces.splice(0, this.#pieces.length - spans.length).length > 0;
    const { element } = this;
    const isAtEnd = element.scrollHeight - element.scrollTop - element.clientHeight < 8;
    fill(this.#text, this.#isCut && h("span", { class: "note" }, "Earlier output is not shown.\n"), ...spans);
    element.hidden = spans.length === 0 && this.#field.hidden;
    element.ariaBusy = "false";
    if (isAtEnd) element.scrollTop = element.scrollHeight;
  }
}
