import type { Tree } from "../../fs/tree.ts";
import type { AuditEntries } from "../../store/audit-format.ts";
import type { Repository } from "../../store/repository.ts";
import type { Claim, Identity } from "../../store/sandboxes.ts";
import type { AuditEvent } from "../api/types.ts";
import type { AuditLog } from "../audit/log.ts";
import type { Disk } from "../files/disk.ts";
import { Alarm } from "./alarm.ts";

/** How long a change that nobody awaits, such as a background process's, may stay unsaved. */
const SAVE_DELAY_MS = 250;
const RETRY_DELAY_MS = 10_000;

/** Keeps a keyed sandbox's files and audit log in its store. */
export class Autosaver {
  readonly claim: Claim;
  readonly #disk: Disk;
  readonly #audit: AuditLog;
  readonly #saveFiles: (tree: Tree, events: AuditEntries) => Promise<void>;
  readonly #alarm = new Alarm(() => void this.flush().catch(() => this.#alarm.set(RETRY_DELAY_MS)));
  #saved: Tree | undefined;
  #saving: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;
  #isOver = false;

  constructor(
    repository: Repository,
    claim: Claim,
    { identity, disk, audit }: { identity: Identity; disk: Disk; audit: AuditLog },
  ) {
    this.#audit = audit;
    this.claim = claim;
    this.#disk = disk;
    this.#saved = claim.record && disk.tree;
    this.#saveFiles = (tree, events): Promise<void> => {
      disk.outline = repository.outlineOf(tree, disk.outline);
      return claim.save(identity, disk.outline, events);
    };
    const saveSoon = (): void => {
      if (!this.#alarm.isSet && !this.#isOver) this.#alarm.set(SAVE_DELAY_MS);
    };
    disk.onChange(saveSoon);
    audit.onRecord = saveSoon;
  }

  /** Resolves once the files as they are now are stored. Calls that come during one save share the next. */
  flush(): Promise<void> {
    this.#next ??= this.#saving.then(async () => {
      const { tree } = this.#disk;
      this.#next = undefined;
      this.#alarm.set(undefined);
      if (!this.#isOver) await this.#save(tree);
    });
    this.#saving = this.#next.catch(() => {});
    return this.#next;
  }

  /** The stored events, and those that are not yet. */
  events(): Promise<AuditEvent[]> {
    const reading = this.#saving.then(async () => this.#audit.events(await this.claim.readAudit()));
    this.#saving = reading.catch(() => {});
    return reading;
  }

  async #save(tree: Tree): Promise<void> {
    const [events, giveBack] = this.#audit.take();
    try {
      if (tree !== this.#saved) await this.#saveFiles(tree, events);
      else if (events.entries.length > 0) await this.claim.saveAudit(events);
      this.#saved = tree;
    } catch (error) {
      giveBack();
      if (tree !== this.#saved) throw error;
      // A full store must not keep a sandbox from being read, run or closed.
      this.#alarm.set(RETRY_DELAY_MS);
    }
  }

  /** Saves no more, and resolves once the save that is under way has ended. */
  async stop(): Promise<void> {
    this.#isOver = true;
    this.#alarm.set(undefined);
    await this.#saving;
  }
}
