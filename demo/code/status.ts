import { formatBytes } from "../../src/integrations/widgets/describe.ts";
import { type Child, fill, h } from "../../src/integrations/widgets/dom.ts";
import { loadRuntime } from "../../src/integrations/widgets/running.ts";
import { LANGUAGES, type Language } from "../../src/protocol/languages.ts";

export type Tone = "idle" | "busy" | "success" | "error";

/** One sentence on what is going on, and the next step that it suggests. */
export class Status {
  readonly #text = h("span", { role: "status" });
  readonly #next = h("span", { class: "next" });
  readonly element = h("div", { class: "status" }, this.#text, this.#next);

  say(text: string, tone: Tone, ...next: Child[]): void {
    this.element.dataset.tone = tone;
    if (this.#text.textContent !== text) this.#text.textContent = text;
    fill(this.#next, ...next);
  }

  /** Loads a runtime behind a progress bar. */
  async load(language: Language, signal: AbortSignal): Promise<void> {
    const { title } = LANGUAGES[language];
    const bar = h("progress", { "aria-label": `Loading ${title}` });
    try {
      await loadRuntime(language, signal, (done, total) => {
        bar.value = done / total;
        this.say(`Loading ${title}…`, "busy", bar, `${formatBytes(done)} of ${formatBytes(total)}`);
      });
    } catch (cause) {
      if (navigator.onLine) throw cause;
      throw new Error(`You are offline, and ${title} has not been downloaded yet. Run it once with a connection.`, {
        cause,
      });
    }
  }
}
