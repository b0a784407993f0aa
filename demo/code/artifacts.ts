import { Download, Image } from "lucide";
import type { Sandbox } from "sandglass";
import { counted, formatBytes } from "../../src/integrations/widgets/describe.ts";
import { fill, h } from "../../src/integrations/widgets/dom.ts";
import { emptyState, iconButton, visible } from "../ui/controls.ts";
import { download } from "../ui/transfer.ts";
import type { DisplaysPane } from "./displays.ts";
import { fileView, isPicture, isWorthShowing } from "./file-view.ts";
import { nameOf } from "./paths.ts";

const MAX_SHOWN = 12;

function card(path: string, bytes: Uint8Array): HTMLElement {
  const name = visible(path);
  const caption = h(
    "figcaption",
    {},
    h("span", { class: "name", title: name }, name),
    h("span", { class: "hint" }, formatBytes(bytes.length)),
    iconButton(Download, `Download ${name}`, () => download(nameOf(path), bytes)),
  );
  return h("figure", {}, caption, fileView(path, bytes));
}

/** The last run's displays, and the files that it wrote. Those are drawn only once they are looked at. */
export class ArtifactsPane {
  readonly element = h("div", { class: "artifacts" });
  readonly #files = h("div", { class: "written" });
  readonly #box: Sandbox;
  #paths: readonly string[] = [];
  #drawn: readonly string[] | undefined;

  constructor(box: Sandbox, displays: DisplaysPane) {
    this.element.append(displays.element, this.#files);
    this.#box = box;
  }

  async setPaths(paths: readonly string[]): Promise<void> {
    this.#paths = paths;
    if (!this.element.hidden) await this.onShow();
  }

  async onShow(): Promise<void> {
    const all = this.#paths;
    if (all === this.#drawn) return;
    const shown = [...new Set([...all.filter(isPicture), ...all.filter(isWorthShowing), ...all])].slice(0, MAX_SHOWN);
    // A file may have been removed since.
    const cardOf = (path: string) =>
      this.#box.files.read(path, { as: "bytes" }).then(
        (bytes) => card(path, bytes),
        () => undefined,
      );
    const cards = await Promise.all(shown.map(cardOf));
    if (all !== this.#paths) return;
    this.#drawn = all;
    const rest = all.length - MAX_SHOWN;
    fill(
      this.#files,
      ...cards,
      rest > 0 && h("p", { class: "hint" }, `The run wrote ${counted(rest, "more file")}. Find them under Files.`),
      all.length === 0 &&
        emptyState(Image, "No artifacts", "What a run draws, and the files that it writes, appear here."),
    );
  }
}
