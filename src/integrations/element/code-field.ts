import type { Language } from "../../protocol/languages.ts";
import { h } from "../widgets/dom.ts";
import type { Mark, RichEditor } from "./rich-editor.ts";

/** A text area, which becomes a full editor once it is about to be seen. A long page so starts light. */
export class CodeField {
  readonly #area: HTMLTextAreaElement = h("textarea", {
    wrap: "off",
    spellcheck: "false",
    autocapitalize: "off",
    oninput: () => this.#onEdit(this.#area.value),
  });
  readonly element = h("div", { part: "editor" }, this.#area);
  readonly #onChange: () => void;
  readonly #sight = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && this.#enrich(), {
    rootMargin: "400px",
  });
  #language: Language | "text" | undefined;
  #mark: Mark | undefined;
  #rich: RichEditor | undefined;
  #text = "";

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  get text(): string {
    return this.#text;
  }

  /** Is not reported as a change. */
  set text(text: string) {
    if (text === this.#text) return;
    this.#keep(text);
    this.#rich?.setText(this.#text);
  }

  set mark(mark: Mark | undefined) {
    this.#mark = mark;
    this.#rich?.update(mark);
  }

  /** With no language while the element is out of the page, which frees the editor. */
  setUp(language?: Language | "text", label = "", isReadOnly = false): void {
    this.#area.ariaLabel = label;
    this.#area.readOnly = isReadOnly;
    this.#rich?.update(this.#mark);
    if (language === this.#language) return;
    this.#language = language;
    this.#rich?.remove();
    this.#rich = undefined;
    this.#sight.disconnect();
    if (language) this.#sight.observe(this.element);
  }

  selectLine(line: number): void {
    if (this.#rich) this.#rich.selectLine(line);
    else {
      const end = this.#text.split("\n", line).join("\n").length;
      this.#area.focus();
      this.#area.setSelectionRange(this.#text.lastIndexOf("\n", end - 1) + 1, end);
    }
  }

  #keep(text: string): void {
    if (this.#area.value !== text) this.#area.value = text;
    // A text area has turned each line ending into "\n", as the editor will.
    this.#text = this.#area.value;
    this.#mark = undefined;
    this.#area.rows = this.#text.split("\n").length;
  }

  #onEdit(text: string): void {
    if (text === this.#text) return;
    this.#keep(text);
    this.#onChange();
  }

  async #enrich(): Promise<void> {
    const language = this.#language;
    if (!language) return;
    // If it cannot be loaded, the text area does the job.
    const replace = await import("./rich-editor.ts").then(({ loadEditor }) => loadEditor(language)).catch(() => {});
    if (language === this.#language) this.#rich ??= replace?.(this.#area, (text) => this.#onEdit(text)) ?? undefined;
    this.#rich?.update(this.#mark);
  }
}
