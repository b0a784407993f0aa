import { ChevronDown, ChevronRight, Download, Ellipsis, File, FilePlay, FileSymlink, Pencil, Trash2 } from "lucide";
import type { FileInfo, Sandbox } from "sandglass";
import { counted } from "../../src/integrations/widgets/describe.ts";
import { fill, h } from "../../src/integrations/widgets/dom.ts";
import { button, icon, iconButton, keepingFocus, visible } from "../ui/controls.ts";
import type { FileActions } from "./file-actions.ts";
import { isPlainPath, isWithin, nameOf, relative } from "./paths.ts";

/** A program can write a hundred thousand files, so a folder shows this many at a time. */
const PAGE = 300;

const isFolder = ({ type }: FileInfo): boolean => type === "directory";

/** The workspace's files. It is one stop for Tab, and arrows move within it. */
export class FileTree {
  readonly element = h("ul", { class: "tree", onkeydown: (event: KeyboardEvent) => this.#onKey(event) });
  readonly #box: Sandbox;
  readonly #actions: FileActions;
  readonly #open: (path: string) => unknown;
  readonly #expanded = new Set<string>();
  /** For each folder in which the user has asked for more, how many entries it shows. */
  readonly #lengths = new Map<string, number>();
  #current: string | undefined;
  #main: string | undefined;
  #turn = 0;
  #drawn = "";

  constructor(box: Sandbox, actions: FileActions, open: (path: string) => unknown) {
    [this.#box, this.#actions, this.#open] = [box, actions, open];
  }

  reveal(path: string | undefined): Promise<void> {
    this.#current = path;
    const names = path?.split("/") ?? [];
    for (let depth = 1; depth < names.length; depth++) this.#expanded.add(names.slice(0, depth).join("/"));
    return this.draw();
  }

  markMain(path: string | undefined): Promise<void> {
    this.#main = path;
    return this.draw();
  }

  async draw(): Promise<void> {
    const turn = ++this.#turn;
    const lines = await this.#linesOf(".", 0);
    // Each save is a change too, and a redraw between a press and its release would swallow the click.
    const summary = JSON.stringify([lines, this.#current, this.#main, [...this.#expanded]]);
    if (turn !== this.#turn || summary === this.#drawn) return;
    this.#drawn = summary;
    const redraw = (): void => {
      fill(this.element, ...lines.map((line) => this.#row(line)));
      const first = this.element.querySelector("[aria-current=true]") ?? this.#entries()[0];
      first?.setAttribute("tabindex", "0");
    };
    keepingFocus(this.element, redraw, () => this.element.querySelector("[tabindex='0']"));
  }

  async #linesOf(folder: string, depth: number): Promise<Line[]> {
    // A program may have removed the folder since it was listed.
    const all = await this.#box.files.list(folder).catch(() => []);
    const entries = [...all.filter(isFolder), ...all.filter((entry) => !isFolder(entry))];
    const lines: Line[] = [];
    const length = this.#lengths.get(folder) ?? PAGE;
    // The open file is shown wherever it comes.
    const shown = entries.filter(({ path }, at) => at < length || isWithin(this.#current ?? "", relative(path)));
    for (const entry of shown) {
      const path = relative(entry.path);
      lines.push({ path, type: entry.type, depth });
      if (isFolder(entry) && this.#expanded.has(path)) lines.push(...(await this.#linesOf(path, depth + 1)));
    }
    return entries.length > shown.length ? [...lines, { folder, more: entries.length - shown.length, depth }] : lines;
  }

  #row(line: Line): HTMLElement {
    const row = h("li");
    row.style.setProperty("--depth", String(Math.min(line.depth, 8)));
    if ("more" in line) {
      const showing = button([icon(Ellipsis), counted(line.more, "more file")], () => this.#showMore(line.folder), {
        class: "entry hint",
        tabindex: -1,
        "data-key": `${line.folder}/`,
      });
      row.append(showing);
      return row;
    }
    const { path, type } = line;
    const name = visible(nameOf(path));
    const isExpanded = this.#expanded.has(path);
    const file = path === this.#main ? FilePlay : File;
    const shape = { directory: isExpanded ? ChevronDown : ChevronRight, file, symlink: FileSymlink }[type];
    const activate = (): unknown => (type === "directory" ? this.#toggle(path) : this.#open(path));
    const entry = button([icon(shape), h("span", { class: "name" }, name)], activate, {
      class: "entry",
      title: path === this.#main ? `${name} is the main file` : name,
      tabindex: -1,
      "data-key": path,
      "aria-current": path === this.#current && "true",
      "aria-expanded": type === "directory" && String(isExpanded),
    });
    const actions = [
      iconButton(Pencil, `Rename ${name}`, () => this.#actions.rename(path)),
      iconButton(Download, `Download ${name}`, () => this.#actions.download(path)),
      iconButton(Trash2, `Delete ${name}`, () => this.#actions.remove(path)),
    ];
    row.append(entry, h("span", { class: "actions" }, ...actions));
    return row;
  }

  #showMore(folder: string): Promise<void> {
    // Twice as many each time, so that the end of any folder is a few clicks away.
    this.#lengths.set(folder, 2 * (this.#lengths.get(folder) ?? PAGE));
    return this.draw();
  }

  #toggle(path: string): Promise<void> {
    if (!this.#expanded.delete(path)) this.#expanded.add(path);
    return this.draw();
  }

  #entries(): HTMLElement[] {
    return [...this.element.querySelectorAll<HTMLElement>(".entry")];
  }

  #onKey(event: KeyboardEvent): void {
    const entries = this.#entries();
    const at = entries.indexOf(event.target as HTMLElement);
    const entry = entries[at];
    const path = entry?.dataset.key;
    if (!entry || path === undefined) return;
    const parent = entries.slice(0, at).findLast(({ dataset }) => isWithin(path, dataset.key ?? ""));
    const action = {
      ArrowUp: () => entries[at - 1]?.focus(),
      ArrowDown: () => entries[at + 1]?.focus(),
      ArrowLeft: () => (entry.ariaExpanded === "true" ? entry.click() : parent?.focus()),
      ArrowRight: () => entry.ariaExpanded === "false" && entry.click(),
      F2: () => isPlainPath(path) && this.#actions.rename(path),
      Delete: () => isPlainPath(path) && this.#actions.remove(path),
    }[event.key];
    if (action) event.preventDefault();
    action?.();
  }
}

type Line = { depth: number } & ({ path: string; type: FileInfo["type"] } | { folder: string; more: number });
