import type { Backend } from "./backends/backend.ts";
import { outlineOf } from "./objects/outline.ts";
import { StoredSandboxes } from "./sandboxes.ts";
import { Snapshots } from "./snapshots.ts";
import { Vault } from "./vault.ts";

/** All of a store's code, which a page loads only once a key or a snapshot needs it. */
export class Repository {
  readonly snapshots: Snapshots;
  readonly sandboxes: StoredSandboxes;
  readonly outlineOf: typeof outlineOf = outlineOf;

  constructor(backend: Backend) {
    const vault = new Vault(backend);
    this.snapshots = new Snapshots(vault);
    this.sandboxes = new StoredSandboxes(vault);
  }
}
