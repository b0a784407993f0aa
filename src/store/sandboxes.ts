import { SandboxError } from "../errors.ts";
import { quote } from "../fs/explain.ts";
import type { Tree } from "../fs/tree.ts";
import type { DiskLimits } from "../protocol/limits.ts";
import { appendAudit, readAudit, type StoredAudit } from "./audit.ts";
import type { AuditEntries } from "./audit-format.ts";
import { damaged, type Release, type Step } from "./backends/backend.ts";
import { type Hash, hashText } from "./hash.ts";
import { encodeTree } from "./objects/encode-tree.ts";
import type { Outline } from "./objects/outline.ts";
import { seal, unseal } from "./records.ts";
import type { Vault } from "./vault.ts";

/** What is fixed when a sandbox is first made. */
export interface Identity {
  readonly id: string;
  readonly key?: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly createdAt: number;
  readonly lifetimeMs?: number;
}

export interface SandboxRecord extends Identity {
  readonly usedAt: number;
  /** Its files now, and when it had just been made. */
  readonly root: Hash;
  readonly origin: Hash;
  readonly audit?: StoredAudit;
}

/** A page that is reloading lets go of its locks a moment after the new one has started. */
const HANDOVER_MS = 1000;

const hasExpired = ({ createdAt, lifetimeMs }: Identity): boolean =>
  Date.now() >= createdAt + (lifetimeMs ?? Number.NaN);

/** The sole right to one key's record. */
export class Claim {
  /** Undefined until the sandbox is first saved. */
  record: SandboxRecord | undefined;
  readonly release: Release;
  readonly #vault: Vault;
  readonly #name: string;

  constructor(vault: Vault, name: string, release: Release) {
    this.#vault = vault;
    this.#name = name;
    this.release = release;
  }

  load(which: "root" | "origin", limits: DiskLimits): Promise<Tree> {
    return this.#vault.use(() => this.#vault.load((this.record as SandboxRecord)[which], limits));
  }

  async save(identity: Identity, outline: Outline, events: AuditEntries): Promise<void> {
    const tree = await encodeTree(outline, true);
    const record = { ...identity, root: tree.root, origin: this.record?.origin ?? tree.root };
    await this.#write(record, events, (steps) => this.#vault.save(tree, steps));
  }

  saveAudit(events: AuditEntries): Promise<void> {
    return this.#write(this.record as SandboxRecord, events, (steps) => this.#vault.backend.write(steps));
  }

  readAudit(): Promise<AuditEntries> {
    return this.#vault.use(() => readAudit(this.#vault.backend, this.record?.audit));
  }

  async #write(
    fields: Omit<SandboxRecord, "usedAt">,
    events: AuditEntries,
    write: (steps: Step[]) => Promise<void>,
  ): Promise<void> {
    const { audit, added, removed } = appendAudit(fields.id, events, this.record?.audit);
    const record = { ...fields, usedAt: Date.now(), audit };
    const steps = [added, new Map([[this.#name, seal(record)]]), removed].filter(({ size }) => size > 0);
    await this.#vault.use(() => write(steps));
    this.record = record;
  }

  async erase(): Promise<void> {
    await this.#vault.use(async () => {
      await this.#vault.backend.write([new Map([[this.#name, null]])]);
      await this.#vault.collect(true);
    });
    this.record = undefined;
  }
}

export class StoredSandboxes {
  readonly #vault: Vault;

  constructor(vault: Vault) {
    this.#vault = vault;
  }

  /** Throws `locked` if another tab or process has the key. A sandbox whose lifetime is over is destroyed first. */
  async claim(key: string): Promise<Claim> {
    const { backend } = this.#vault;
    const hash = hashText(key);
    await this.#vault.exists();
    const release = await backend.lock(hash, HANDOVER_MS);
    if (!release) {
      throw new SandboxError("locked", `The sandbox ${quote(key)} is open in another tab or process.`, {
        hint: "Close it there. If that one has died, the lock frees itself.",
      });
    }
    try {
      const claim = new Claim(this.#vault, `sandboxes/${hash}`, release);
      const [bytes] = await this.#vault.use(() => backend.get([`sandboxes/${hash}`]));
      claim.record = unseal(bytes);
      if (bytes && !claim.record) throw damaged(`the record of the sandbox ${quote(key)} cannot be read`);
      if (claim.record && hasExpired(claim.record)) await claim.erase();
      return claim;
    } catch (error) {
      await release();
      throw error;
    }
  }

  /** Those whose lifetime is over are destroyed. */
  async list(): Promise<SandboxRecord[]> {
    if (!(await this.#vault.exists())) return [];
    const records = (await this.#vault.use(() => this.#records())).map(([, record]) => record);
    if (records.some(hasExpired)) await this.reap(hasExpired);
    return records.filter((record) => !hasExpired(record));
  }

  /** Destroys those that are wanted, and that no other tab or process has open. */
  async reap(isWanted: (record: SandboxRecord) => boolean): Promise<SandboxRecord[]> {
    const { backend } = this.#vault;
    if (!(await this.#vault.exists())) return [];
    return this.#vault.use(async () => {
      const reaped: SandboxRecord[] = [];
      for (const [hash, record] of await this.#records()) {
        const release = isWanted(record) && (await backend.lock(hash, 0));
        if (!release) continue;
        await backend.write([new Map([[`sandboxes/${hash}`, null]])]).finally(release);
        reaped.push(record);
      }
      if (reaped.length > 0) await this.#vault.collect(true);
      return reaped;
    });
  }

  /** One that is damaged shows as very old and nameless, so that it can be reaped. */
  async #records(): Promise<[Hash, SandboxRecord][]> {
    const unknown = { labels: {}, createdAt: 0, usedAt: 0, root: "", origin: "" };
    return (await this.#vault.all("sandboxes")).map(([hash, bytes]) => [
      hash,
      unseal(bytes) ?? { id: hash, ...unknown },
    ]);
  }
}
