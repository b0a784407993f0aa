import { Download, History, Tag, Trash2, Upload } from "lucide";
import type { Sandbox, SnapshotInfo, Store } from "sandglass";
import { counted, formatBytes } from "../../src/integrations/widgets/describe.ts";
import { fill, h } from "../../src/integrations/widgets/dom.ts";
import { button, emptyState, icon, iconButton, keepingFocus, visible } from "../ui/controls.ts";
import { agrees, ask, openDialog } from "../ui/dialogs.ts";
import { diffBlock } from "../ui/diff.ts";
import { notify, reporting } from "../ui/notices.ts";
import { bytesOf, chooseFiles, download, type Incoming } from "../ui/transfer.ts";

const DATES = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "short" });

const titleOf = ({ id, tags }: SnapshotInfo): string => visible(tags[0] ?? id.slice(0, 7));

/** The project's timeline. */
export class SnapshotsPane {
  readonly element: HTMLElement;
  readonly #box: Sandbox;
  readonly #store: Store;
  readonly #snapshots: Store["snapshots"];
  readonly #saveEdits: () => Promise<void>;
  readonly #tag = h("input", { "aria-label": "Tag", placeholder: "Tag (optional)" });
  readonly #timeline = h("div");

  constructor(box: Sandbox, store: Store, saveEdits: () => Promise<void>) {
    this.#box = box;
    this.#store = store;
    this.#snapshots = store.snapshots;
    this.#saveEdits = saveEdits;
    const onsubmit = (event: Event): void => {
      event.preventDefault();
      reporting(() => this.#takeTagged());
    };
    const importing = button([icon(Upload), "Import"], () => chooseFiles((files) => this.#import(files)));
    const form = h("form", { class: "row", onsubmit }, this.#tag, h("button", {}, "Take snapshot"), importing);
    this.element = h("div", { class: "snapshots" }, form, this.#timeline);
  }

  async onShow(): Promise<void> {
    const items = (await this.#snapshots.list()).toReversed().map((snapshot) => this.#item(snapshot));
    const content =
      items.length > 0
        ? h("ol", { "aria-label": "Snapshots, newest first" }, ...items)
        : emptyState(History, "No snapshots", "A snapshot keeps every file as it is now, to compare or to go back to.");
    keepingFocus(
      this.#timeline,
      () => fill(this.#timeline, content),
      () => this.#tag,
    );
  }

  /** Equal files give one snapshot, so this costs nothing if there is one already. */
  async take(tag?: string): Promise<SnapshotInfo> {
    await this.#saveEdits();
    const snapshot = await this.#box.snapshot({ tag });
    await this.onShow();
    return snapshot;
  }

  async #takeTagged(): Promise<void> {
    const [tag, before] = [this.#tag.value.trim(), await this.#snapshots.list()];
    if (!(await this.#mayUse(tag))) return;
    const { id } = await this.take(tag || undefined);
    if (this.#tag.value.trim() === tag) this.#tag.value = "";
    const same = before.find((snapshot) => snapshot.id === id);
    if (same && !tag) notify(`The files are the same as in “${titleOf(same)}”.`);
  }

  /** A tag names one snapshot, so the user is asked before it is taken from another. */
  async #mayUse(tag: string, id?: string): Promise<boolean> {
    const holder = (await this.#snapshots.list()).find(({ tags }) => tags.includes(tag));
    if (!holder || holder.id === id) return true;
    return agrees({
      title: `Move the tag “${visible(tag)}”?`,
      text: `The snapshot of ${DATES.format(holder.createdAt)} has it. That one would stay, as ${holder.id.slice(0, 7)}.`,
      confirm: "Move tag",
    });
  }

  async #addTag(id: string, tag: string): Promise<void> {
    if (await this.#mayUse(tag, id)) await this.#snapshots.tag(id, tag);
  }

  async #import(files: Incoming[]): Promise<void> {
    for (const { path, file } of files) {
      const { id } = await this.#snapshots.import(await bytesOf(file));
      await this.onShow();
      await this.#addTag(id, path.replace(/\.(tar\.gz|tgz|tar|zip)$/, "") || path);
      await this.onShow();
    }
  }

  async #restore(snapshot: SnapshotInfo): Promise<void> {
    const kept = await this.take();
    await this.#box.restore(snapshot.id);
    const where = kept.id === snapshot.id ? "" : ` What you had is kept as “${titleOf(kept)}”.`;
    notify(`Restored “${titleOf(snapshot)}”.${where}`);
  }

  async #compare(snapshot: SnapshotInfo): Promise<void> {
    await this.#saveEdits();
    const { added, modified, removed, patch } = await this.#box.files.changes({ since: snapshot.id });
    const summary = `${added.length} added, ${modified.length} modified, ${removed.length} removed.`;
    const { changesBesidePatch } = await import("./other-changes.ts");
    const others = await changesBesidePatch(this.#box, this.#store, snapshot.id);
    const sentences = patch ? [summary, ...others] : others.length > 0 ? others : ["No file has changed."];
    const content = [...sentences.map((text) => h("p", {}, visible(text))), patch && diffBlock(patch)];
    openDialog(`Changes since “${titleOf(snapshot)}”`, patch ? "wide" : "narrow", ...content);
  }

  #item(snapshot: SnapshotInfo): HTMLElement {
    const { id, tags, files, bytes, createdAt } = snapshot;
    const title = titleOf(snapshot);
    const redrawing = (change: (answer: string) => Promise<void>) => (answer: string) =>
      change(answer).then(() => this.onShow());
    const tagging = redrawing((tag) => this.#addTag(id, tag));
    const deleting = redrawing(() => this.#snapshots.delete(id));
    const actions = [
      button("Diff", () => this.#compare(snapshot), { "aria-label": `Diff ${title}` }),
      button("Restore", () => this.#restore(snapshot), { "aria-label": `Restore ${title}` }),
      iconButton(Tag, `Tag ${title}`, () =>
        ask({ title: "Tag this snapshot", field: { label: "Tag" }, confirm: "Add tag", act: tagging }),
      ),
      iconButton(Download, `Export ${title}`, async () =>
        download(`${title}.tar.gz`, await this.#snapshots.export(id)),
      ),
      iconButton(Trash2, `Delete ${title}`, () =>
        ask({ title: `Delete “${title}”?`, confirm: "Delete", isDestructive: true, act: deleting }),
      ),
    ];
    for (const [index, action] of actions.entries()) action.dataset.key = `${id} ${index}`;
    const names = [...tags.map((tag) => h("span", { class: "tag" }, visible(tag))), h("code", {}, id.slice(0, 7))];
    const facts = `${DATES.format(createdAt)} · ${counted(files, "file")} · ${formatBytes(bytes)}`;
    const about = h("div", {}, h("div", { class: "names" }, ...names), h("p", { class: "hint" }, facts));
    return h("li", {}, about, h("div", { class: "actions" }, ...actions));
  }
}
