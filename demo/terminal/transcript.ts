import { h } from "../../src/integrations/widgets/dom.ts";
import type { Place } from "../../src/integrations/widgets/error-places.ts";
import { Screen } from "./screen.ts";
import { copyOf } from "./screen-copy.ts";

/** As a screen's scrollback does, these let go of what is oldest. */
const MAX_FIGURES = 100;
const MAX_CHARACTERS = 2 ** 20;

/**
 * Text and figures, one below the other. A terminal can hold only text, so when a figure comes, the screen's text is
 * copied into a block above that figure, and the screen starts afresh below it.
 */
export class Transcript {
  readonly element: HTMLElement;
  readonly screen: Screen;
  /** Pairs of a block of text and the figure after it. */
  readonly #earlier = h("div", { class: "earlier" });
  readonly #goTo: (place: Place) => void;
  /** Text for the screen, and the blocks that it is to be copied into. */
  #queue: (string | HTMLElement)[] = [];
  #working: Promise<void> | undefined;
  #isFollowing = true;

  constructor(goTo: (place: Place) => void, signal: AbortSignal) {
    this.#goTo = goTo;
    this.screen = new Screen("Console", goTo, signal);
    this.element = h("div", { class: "console" }, this.#earlier, this.screen.element);
    this.#followTheEnd(signal);
  }

  clear(): void {
    this.#queue = [];
    this.#earlier.replaceChildren();
    delete this.#earlier.dataset.note;
    this.#isFollowing = true;
    this.screen.clear();
  }

  write(text: string): void {
    if (this.#working) this.#queue.push(text);
    else this.screen.write(text);
  }

  add(figure: HTMLElement): void {
    const block = h("pre");
    this.#earlier.append(block, figure);
    if (this.#earlier.childElementCount > 2 * MAX_FIGURES) this.#dropOldest();
    this.#queue.push(block);
    this.#working ??= this.#work();
  }

  /** Resolves once all that was written has gone to the screen. */
  async caughtUp(): Promise<void> {
    while (this.#working) await this.#working;
  }

  async #work(): Promise<void> {
    // Not at once, so that `#working` is set before this can end.
    await null;
    for (let next = this.#queue.shift(); next !== undefined; next = this.#queue.shift()) {
      if (typeof next === "string") this.screen.write(next);
      else if (next.parentNode) await this.#copyInto(next);
    }
    this.#working = undefined;
  }

  async #copyInto(block: HTMLElement): Promise<void> {
    await this.screen.drawn();
    // A flood or a new run has dropped it meanwhile.
    if (!block.isConnected) return;
    block.append(copyOf(this.screen.xterm.buffer.active, this.#goTo));
    this.screen.clear();
    while (this.#earlier.firstChild !== block && this.#earlier.textContent.length > MAX_CHARACTERS) this.#dropOldest();
  }

  #dropOldest(): void {
    this.#earlier.firstChild?.remove();
    this.#earlier.firstChild?.remove();
    this.#earlier.dataset.note = "Earlier output was dropped.";
  }

  /** Keeps the end in view, unless the reader has scrolled up from it. */
  #followTheEnd(signal: AbortSignal): void {
    const { element } = this;
    let lastTop = 0;
    element.addEventListener("scroll", () => {
      const isAtEnd = element.scrollTop + element.clientHeight >= element.scrollHeight - 2;
      if (isAtEnd || element.scrollTop < lastTop) this.#isFollowing = isAtEnd;
      lastTop = element.scrollTop;
    });
    const sizes = new ResizeObserver(() => this.#isFollowing && element.scrollTo(0, element.scrollHeight));
    sizes.observe(this.#earlier);
    sizes.observe(this.screen.element);
    signal.addEventListener("abort", () => sizes.disconnect());
  }
}
