import { fill, h } from "../../widgets/dom.ts";
import type { View } from "../view.ts";
import { Output } from "./output.ts";
import { resultsSheet } from "./styles.ts";

/** The parts of an element that show a run. */
export class Results {
  readonly output = new Output();
  /** Holds the stepper. */
  readonly steps: HTMLElement = h("div");
  /** Closes a drawing that takes keys, so that the program goes on to its end. */
  readonly closeButton: HTMLElement = h("button", { part: "button", hidden: true }, "Close the drawing");
  readonly #view: View;
  readonly #hint = h("p", { part: "hint", hidden: true });
  readonly #progress = h("progress", { "aria-label": "Loading", hidden: true });

  constructor(view: View) {
    this.#view = view;
    view.root.adoptedStyleSheets = [...view.root.adoptedStyleSheets, resultsSheet()];
    view.report.before(this.output.input.endButton, this.closeButton);
    view.report.append(this.#progress);
    view.tests.before(h("div", { class: "results" }, this.steps, this.output.element, this.#hint));
    this.clear();
  }

  clear(): void {
    this.output.clear();
    this.steps.replaceChildren();
    this.#hint.hidden = this.#progress.hidden = true;
    this.#view.code.mark = undefined;
  }

  say(text: string, tone?: "success" | "error"): void {
    this.#view.say(text, tone);
    this.#progress.hidden = true;
  }

  /** With no fraction if the size is not known. */
  showLoading(title: string, fraction: number | undefined): void {
    const text = `Loading ${title}…`;
    // The same text again would be read aloud again.
    if (this.#progress.hidden || this.#progress.title !== text) this.#view.say(text);
    Object.assign(this.#progress, { hidden: false, title: text });
    if (fraction === undefined) this.#progress.removeAttribute("value");
    else this.#progress.value = fraction;
  }

  showHint(line: number | undefined, sentence: string | undefined, isError: boolean): void {
    const onclick = (): void => this.#view.code.selectLine(line ?? 1);
    fill(this.#hint, line !== undefined && h("button", { class: "link", onclick }, `Go to line ${line}`), sentence);
    this.#hint.className = isError ? "" : "plain";
    this.#hint.hidden = line === undefined && sentence === undefined;
  }
}
