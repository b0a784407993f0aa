import Papa from "papaparse";
import { counted, formatBytes } from "../../src/integrations/widgets/describe.ts";
import { h } from "../../src/integrations/widgets/dom.ts";
import { textBlock, visible } from "../ui/controls.ts";
import { asText, toBase64 } from "../ui/text.ts";
import { extensionOf } from "./paths.ts";

const IMAGES = new Map([
  ["svg", "image/svg+xml"],
  ["jpg", "image/jpeg"],
  ...["jpeg", "png", "gif", "webp", "avif", "bmp"].map((type) => [type, `image/${type}`] as const),
]);
const MOST = { bytes: 2 ** 23, svgBytes: 2 ** 21, rows: 100, columns: 20, cell: 200, characters: 10_000 };

const isTable = (path: string): boolean => ["csv", "tsv"].includes(extensionOf(path));
export const isPicture = (path: string): boolean => IMAGES.has(extensionOf(path));
export const isWorthShowing = (path: string): boolean => isPicture(path) || isTable(path);

const note = (text: string): HTMLElement => h("p", { class: "hint" }, text);

/** In an `<img>` an SVG runs no script and loads nothing. From a data: address it has no origin in a new tab either. */
function picture(path: string, type: string, bytes: Uint8Array): HTMLElement {
  const onerror = (): void => image.replaceWith(note("This file is not an image that the browser can show."));
  const image = h("img", { src: `data:${type};base64,${toBase64(bytes)}`, alt: visible(path), onerror });
  return image;
}

function table(path: string, text: string): HTMLElement {
  const { data } = Papa.parse<string[]>(text, { preview: MOST.rows + 2, skipEmptyLines: true });
  const [head = [], ...body] = data.slice(0, MOST.rows + 1);
  const isNumeric = head
    .slice(0, MOST.columns)
    .map((_, at) => body.every((row) => !Number.isNaN(Number(row[at] ?? 0))));
  const line = (cells: string[], tag: "th" | "td"): HTMLElement => {
    const shown = cells.slice(0, MOST.columns);
    return h(
      "tr",
      {},
      ...shown.map((cell, at) => h(tag, { class: isNumeric[at] ? "number" : "" }, cell.slice(0, MOST.cell))),
    );
  };
  const rows = h("tbody", {}, ...body.map((cells) => line(cells, "td")));
  const grid = h("table", { "aria-label": visible(path) }, h("thead", {}, line(head, "th")), rows);
  const isCut = data.length > MOST.rows + 1 || data.some((cells) => cells.length > MOST.columns);
  const limit = `Only the first ${counted(MOST.rows, "row")} and ${counted(MOST.columns, "column")} are shown.`;
  return h("div", {}, h("div", { class: "scroller", tabindex: 0 }, grid), isCut && note(limit));
}

/** A file as what it is: a picture, a table or text. Nothing in it can run. */
export function fileView(path: string, bytes: Uint8Array): HTMLElement {
  const extension = extensionOf(path);
  const size = formatBytes(bytes.length);
  if (bytes.length > (extension === "svg" ? MOST.svgBytes : MOST.bytes)) {
    return note(`At ${size}, this file is too large to show. Download it instead.`);
  }
  const type = IMAGES.get(extension);
  if (type) return picture(path, type, bytes);
  const text = asText(bytes);
  if (text === undefined) return note(`${size} of data that is not UTF-8 text.`);
  if (text.trim() === "") return note("This file is empty.");
  if (isTable(path)) return table(path, text);
  const isCut = text.length > MOST.characters;
  return h("div", {}, textBlock(text.slice(0, MOST.characters)), isCut && note("Only its start is shown."));
}
