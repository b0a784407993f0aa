import { Download, FilePlus, FolderPlus, PanelLeft, Upload } from "lucide";
import type { RunResult, Sandbox } from "sandglass";
import { h } from "../../src/integrations/widgets/dom.ts";
import type { Place } from "../../src/integrations/widgets/error-places.ts";
import { updateSettings } from "../projects/catalog.ts";
import type { OpenProject } from "../projects/open.ts";
import { RunConsole } from "../terminal/console.ts";
import { ShellPane } from "../terminal/shell.ts";
import { iconButton } from "../ui/controls.ts";
import { reporting } from "../ui/notices.ts";
import { Tabs } from "../ui/tabs.ts";
import { chooseFiles, onDrop } from "../ui/transfer.ts";
import { ArtifactsPane } from "./artifacts.ts";
import { DisplaysPane } from "./displays.ts";
import { EditorPane } from "./editor-pane.ts";
import { FileActions } from "./file-actions.ts";
import { FileTree } from "./file-tree.ts";
import { isWorthShowing } from "./file-view.ts";
import { Gauges } from "./gauges.ts";
import { filesUnder, isProgram } from "./paths.ts";
import { PreviewPane } from "./preview.ts";
import { RunTarget } from "./run-target.ts";
import { Runner } from "./runner.ts";
import { SnapshotsPane } from "./snapshots.ts";

const REDRAW_EVERY_MS = 150;

/** One project on the screen: its files, the editor, and what its runs give. */
export class Workbench {
  readonly element = h("div", { class: "workbench" });
  readonly project: OpenProject;
  readonly runner: Runner;
  readonly #box: Sandbox;
  readonly #closing = new AbortController();
  readonly #editor: EditorPane;
  readonly #tree: FileTree;
  readonly #artifacts: ArtifactsPane;
  readonly #tabs: Tabs<"Console" | "Shell" | "Artifacts" | "Preview" | "Snapshots">;
  readonly #drawer: HTMLElement = iconButton(PanelLeft, "Files", () =>
    this.#showFiles(this.#drawer.ariaExpanded !== "true"),
  );
  readonly #target: RunTarget;

  constructor(project: OpenProject) {
    const { id, box, store, isStored, settings } = project;
    const { signal } = this.#closing;
    [this.project, this.#box] = [project, box];
    const goTo = (place: Place): Promise<void> => reporting(() => this.#goTo(place));
    const open = (path: string): Promise<void> => this.#open(path);
    const editor = new EditorPane(box, isStored, signal);
    const snapshots = new SnapshotsPane(box, store, () => this.save());
    const actions = new FileActions({ box, editor, open, snapshot: () => snapshots.take() });
    const preview: PreviewPane = new PreviewPane(box, () => this.#tabs.setCount("Preview", preview.ports.size));
    const console = new RunConsole(goTo, signal);
    const gauges = new Gauges(settings.limits ?? {}, (limits) => updateSettings(id, { limits }));
    this.#editor = editor;
    const displays = new DisplaysPane((count) => {
      this.#tabs.setCount("Artifacts", count);
      if (count === 1 && this.#tabs.current === "Console") this.#tabs.show("Artifacts");
    });
    this.#artifacts = new ArtifactsPane(box, displays);
    this.#target = new RunTarget(box, settings.program, (program) => updateSettings(id, { program }));
    this.#tree = new FileTree(box, actions, open);
    this.#tabs = new Tabs("Results", {
      Console: console,
      Shell: new ShellPane(box, goTo, signal),
      Artifacts: this.#artifacts,
      Preview: preview,
      Snapshots: snapshots,
    });
    this.runner = new Runner({
      ...{ box, console, displays, gauges, goTo },
      prepare: () => this.save().then(() => this.#target.path()),
      show: (tab) => this.#tabs.show(tab),
      onResult: (result, startedAt) => this.#showArtifacts(result, startedAt),
    });
    this.#layOut(actions, gauges);
    onDrop(this.element, (files) => actions.add(files));
    this.#watchFiles();
  }

  get openPath(): string | undefined {
    return this.#editor.path;
  }

  /** Opens the file that was open last time. */
  async start(): Promise<void> {
    const { open } = this.project.settings;
    const paths = (await filesUnder(this.#box)).map(({ path }) => path);
    await this.#open(paths.find((path) => path === open) ?? paths.find(isProgram) ?? paths[0]);
  }

  save(): Promise<void> {
    return this.#editor.autosave.flush();
  }

  /** Rejects, and stays open, if that would lose an edit. */
  async close(): Promise<void> {
    if (this.#box.state !== "closed") await this.save();
    this.runner.stop();
    await this.#box.close();
    this.#closing.abort();
  }

  #layOut(actions: FileActions, gauges: Gauges): void {
    const [editor, tabs] = [this.#editor, this.#tabs];
    const fileBar = h(
      "div",
      { class: "bar" },
      h("h2", {}, "Files"),
      iconButton(FilePlus, "New file", () => actions.create("file")),
      iconButton(FolderPlus, "New folder", () => actions.create("folder")),
      iconButton(Upload, "Add files", () => chooseFiles((files) => actions.add(files))),
      iconButton(Download, "Download all files", () => actions.download(".", this.project.name)),
    );
    const editorBar = h(
      "div",
      { class: "bar" },
      this.#drawer,
      editor.title,
      editor.saving,
      this.#target.element,
      this.runner.button,
    );
    const results = [tabs.list, ...tabs.panels, this.runner.status.element, gauges.element];
    this.#drawer.classList.add("drawer");
    editor.element.addEventListener("pointerdown", () => this.#showFiles(false));
    this.element.append(
      h("section", { class: "files", "aria-label": "Files" }, fileBar, this.#tree.element),
      h("section", { class: "source", "aria-label": "Editor" }, editorBar, editor.element),
      h("section", { class: "results", "aria-label": "Results" }, ...results),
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

  #watchFiles(): void {
    let isDue = false;
    const redraw = (): void => {
      isDue = false;
      if (this.#closing.signal.aborted) return;
      this.#tree.draw();
      this.#editor.refresh();
    };
    // Through links, a change to any path can be a change to the open file.
    this.#box.files.watch("/", () => {
      if (!isDue) setTimeout(redraw, REDRAW_EVERY_MS);
      isDue = true;
    });
  }

  async #open(path: string | undefined): Promise<void> {
    updateSettings(this.project.id, { open: path });
    this.#showFiles(false);
    await Promise.all([this.#editor.open(path), this.#tree.reveal(path), this.#target.follow(path)]);
  }

  async #goTo({ path, line }: Place): Promise<void> {
    if (!(await this.#box.files.exists(path))) throw new Error("That file is not in this project.");
    await this.#open(path);
    this.#editor.focus(line);
  }

  async #showArtifacts({ ok, artifacts, displays }: RunResult, startedAt: number): Promise<void> {
    if (this.#box.state === "closed") return;
    // `artifacts` leaves out a file that was written as it already was, and a second run should show its chart too.
    const touched = (await filesUnder(this.#box)).filter(
      ({ path, modifiedAt }) => modifiedAt > startedAt && path !== this.#editor.path,
    );
    const paths = [...new Set([...Object.keys(artifacts), ...touched.map(({ path }) => path)])];
    this.#tabs.setCount("Artifacts", paths.length + displays.length);
    // The error is there.
    if (!ok && displays.length > 0 && this.#tabs.current === "Artifacts") this.#tabs.show("Console");
    if (ok && this.#tabs.current === "Console" && paths.some(isWorthShowing)) this.#tabs.show("Artifacts");
    await this.#artifacts.setPaths(paths);
  }
}
