import { Download, FilePlus, FolderPlus, PanelLeft, Upload } from "lucide";
import type { Sandbox } from "sandglass";
import { h } from "../../src/integrations/widgets/dom.ts";
import type { Place } from "../../src/integrations/widgets/error-places.ts";
import { type RunSettings, type Settings, updateSettings } from "../projects/catalog.ts";
import type { OpenProject } from "../projects/open.ts";
import { RunControls } from "../run/controls.ts";
import { Results } from "../run/results.ts";
import { RunFiles } from "../run/run-files.ts";
import type { Runner } from "../run/runner.ts";
import { SettingsPanel, type Switch } from "../run/settings-panel.ts";
import { iconButton } from "../ui/controls.ts";
import { reporting } from "../ui/notices.ts";
import { chooseFiles, onDrop } from "../ui/transfer.ts";
import { EditorPane } from "./editor-pane.ts";
import { FileActions } from "./file-actions.ts";
import { FileTree } from "./file-tree.ts";
import { ownFiles } from "./paths.ts";
import { SnapshotsPane } from "./snapshots.ts";

const REDRAW_EVERY_MS = 150;

/** Closes the project and opens it with these settings. Gives the workbench that then shows it. */
export type Reopen = (change: RunSettings) => Promise<Workbench | undefined>;

/** One project on the screen: its files, the editor, and what its runs give. */
export class Workbench {
  readonly element = h("div", { class: "workbench" });
  readonly project: OpenProject;
  readonly runner: Runner;
  readonly #box: Sandbox;
  readonly #closing = new AbortController();
  readonly #editor: EditorPane;
  readonly #tree: FileTree;
  readonly #files: RunFiles;
  readonly #panel: SettingsPanel;
  readonly #controls: RunControls;
  readonly #drawer: HTMLElement = iconButton(PanelLeft, "Files", () =>
    this.#showFiles(this.#drawer.ariaExpanded !== "true"),
  );

  constructor(project: OpenProject, reopen: Reopen) {
    const { box, store, isStored, settings } = project;
    const { signal } = this.#closing;
    this.project = project;
    this.#box = box;
    const open = (path: string): Promise<void> => this.#open(path);
    const save = (): Promise<void> => this.save();
    const keep = (change: Settings): void => this.#keep(change);
    const editor = new EditorPane(box, isStored, () => results.noteEdit(), signal);
    const snapshots = new SnapshotsPane(box, store, save);
    const files = new RunFiles(box, settings, keep);
    const actions = new FileActions({
      ...{ box, editor, open },
      snapshot: () => snapshots.take(),
      onRename: (from, to) => files.moved(from, to),
    });
    const results: Results = new Results({
      ...{ project, files, snapshots, signal, save, keep },
      openPath: () => editor.path,
      goTo: (place) => reporting(() => this.#goTo(place)),
      mark: (place) => reporting(() => this.#mark(place)),
      onRunChange: () => this.#controls.show(files.main, editor.path),
      turnOnAndRun: async (name, request) => (await reopen({ [name]: true }))?.runner.run(request),
    });
    this.#panel = new SettingsPanel(settings, {
      choose: (change) => {
        keep(change);
        return this.#showRunFiles();
      },
      turn: async (name, isOn) => (await reopen({ [name]: isOn }))?.showSwitch(name),
    });
    this.#editor = editor;
    this.#files = files;
    this.#tree = new FileTree(box, actions, open);
    this.runner = results.runner;
    this.#controls = new RunControls(this.runner);
    this.#layOut(actions, results.element);
    onDrop(this.element, (dropped) => actions.add(dropped));
    this.#watchFiles();
  }

  get openPath(): string | undefined {
    return this.#editor.path;
  }

  /** How the project runs now. */
  async runSettings(): Promise<RunSettings> {
    await this.#files.refresh();
    const { limits, pythonPackages, installs } = this.project.settings;
    return { main: this.#files.main, input: this.#files.input, limits, pythonPackages, installs };
  }

  /** Opens the file that was open last time. */
  async start(): Promise<void> {
    const { open } = this.project.settings;
    await this.#showRunFiles();
    const isThere = open !== undefined && (await this.#box.files.exists(open).catch(() => false));
    await this.#open(isThere ? open : (this.#files.main ?? (await ownFiles(this.#box))[0]?.path));
  }

  save(): Promise<void> {
    return this.#editor.autosave.flush();
  }

  /** Puts the user back where they were before the project was opened anew. */
  showSwitch(name: Switch): void {
    this.#showFiles(true);
    this.#panel.focus(name);
  }

  /** Rejects, and stays open, if that would lose an edit. */
  async close(): Promise<void> {
    if (this.#box.state !== "closed") await this.save();
    this.runner.stop();
    await this.#box.close();
    this.#closing.abort();
  }

  #keep(change: Settings): void {
    // A deleted project must not be listed again.
    if (this.#box.state === "closed") return;
    Object.assign(this.project.settings, change);
    updateSettings(this.project.id, change);
  }

  #layOut(actions: FileActions, results: HTMLElement): void {
    const editor = this.#editor;
    const fileBar = h(
      "div",
      { class: "bar" },
      h("h2", {}, "Files"),
      iconButton(FilePlus, "New file", () => actions.create("file")),
      iconButton(FolderPlus, "New folder", () => actions.create("folder")),
      iconButton(Upload, "Add files", () => chooseFiles((files) => actions.add(files))),
      iconButton(Download, "Download all files", () => actions.download(".", this.project.name)),
    );
    const editorBar = h("div", { class: "bar" }, this.#drawer, editor.title, editor.saving, ...this.#controls.elements);
    this.#drawer.classList.add("drawer");
    editor.element.addEventListener("pointerdown", () => this.#showFiles(false));
    this.element.append(
      h("section", { class: "files", "aria-label": "Files" }, fileBar, this.#tree.element, this.#panel.element),
      h("section", { class: "source", "aria-label": "Editor" }, editorBar, editor.element),
      results,
    );
  }

  /** On a narrow screen the files are a drawer. */
  #showFiles(isShown: boolean): void {
    const wasWithin = this.#drawer.getClientRects().length > 0 && this.element.querySelector(".files:focus-within");
    this.#drawer.ariaExpanded = String(isShown);
    this.element.classList.toggle("with-files", isShown);
    if (isShown) this.#tree.element.querySelector<HTMLElement>("[tabindex='0']")?.focus();
    else if (wasWithin) this.#drawer.focus();
  }

  async #showRunFiles(): Promise<void> {
    const files = this.#files;
    await files.refresh();
    this.#panel.show(files);
    this.#controls.show(files.main, this.#editor.path);
    await this.#tree.markMain(files.main);
  }

  #watchFiles(): void {
    let isDue = false;
    const redraw = async (): Promise<void> => {
      isDue = false;
      if (this.#closing.signal.aborted) return;
      const wasOnMain = this.#files.main !== undefined && this.#files.main === this.#editor.path;
      await this.#showRunFiles();
      const { path } = this.#editor;
      // The editor follows the main file to its new name.
      const isGone = wasOnMain && !this.#files.programs.includes(path ?? "");
      const { main } = this.#files;
      if (isGone && main !== undefined && main === this.project.settings.main) await this.#open(main);
      else await this.#editor.refresh();
    };
    // Through links, a change to any path can be a change to the open file.
    this.#box.files.watch("/", () => {
      if (!isDue) setTimeout(redraw, REDRAW_EVERY_MS);
      isDue = true;
    });
  }

  async #open(path: string | undefined): Promise<void> {
    this.#keep({ open: path });
    this.#showFiles(false);
    this.#controls.show(this.#files.main, path);
    await Promise.all([this.#editor.open(path), this.#tree.reveal(path)]);
  }

  async #goTo({ path, line }: Place): Promise<void> {
    if (!(await this.#box.files.exists(path))) throw new Error("That file is not in this project.");
    await this.#open(path);
    this.#editor.focus(line);
  }

  async #mark(place: Place | undefined): Promise<void> {
    if (place && place.path !== this.#editor.path) await this.#open(place.path);
    if (!place || place.path === this.#editor.path) this.#editor.mark(place?.line);
  }
}
