import type { Display } from "sandglass";
import type { Output } from "./output.ts";
import type { Kind } from "./text-block.ts";

type Entry = { readonly kind: Kind; readonly text: string } | { readonly display: Display; readonly caption?: string };

/** Puts a run's text and displays in order, and for a stepped run keeps them, to show the output as it was at a step. */
export class Transcript {
  readonly #output: Output;
  /** Each with how much of the run's output came before it. */
  readonly #entries: [offset: number, entry: Entry][] | undefined;
  /** Displays are heard at once, and the text before them may still be on its way. */
  readonly #early: Display[] = [];
  #length = 0;
  #shownUpTo = Number.POSITIVE_INFINITY;

  constructor(output: Output, isKept: boolean) {
    this.#output = output;
    this.#entries = isKept ? [] : undefined;
  }

  get length(): number {
    return this.#length;
  }

  print(kind: "stdout" | "stderr", text: string): void {
    this.#add({ kind, text });
    this.#length += text.length;
    this.#catchUp();
  }

  /** The output has echoed it already. */
  noteTyped(line: string): void {
    this.#entries?.push([this.#length, { kind: "typed", text: line }]);
  }

  display(display: Display): void {
    this.#early.push(display);
    this.#catchUp();
  }

  /** A picture that the program wrote to a file. */
  showFile(path: string, data: Display["data"]): void {
    this.#add({ display: { data, outputOffset: this.#length }, caption: path });
  }

  showUpTo(end: number): void {
    if (Math.min(end, this.#length + 1) === Math.min(this.#shownUpTo, this.#length + 1)) return;
    this.#shownUpTo = end;
    this.#output.clear();
    for (const [offset, entry] of this.#entries ?? []) {
      if (offset > end) break;
      this.#show(
        "text" in entry && entry.kind !== "typed" ? { ...entry, text: entry.text.slice(0, end - offset) } : entry,
      );
    }
    this.#output.draw();
  }

  #catchUp(): void {
    const later = this.#early.findIndex(({ outputOffset }) => outputOffset > this.#length);
    for (const display of this.#early.splice(0, later < 0 ? this.#early.length : later)) this.#add({ display });
  }

  #add(entry: Entry): void {
    const id = "display" in entry ? entry.display.id : undefined;
    const replaced =
      id === undefined ? undefined : this.#entries?.find(([, old]) => "display" in old && old.display.id === id);
    if (replaced) replaced[1] = entry;
    else this.#entries?.push([this.#length, entry]);
    this.#show(entry);
  }

  #show(entry: Entry): void {
    if ("text" in entry) this.#output.add(entry.kind, entry.text);
    else this.#output.display(entry.display, entry.caption);
  }
}
