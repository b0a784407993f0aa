import type { Display } from "sandglass";
import { DisplayView } from "../../widgets/display-view.ts";
import { h } from "../../widgets/dom.ts";
import { InputField } from "./input-field.ts";
import { type Kind, TextBlock } from "./text-block.ts";

const DRAW_EVERY_MS = 50;
/** Text blocks and displays together. */
const MAX_BLOCKS = 100;
const NEAR_END_PIXELS = 8;

/** What a program printed and showed, in order, and the field in which it is answered. */
export class Output {
  readonly element: HTMLElement = h("div", {
    part: "output",
    role: "log",
    "aria-label": "Output",
    tabindex: 0,
    hidden: true,
  });
  // Not to the Run button: one Enter too many would start the program again.
  readonly input = new InputField(() => this.element.focus({ preventScroll: true }));
  /** The last display that has an id, which is what a turtle's keys and clicks belong to. */
  drawing: HTMLElement | undefined;
  #block = new TextBlock();
  #views = new Map<string, DisplayView>();
  #drawn: Promise<unknown> = Promise.resolve();
  #timer: ReturnType<typeof setTimeout> | undefined;
  readonly #note = h("pre", { class: "note" }, "Earlier output is not shown.");

  /** Resolves once each display so far is on the page. */
  get drawn(): Promise<unknown> {
    return this.#drawn;
  }

  clear(): void {
    this.input.close();
    this.#views = new Map();
    this.drawing = undefined;
    this.element.replaceChildren();
    this.#startBlock();
    this.draw();
  }

  add(kind: Kind, text: string): void {
    if (text === "") return;
    this.#block.add(kind, text);
    this.#drawSoon();
  }

  display({ data, id }: Pick<Display, "data" | "id">, caption?: string): void {
    const known = id === undefined ? undefined : this.#views.get(id);
    const view = known ?? new DisplayView();
    if (!known) this.#place(view, caption);
    this.#drawn = view.show(data);
    if (id === undefined) return;
    this.#views.set(id, view);
    if ("image/svg+xml" in data) this.drawing = view.element;
  }

  /** Null when the reader ends the input. */
  async ask(isSecret: boolean): Promise<string | null> {
    const { input } = this;
    const isFirst = input.element.hidden;
    const answered = input.ask(isSecret);
    this.#block.endWithPrompt();
    this.draw();
    // Only from within the element: the reader may have moved on to another.
    const hasFocus = (this.element.getRootNode() as ShadowRoot).activeElement !== null;
    if (hasFocus && (isFirst || this.drawing?.matches(":focus"))) input.element.focus();
    const line = await answered;
    // A terminal shows nothing of a password, not even its Enter, so programs print that themselves.
    if (line !== null && !isSecret) this.add("typed", line);
    return line;
  }

  draw(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const { element } = this;
    const block = this.#block.element;
    const following = [element, block].filter(
      (each) => each.scrollHeight - each.scrollTop - each.clientHeight < NEAR_END_PIXELS,
    );
    this.#block.draw();
    block.hidden = this.#block.isEmpty && this.input.element.hidden;
    element.hidden = !element.querySelector(":scope > :not([hidden])") && !element.matches(":focus");
    element.ariaBusy = "false";
    // What scrolls must be in the keyboard's reach.
    if (block.scrollHeight > block.clientHeight) block.tabIndex = 0;
    for (const each of following) each.scrollTop = each.scrollHeight;
  }

  #drawSoon(): void {
    // Keeps a screen reader from reading all of it again at each redraw.
    this.element.ariaBusy = "true";
    this.#timer ??= setTimeout(() => this.draw(), DRAW_EVERY_MS);
  }

  #place(view: DisplayView, caption: string | undefined): void {
    const { element, input } = this;
    const hadFocus = input.element.matches(":focus");
    const ended = this.#block;
    ended.draw();
    ended.element.hidden = false;
    if (caption !== undefined) view.element.append(h("figcaption", {}, caption));
    element.append(view.element);
    element.hidden = false;
    this.#startBlock();
    if (ended.isEmpty) ended.element.remove();
    if (hadFocus) {
      this.#block.element.hidden = false;
      input.element.focus({ preventScroll: true });
    }
    if (element.childElementCount > MAX_BLOCKS) {
      for (const old of [...element.children].slice(0, -MAX_BLOCKS)) old.remove();
      element.prepend(this.#note);
    }
    this.#drawSoon();
  }

  #startBlock(): void {
    this.#block = new TextBlock();
    this.#block.element.hidden = true;
    this.#block.element.append(this.input.element);
    this.element.append(this.#block.element);
  }
}
