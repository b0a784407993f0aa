import type { PackageProgress } from "sandglass/python-packages";
import { formatBytes } from "../../src/integrations/widgets/describe.ts";
import { type Child, fill, h } from "../../src/integrations/widgets/dom.ts";
import { loadRuntime } from "../../src/integrations/widgets/running.ts";
import type { Launch } from "./launch.ts";

export type Tone = "idle" | "busy" | "success" | "error";

/** One sentence on what is going on, and the next step that it suggests. */
export class Status {
  readonly #text = h("span", { role: "status" });
  readonly #next = h("span", { class: "next" });
  readonly #fetching = h("span", { class: "next fetching", hidden: true });
  readonly element = h("div", { class: "status" }, this.#text, this.#next, this.#fetching);
  readonly #packages = new Map<string, PackageProgress>();

  say(text: string, tone: Tone, ...next: Child[]): void {
    this.element.dataset.tone = tone;
    if (this.#text.textContent !== text) this.#text.textContent = text;
    fill(this.#next, ...next);
  }

  /** Loads a runtime behind a progress bar. */
  async load({ title, runtime }: NonNullable<Launch["needs"]>, signal: AbortSignal): Promise<void> {
    const bar = h("progress", { "aria-label": `Loading ${title}` });
    try {
      await loadRuntime(runtime, signal, (done, total) => {
        bar.value = done / total;
        this.say(`Loading ${title}…`, "busy", bar, `${formatBytes(done)} of ${formatBytes(total)}`);
      });
    } catch (cause) {
      if (signal.aborted) return;
      if (navigator.onLine) throw cause;
      throw new Error(`You are offline, and ${title} has not been downloaded yet. Run it once with a connection.`, {
        cause,
      });
    }
  }

  /** On a line of its own, since a command in the Shell can fetch packages too. */
  showPackage(progress: PackageProgress): void {
    this.#packages.set(progress.name, progress);
    const all = [...this.#packages.values()];
    const unfinished = all.filter(({ loadedBytes, totalBytes }) => loadedBytes !== totalBytes).map(({ name }) => name);
    const loaded = all.reduce((sum, { loadedBytes }) => sum + loadedBytes, 0);
    const total = all.reduce((sum, { totalBytes }) => sum + (totalBytes ?? Number.NaN), 0);
    const bar = h("progress", { "aria-label": "Fetching packages", value: total > 0 && loaded / total });
    fill(this.#fetching, h("span", { class: "name" }, `Fetching ${unfinished.join(", ")}`), bar, formatBytes(loaded));
    this.#fetching.hidden = false;
    if (unfinished.length === 0) this.forgetPackages();
  }

  forgetPackages(): void {
    this.#packages.clear();
    this.#fetching.hidden = true;
  }
}
