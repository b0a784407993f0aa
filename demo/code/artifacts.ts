import { Download, Image } from "lucide";
import { counted, fill, formatBytes, h } from "../shared.ts";
import { emptyState, iconButton, visible } from "../ui/controls.ts";
import { download } from "../ui/transfer.ts";
import { fileView, isPicture, isWorthShowing } from "./file-view.ts";
import { nameOf } from "./paths.ts";

const MOST_SHOWN = 12;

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

/** The files that the last run wrote. They are drawn only once they are looked at. */
export class ArtifactsPane {
  readonly element = h("div", { class: "artifacts" });
  #undrawn: Record<string, Uint8Array> | undefined = {};

  set artifacts(artifacts: Record<string, Uint8Array>) {
    this.#undrawn = artifacts;
    if (!this.element.hidden) this.onShow();
  }

  onShow(): void {
    const artifacts = this.#undrawn;
    this.#undrawn = undefined;
    if (!artifacts) return;
    const all = Object.keys(artifacts);
    const paths = [...new Set([...all.filter(isPicture), ...all.filter(isWorthShowing), ...all])];
    const rest = paths.length - MOST_SHOWN;
    fill(
      this.element,
      ...paths.slice(0, MOST_SHOWN).map((path) => card(path, artifacts[path] as Uint8Array)),
      rest > 0 && h("p", { class: "hint" }, `The run wrote ${counted(rest, "more file")}. Find them under Files.`),
      paths.length === 0 &&
        emptyState(Image, "No artifacts", "Files that a run writes appear here: images as pictures, CSV as a table."),
    );
  }
}
