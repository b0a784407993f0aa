import { Download, Image } from "lucide";
import type { RunResult, Sandbox } from "sandglass";
import { counted, formatBytes } from "../../src/integrations/widgets/describe.ts";
import { fill, h } from "../../src/integrations/widgets/dom.ts";
import { emptyState, iconButton, visible } from "../ui/controls.ts";
import { download } from "../ui/transfer.ts";
import { fileView, isPicture, isWorthShowing } from "./file-view.ts";
import { isOwn, nameOf, ownFiles } from "./paths.ts";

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

/** `artifacts` leaves out a file that was written as it already was, and a second run should show its chart too. */
export async function writtenBy(
  box: Sandbox,
  { artifacts }: RunResult,
  startedAt: number,
  edited?: string,
): Promise<string[]> {
  const touched = (await ownFiles(box)).filter(
    ({ type, path, modifiedAt }) => type === "file" && modifiedAt > startedAt && path !== edited,
  );
  return [...new Set([...Object.keys(artifacts).filter(isOwn), ...touched.map(({ path }) => path)])];
}

/** The files that the last run wrote. They are drawn only once they are looked at. */
export class ArtifactsPane {
  readonly element = h("div", { class: "artifacts" });
  readonly #box: Sandbox;
  #paths: readonly string[] = [];
  #drawn: readonly string[] | undefined;

  constructor(box: Sandbox) {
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
      this.element,
      ...cards,
      rest > 0 && h("p", { class: "hint" }, `The run wrote ${counted(rest, "more file")}. Find them under Files.`),
      all.length === 0 && emptyState(Image, "No artifacts", "The files that a run writes appear here."),
    );
  }
}
