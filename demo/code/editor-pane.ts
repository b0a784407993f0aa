import { EditorState, type Extension } from "@codemirror/state";
import { basicSetup, EditorView } from "codemirror";
import { FileCode } from "lucide";
import type { Sandbox } from "sandglass";
import { fill, h } from "../../src/integrations/widgets/dom.ts";
import { editorBasics, selectLine, syntaxOf } from "../../src/integrations/widgets/editor.ts";
import { emptyState, visible } from "../ui/controls.ts";
import { asText } from "../ui/text.ts";
import { Autosave } from "./autosave.ts";
import { fileView } from "./file-view.ts";
import { lineMark, markLine } from "./line-mark.ts";
import { extensionOf, languageOf } from "./paths.ts";

const MAX_EDITED_BYTES = 2 ** 22;

async function syntaxFor(path: string): Promise<Extension> {
  const extension = extensionOf(path);
  const language = extension === "json" ? "javascript" : languageOf(path);
  if (language) return syntaxOf(language);
  if (["jsx", "tsx"].includes(extension)) {
    return (await import("@codemirror/lang-javascript")).javascript({ jsx: true, typescript: extension === "tsx" });
  }
  if (extension === "css") return (await import("@codemirror/lang-css")).css();
  return ["html", "svg", "xml", "vue", "svelte"].includes(extension)
    ? (await import("@codemirror/lang-html")).html()
    : [];
}

/** The open file: in the editor if it is text, else as a picture or a note. */
export class EditorPane {
  readonly element = h("div", { class: "editor" });
  readonly title = h("span", { class: "name" });
  readonly saving = h("span", { class: "hint saving" });
  readonly autosave: Autosave;
  path: string | undefined;
  readonly #box: Sandbox;
  readonly #onEdit: () => void;
  readonly #view = new EditorView();
  /** Each file keeps its selection and its history of edits. */
  readonly #states = new Map<string, EditorState>();
  /** Counts edits and loads, so that a slow load cannot replace anything newer. */
  #turn = 0;
  #shown: string | undefined;
  /** The open file as it was last read. */
  #bytes: Uint8Array | undefined;

  constructor(box: Sandbox, isStored: boolean, onEdit: () => void, signal: AbortSignal) {
    this.#box = box;
    this.#onEdit = onEdit;
    this.autosave = new Autosave(box, (state) => this.saving.replaceChildren(isStored ? state : ""), signal);
    signal.addEventListener("abort", () => this.#view.destroy());
  }

  /** Takes in what a program did to the open file. A picture or a table is drawn again only if it has changed. */
  async refresh(): Promise<void> {
    const { path } = this;
    if (path === undefined) return;
    const bytes = this.#shown === path ? undefined : await this.#read(path);
    const known = this.#bytes;
    const isSame = bytes && bytes.length === known?.length && bytes.every((byte, at) => byte === known[at]);
    if (!isSame && path === this.path) await this.open(path);
  }

  /** Shows the file as it is in the sandbox now. */
  async open(path: string | undefined): Promise<void> {
    this.path = path;
    const turn = ++this.#turn;
    const bytes = path === undefined ? undefined : await this.#read(path);
    // Without its syntax, as when a download fails, a file can still be edited.
    const syntax = await syntaxFor(path ?? "").catch(() => []);
    if (turn !== this.#turn) return;
    this.#bytes = bytes;
    if (this.#shown !== path) this.mark(undefined);
    if (this.#shown !== undefined) this.#states.set(this.#shown, this.#view.state);
    const text = bytes && bytes.length <= MAX_EDITED_BYTES ? asText(bytes) : undefined;
    this.title.textContent = this.title.title = bytes ? visible(path ?? "") : "";
    if (path !== undefined && text !== undefined) return this.#edit(path, text, syntax);
    this.#shown = undefined;
    const nothing = emptyState(FileCode, "No file is open", "Choose one under Files, make one, or drop some here.");
    fill(this.element, path !== undefined && bytes ? h("div", { class: "viewer" }, fileView(path, bytes)) : nothing);
  }

  focus(line?: number): void {
    if (line === undefined) this.#view.focus();
    else selectLine(this.#view, line);
  }

  /** Draws the eye to a line, and leaves the focus where it is. */
  mark(line: number | undefined): void {
    markLine(this.#view, line);
  }

  /** Undefined if the file is gone, or is a link to nothing. */
  async #read(path: string): Promise<Uint8Array | undefined> {
    return this.#box.files.read(path, { as: "bytes" }).catch(() => undefined);
  }

  #edit(path: string, text: string, syntax: Extension): void {
    const known = this.#states.get(path);
    const isCurrent = known && (this.autosave.isUnsaved(path) || known.sliceDoc() === text);
    const state = isCurrent ? known : this.#stateFor(path, text, syntax);
    if (state !== this.#view.state) this.#view.setState(state);
    this.#shown = path;
    if (!this.#view.dom.parentNode) fill(this.element, this.#view.dom);
  }

  #stateFor(path: string, doc: string, syntax: Extension): EditorState {
    const separator = doc.includes("\r\n") && !/(?<!\r)\n/.test(doc) ? "\r\n" : "\n";
    const basics = editorBasics(`Code of ${visible(path)}`, (state) => {
      if (path === this.path) this.#turn++;
      this.autosave.save(path, () => state.sliceDoc());
      this.#onEdit();
    });
    // A file keeps its own line endings, and pasted text takes them on.
    const endings = [
      EditorState.lineSeparator.of(separator),
      EditorView.clipboardInputFilter.of((text) => text.replace(/\r?\n/g, separator)),
    ];
    return EditorState.create({ doc, extensions: [basics, syntax, basicSetup, endings, lineMark] });
  }
}
