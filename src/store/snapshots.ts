import { SandboxError } from "../errors.ts";
import { quote } from "../fs/explain.ts";
import type { Tree } from "../fs/tree.ts";
import type { DiskLimits } from "../protocol/limits.ts";
import { damaged, type Step } from "./backends/backend.ts";
import { type Hash, hashText } from "./hash.ts";
import { checkFits } from "./objects/decode-tree.ts";
import { encodeTree } from "./objects/encode-tree.ts";
import type { Outline } from "./objects/outline.ts";
import { seal, unseal } from "./records.ts";
import type { SnapshotInfo } from "./snapshot-info.ts";
import type { Vault } from "./vault.ts";

type SnapshotRecord = Pick<SnapshotInfo, "bytes" | "files" | "createdAt">;

interface TagRecord {
  readonly tag: string;
  readonly id: Hash;
}

/** All that is known of a snapshot whose record is damaged. Its files do not depend on the record. */
const UNKNOWN: SnapshotRecord = { bytes: 0, files: 0, createdAt: 0 };

const tagName = (tag: string): string => `tags/${hashText(tag)}`;
const tagging = (tag: string | undefined, id: Hash): Step[] =>
  tag === undefined ? [] : [new Map([[tagName(tag), seal({ tag, id })]])];

export class Snapshots {
  readonly #vault: Vault;
  /** Sandboxes that start from one template share its tree, for as long as any of them lives. */
  readonly #loaded = new Map<Hash, WeakRef<Tree>>();

  constructor(vault: Vault) {
    this.#vault = vault;
  }

  /** Oldest first. */
  async list(): Promise<SnapshotInfo[]> {
    if (!(await this.#vault.exists())) return [];
    return this.#vault.use(async () => {
      const tags = await this.#tags();
      const records = await this.#vault.all("snapshots");
      return records
        .map(([id, bytes]) => ({ id, tags: tags.get(id) ?? [], ...(unseal<SnapshotRecord>(bytes) ?? UNKNOWN) }))
        .sort((first, second) => first.createdAt - second.createdAt);
    });
  }

  async save(outline: Outline, tag: string | undefined): Promise<SnapshotInfo> {
    const tree = await encodeTree(outline, false);
    const { root: id, bytes, files } = tree;
    return this.#vault.use(async () => {
      const [old] = await this.#vault.backend.get([`snapshots/${id}`]);
      const record = unseal<SnapshotRecord>(old) ?? { bytes, files, createdAt: Date.now() };
      await this.#vault.save(tree, [new Map([[`snapshots/${id}`, seal(record)]]), ...tagging(tag, id)]);
      const tags = old ? ((await this.#tags()).get(id) ?? []) : tag === undefined ? [] : [tag];
      return { id, tags, ...record };
    });
  }

  load(idOrTag: string, limits: DiskLimits): Promise<Tree> {
    return this.#with(idOrTag, async (id) => {
      const tree = this.#loaded.get(id)?.deref() ?? (await this.#vault.load(id, limits));
      checkFits(tree, limits);
      this.#loaded.set(id, new WeakRef(tree));
      return tree;
    });
  }

  tag(idOrTag: string, tag: string): Promise<void> {
    return this.#with(idOrTag, (id) => this.#vault.backend.write(tagging(tag, id)));
  }

  delete(idOrTag: string): Promise<void> {
    return this.#with(idOrTag, async (id) => {
      const tags = (await this.#tags()).get(id) ?? [];
      await this.#vault.backend.write([
        new Map(tags.map((tag) => [tagName(tag), null])),
        new Map([[`snapshots/${id}`, null]]),
      ]);
      this.#loaded.delete(id);
      await this.#vault.collect(true);
    });
  }

  async #tags(): Promise<Map<Hash, string[]>> {
    const tags = new Map<Hash, string[]>();
    for (const [, bytes] of await this.#vault.all("tags")) {
      const record = unseal<TagRecord>(bytes);
      if (record) tags.set(record.id, [...(tags.get(record.id) ?? []), record.tag].sort());
    }
    return tags;
  }

  async #with<Result>(idOrTag: string, work: (id: Hash) => Promise<Result>): Promise<Result> {
    const { backend } = this.#vault;
    const notFound = new SandboxError("not_found", `The store has no snapshot with the id or tag ${quote(idOrTag)}.`, {
      hint: "store.snapshots.list() shows what it has. Each store has its own tags.",
    });
    if (!(await this.#vault.exists())) throw notFound;
    return this.#vault.use(async () => {
      const [tagged] = await backend.get([tagName(idOrTag)]);
      const id = tagged ? unseal<TagRecord>(tagged)?.id : idOrTag;
      if (id === undefined) throw damaged(`the tag ${quote(idOrTag)} cannot be read`);
      if (!/^[0-9a-f]{64}$/.test(id) || !(await backend.get([`snapshots/${id}`]))[0]) throw notFound;
      return work(id);
    });
  }
}
