import type { Sandbox } from "sandglass";
import { counted, formatBytes } from "../../src/integrations/widgets/describe.ts";
import { visible } from "../ui/controls.ts";
import { ask } from "../ui/dialogs.ts";
import { notify } from "../ui/notices.ts";
import { bytesOf, download, type Incoming } from "../ui/transfer.ts";
import type { EditorPane } from "./editor-pane.ts";
import { isPlainPath, isWithin, nameOf } from "./paths.ts";
import { zipOf } from "./zip.ts";

/** The sandbox's disk. More is refused before it is read into memory. */
const MAX_ADDED_BYTES = 2 ** 28;

export interface FileHost {
  readonly box: Sandbox;
  readonly editor: EditorPane;
  open(path: string): Promise<void>;
  snapshot(): Promise<unknown>;
  onRename(from: string, to: string): void;
}

/** What a user does to files. None of it replaces a file without a way back. */
export class FileActions {
  readonly #host: FileHost;

  constructor(host: FileHost) {
    this.#host = host;
  }

  create(kind: "file" | "folder"): void {
    const { box, editor, open } = this.#host;
    const act = async (path: string): Promise<void> => {
      await this.#checkFree(path);
      if (kind === "folder") return box.files.mkdir(path);
      await box.files.write(path, "");
      await open(path);
      // Once the dialog has handed the focus back.
      setTimeout(() => editor.focus());
    };
    ask({ title: `New ${kind}`, field: { label: "Name" }, confirm: "Create", act });
  }

  rename(from: string): void {
    const { box, editor, open, onRename } = this.#host;
    const act = async (to: string): Promise<void> => {
      if (to === from) return;
      await this.#checkFree(to);
      await editor.autosave.flush();
      const opened = editor.path;
      await box.files.rename(from, to);
      onRename(from, to);
      if (opened !== undefined && isWithin(opened, from)) await open(to + opened.slice(from.length));
    };
    ask({ title: "Rename or move", field: { label: "Name", value: from }, confirm: "Rename", act });
  }

  remove(path: string): void {
    const { box, editor } = this.#host;
    const act = async (): Promise<void> => {
      await editor.autosave.abandon((unsaved) => isWithin(unsaved, path));
      await box.files.remove(path, { recursive: true });
    };
    const text = "Only a snapshot can bring it back.";
    ask({ title: `Delete ${visible(path)}?`, text, confirm: "Delete", isDestructive: true, act });
  }

  /** A folder comes as a zip. */
  async download(path: string, name = nameOf(path)): Promise<void> {
    const { box, editor } = this.#host;
    // When the store is full, a download is the way to rescue the work.
    await editor.autosave.flush().catch(() => {});
    if ((await box.files.stat(path)).type === "directory") download(`${name}.zip`, await zipOf(box, path));
    else download(name, await box.files.read(path, { as: "bytes" }));
  }

  async add(incoming: readonly Incoming[]): Promise<void> {
    const { box, open, snapshot } = this.#host;
    const [first] = incoming;
    if (!first) throw new Error("There were no files to add.");
    const size = incoming.reduce((sum, { file }) => sum + file.size, 0);
    if (size > MAX_ADDED_BYTES) {
      throw new Error(`That is ${formatBytes(size)}, and a project holds ${formatBytes(MAX_ADDED_BYTES)}.`);
    }
    const entries = await Promise.all(incoming.map(async ({ path, file }) => [path, await bytesOf(file)] as const));
    const replaced = (await Promise.all(incoming.map(({ path }) => box.files.exists(path)))).filter(Boolean).length;
    if (replaced > 0) await snapshot();
    await box.files.write(Object.fromEntries(entries));
    await open(first.path);
    const kept = replaced > 0 ? ` A snapshot keeps the ${counted(replaced, "file")} that this replaced.` : "";
    notify(`Added ${counted(incoming.length, "file")}.${kept}`);
  }

  async #checkFree(path: string): Promise<void> {
    if (!isPlainPath(path)) throw new Error("Give a name such as main.py, or a path such as src/main.py.");
    if (await this.#host.box.files.exists(path)) throw new Error(`${visible(path)} already exists.`);
  }
}
