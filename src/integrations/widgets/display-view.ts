import type { Display } from "sandglass";
import { h, withoutPiledMarks } from "./dom.ts";

type Bundle = Display["data"];

const PICTURE_TYPES = ["image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp"];
const MAX_SVG_CHARACTERS = 2 ** 22;
const MAX_TEXT_CHARACTERS = 20_000;
const MAX_ALT_CHARACTERS = 200;
const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

/** A data: address, since a blob's would have the page's origin if a reader opened the picture in a tab of its own. */
function addressOf(type: string, content: string): string {
  if (type !== "image/svg+xml") return `data:${type};base64,${content}`;
  // Notebooks put SVG straight into HTML, where it needs no namespace.
  const svg = /<svg\b[^<>]*\sxmlns=/.test(content) ? content : content.replace("<svg", `<svg xmlns="${SVG_NAMESPACE}"`);
  return `data:${type},${encodeURIComponent(svg.trim().toWellFormed())}`;
}

/** In an `<img>`, an SVG runs no script and loads nothing. */
async function pictureOf(data: Bundle): Promise<HTMLElement | undefined> {
  const alt = data["text/plain"]?.slice(0, MAX_ALT_CHARACTERS) || "A picture that the program made";
  for (const type of PICTURE_TYPES) {
    const content = data[type];
    if (content === undefined || (type === "image/svg+xml" && content.length > MAX_SVG_CHARACTERS)) continue;
    const image = h("img", { alt, draggable: "false" });
    // Most pictures are drawn for white paper, and many leave it transparent.
    image.style.cssText = "display: block; max-width: 100%; background: #fff; color-scheme: light";
    image.style.maxHeight = "var(--sandglass-picture-height, 85vh)";
    const hasLoaded = await new Promise((resolve) => {
      image.onload = (): void => resolve(true);
      image.onerror = (): void => resolve(false);
      image.src = addressOf(type, content);
    });
    if (hasLoaded) return image;
  }
  return undefined;
}

async function htmlOf(html: string | undefined): Promise<HTMLElement | undefined> {
  if (html === undefined) return undefined;
  // Some objects give their SVG as HTML.
  if (/^\s*<svg\b/.test(html)) return pictureOf({ "image/svg+xml": html });
  // If the sanitizer cannot be loaded, the text will do.
  return import("./safe-html.ts").then(({ safeHtml }) => safeHtml(html)).catch(() => undefined);
}

function textOf(data: Bundle): HTMLElement {
  const types = Object.keys(data).join(", ");
  const text =
    data["text/plain"] ?? data["text/markdown"] ?? data["application/json"] ?? `This ${types} cannot be shown.`;
  const shown = text.length > MAX_TEXT_CHARACTERS ? `${text.slice(0, MAX_TEXT_CHARACTERS)}…` : text;
  const block = h("pre", {}, withoutPiledMarks(shown));
  block.style.cssText = "margin: 0; white-space: pre-wrap; overflow-wrap: anywhere";
  return block;
}

/** The best form of a display that can be shown. Nothing in it runs script, loads anything or styles the page. */
export async function renderDisplay({ data }: Pick<Display, "data">): Promise<HTMLElement> {
  return (await pictureOf(data)) ?? (await htmlOf(data["text/html"])) ?? textOf(data);
}

/** All views of a page take turns, so that in a flood those that have been dropped by their turn cost nothing. */
let lastTurn: Promise<void> = Promise.resolve();

/** One display, and then those that replace it. */
export class DisplayView {
  readonly element: HTMLElement = h("figure", { part: "display" }, h("div"));
  #next: Bundle | undefined;

  /** Frames that come faster than the browser can draw them are passed over. Resolves once this is in place. */
  show(data: Bundle): Promise<void> {
    if (!this.#next) lastTurn = lastTurn.then(() => this.#draw());
    this.#next = data;
    return lastTurn;
  }

  async #draw(): Promise<void> {
    const data = this.#next;
    this.#next = undefined;
    if (!data || !this.element.parentNode) return;
    // Only once it has loaded, or a moving picture would flicker.
    const content = await renderDisplay({ data });
    this.element.firstElementChild?.replaceWith(content);
  }
}
