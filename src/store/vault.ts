import { SandboxError } from "../errors.ts";
import type { Tree } from "../fs/tree.ts";
import type { DiskLimits } from "../protocol/limits.ts";
import { type Backend, type Bytes, type Step, storeIsNewer } from "./backends/backend.ts";
import type { Hash } from "./hash.ts";
import { isFull, ObjectStore, STATE } from "./object-store.ts";
import { decodeTree, reachableFrom } from "./objects/decode-tree.ts";
import type { EncodedTree } from "./objects/encode-tree.ts";
import { hashIn, toJson } from "./records.ts";

const FORMAT = "format";
const VERSION = 1;
const LONGEST_WAIT_MS = 60_000;

/** A store's records and trees. Everything happens inside `use`, so that one user at a time sees it whole. */
export class Vault {
  readonly backend: Backend;
  readonly #objects: ObjectStore;
  #queue: Promise<unknown> = Promise.resolve();
  #isKnown = false;

  constructor(backend: Backend) {
    this.backend = backend;
    this.#objects = new ObjectStore(backend);
  }

  /** False for a store that was never written to. Throws for a newer one, which nothing may touch, not even a lock. */
  async exists(): Promise<boolean> {
    if (this.#isKnown) return true;
    const [format, state] = await this.backend.get([FORMAT, STATE]);
    this.#isKnown = this.#checkFormat(format) || state !== undefined;
    return this.#isKnown;
  }

  use<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(async () => {
      await this.exists();
      const release = await this.backend.lock("store", LONGEST_WAIT_MS);
      if (!release) {
        throw new SandboxError("unavailable", "Another tab or process has kept the store busy for a minute.", {
          hint: "Close it if it hangs, and try again.",
        });
      }
      try {
        const [format, state] = await this.backend.get([FORMAT, STATE]);
        if (!this.#checkFormat(format))
          await this.backend.write([new Map([[FORMAT, toJson({ format: "sandglass-store", version: VERSION })]])]);
        await this.#objects.refresh(state);
        return await work();
      } finally {
        await release();
      }
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  async all(kind: string): Promise<[hash: Hash, bytes: Bytes | undefined][]> {
    const names = await this.backend.list(kind);
    const records = await this.backend.get(names);
    return names.map((name, at) => [hashIn(name), records[at]]);
  }

  async load(root: Hash, limits: DiskLimits): Promise<Tree> {
    try {
      return await decodeTree(this.#objects.reader(), root, limits);
    } catch (error) {
      await this.#objects.recordDamage().catch(() => {});
      throw error;
    }
  }

  /** Stores the tree, and then the records that refer to it. */
  async save(tree: EncodedTree, records: readonly Step[]): Promise<void> {
    const add = (): Promise<void> => this.#objects.add(tree.missingFrom(this.#objects), records);
    try {
      await add();
    } catch (error) {
      if (!isFull(error)) throw error;
      await this.#objects.refresh((await this.backend.get([STATE]))[0]);
      await this.collect(true);
      await add();
    }
    // The save has happened, whatever becomes of this.
    if (this.#objects.wantsCollecting) await this.collect(false).catch(() => {});
  }

  /** Removes what no snapshot or sandbox needs. */
  async collect(isThorough: boolean): Promise<void> {
    const snapshots = (await this.backend.list("snapshots")).map(hashIn);
    // Whatever looks like a root counts, so that a damaged record can still be mended by hand.
    const records = (await this.all("sandboxes")).map(([, bytes]) => new TextDecoder().decode(bytes)).join("");
    const sandboxes: Hash[] = records.match(/(?<="(root|origin)":")[0-9a-f]{64}/g) ?? [];
    const pages = new Set(records.match(/(?<=\[")[0-9a-f]{64}/g));
    const unused = (await this.backend.list("audit")).filter((name) => !pages.has(hashIn(name)));
    if (unused.length > 0) await this.backend.write([new Map(unused.map((name) => [name, null]))]);
    await this.#objects.keepOnly(await reachableFrom(this.#objects.reader(), [...snapshots, ...sandboxes]), isThorough);
  }

  /** A damaged record counts as none, and is written anew. */
  #checkFormat(record: Bytes | undefined): boolean {
    const version = Number(/"version":\s*(\d+)/.exec(new TextDecoder().decode(record))?.[1]);
    if (version > VERSION) throw storeIsNewer(version);
    return version === VERSION;
  }
}
