import { formatBytes } from "../widgets/describe.ts";
import { fill, h } from "../widgets/dom.ts";
import { builtInLanguageNamed } from "../widgets/language.ts";
import { messageOf } from "../widgets/message-of.ts";
import { readSaved, writeSaved } from "../widgets/saved.ts";
import { CodeField } from "./code-field.ts";
import type { DataFile } from "./exercise.ts";

export type Content = string | Uint8Array;

const MAX_SHOWN_CHARACTERS = 20_000;

/** By address, so that snippets with one file share its download. */
const downloads = new Map<string, Promise<Uint8Array>>();

async function download(url: string, path: string): Promise<Uint8Array> {
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    // Many servers answer for a missing file with the site's front page.
    const isPage =
      response.headers.get("content-type")?.startsWith("text/html") &&
      /\.(?!html?$|php$)\w+$/i.test(new URL(url).pathname);
    if (isPage) throw new Error("the server sent a web page");
    return new Uint8Array(await response.arrayBuffer());
  } catch (error) {
    downloads.delete(url);
    throw new Error(`The file ${path} could not be fetched from ${url}: ${messageOf(error)}.`);
  }
}

function originalOf({ src, text, path }: DataFile): Promise<Content> {
  if (src === null) return Promise.resolve(text);
  const url = new URL(src, document.baseURI).href;
  if (!downloads.has(url)) downloads.set(url, download(url, path));
  return downloads.get(url) as Promise<Uint8Array>;
}

/** As an editor would open it: by its byte order mark, else as UTF-8, else as Windows saves. Undefined if it is binary. */
function textOf(content: Content): string | undefined {
  if (typeof content === "string") return content;
  const marked = { "255,254": "utf-16le", "254,255": "utf-16be" }[content.subarray(0, 2).join()];
  if (!marked && content.includes(0)) return undefined;
  try {
    return new TextDecoder(marked, { fatal: true }).decode(content);
  } catch {
    return new TextDecoder("windows-1252").decode(content);
  }
}

/** One `data-file`. It is fetched when the reader opens it or runs the program. */
class FileEntry {
  readonly file: DataFile;
  readonly element: HTMLDetailsElement;
  readonly #savedAs: string | undefined;
  readonly #onEdit: () => void;
  readonly #body = h("div");
  #edit: string | null;
  #isDrawn = false;

  constructor(file: DataFile, savedAs: string | undefined, onEdit: () => void) {
    this.file = file;
    this.#savedAs = savedAs !== undefined && file.isEditable ? `${savedAs}:file:${file.path}` : undefined;
    this.#onEdit = onEdit;
    this.#edit = this.#savedAs === undefined ? null : readSaved(this.#savedAs);
    const ontoggle = (): unknown => this.#isDrawn || this.#draw();
    this.element = h("details", { open: file.isEditable, ontoggle }, h("summary", {}, file.path), this.#body);
  }

  /** Byte for byte as it was fetched, until the reader edits it. */
  async content(): Promise<Content> {
    return this.#edit ?? originalOf(this.file);
  }

  reset(): void {
    if (this.#edit === null) return;
    this.#keep(null);
    void this.#draw();
  }

  #keep(edit: string | null): void {
    this.#edit = edit;
    if (this.#savedAs !== undefined) writeSaved(this.#savedAs, edit);
  }

  async #draw(): Promise<void> {
    try {
      const content = await this.content();
      const text = textOf(content);
      this.#isDrawn = true;
      if (text === undefined)
        fill(this.#body, h("pre", { class: "note" }, `${formatBytes(content.length)} that are not text.`));
      else fill(this.#body, this.file.isEditable ? this.#editorOf(text) : listingOf(text));
    } catch (error) {
      fill(this.#body, h("pre", { class: "error" }, messageOf(error)));
    }
  }

  #editorOf(text: string): HTMLElement {
    const { path } = this.file;
    const field = new CodeField(() => {
      this.#keep(field.text);
      this.#onEdit();
    });
    field.text = text;
    field.setUp(builtInLanguageNamed(path.slice(path.lastIndexOf(".") + 1)) ?? "text", path);
    return field.element;
  }
}

function listingOf(text: string): HTMLElement {
  const rest = text.length > MAX_SHOWN_CHARACTERS && h("span", { class: "note" }, "\nOnly its start is shown.");
  return h("pre", { tabindex: 0 }, text.slice(0, MAX_SHOWN_CHARACTERS), rest);
}

/** An exercise's files. */
export class FilePanel {
  readonly #element: HTMLElement;
  readonly #onEdit: () => void;
  /** By all that describes each, so that a change elsewhere in the markup costs the reader no edit. */
  #entries = new Map<string, FileEntry>();

  constructor(element: HTMLElement, onEdit: () => void) {
    this.#element = element;
    this.#onEdit = onEdit;
  }

  show(files: readonly DataFile[], savedAs: string | undefined): this {
    const keys = files.map((file) => JSON.stringify([file, savedAs]));
    if (keys.join() === [...this.#entries.keys()].join()) return this;
    const entryOf = (key: string, at: number): [string, FileEntry] => [
      key,
      this.#entries.get(key) ?? new FileEntry(files[at] as DataFile, savedAs, this.#onEdit),
    ];
    this.#entries = new Map(keys.map(entryOf));
    fill(this.#element, ...[...this.#entries.values()].map(({ file, element }) => !file.isHidden && element));
    return this;
  }

  async contents(): Promise<Record<string, Content>> {
    const entries = [...this.#entries.values()].map(async (entry) => [entry.file.path, await entry.content()] as const);
    return Object.fromEntries(await Promise.all(entries));
  }

  reset(): void {
    for (const entry of this.#entries.values()) entry.reset();
  }
}
