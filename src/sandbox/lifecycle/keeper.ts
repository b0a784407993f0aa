import type { Tree } from "../../fs/tree.ts";
import type { Repository } from "../../store/repository.ts";
import type { Claim, Identity } from "../../store/sandboxes.ts";
import type { Disk } from "../disk.ts";
import { Alarm } from "./alarm.ts";

/** How long a change that nobody awaits, such as a background process's, may stay unsaved. */
const SAVE_DELAY_MS = 250;
const RETRY_DELAY_MS = 10_000;

/** Keeps a keyed sandbox's files in its store. */
export class Keeper {
  readonly claim: Claim;
  readonly #disk: Disk;
  readonly #save: (tree: Tree) => Promise<void>;
  readonly #alarm = new Alarm(() => void this.flush().catch(() => this.#alarm.set(RETRY_DELAY_MS)));
  #saved: Tree | undefined;
  #saving: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;
  #isOver = false;

  constructor(repository: Repository, claim: Claim, identity: Identity, disk: Disk) {
    this.claim = claim;
    this.#disk = disk;
    this.#saved = claim.record && disk.tree;
    this.#save = (tree): Promise<void> => {
      disk.outline = repository.outlineOf(tree, disk.outline);
      return claim.save(identity, disk.outline);
    };
    disk.onChange(() => this.#alarm.isSet || this.#alarm.set(SAVE_DELAY_MS));
  }

  /** Resolves once the files as they are now are stored. Calls that come during one save share the next. */
  flush(): Promise<void> {
    this.#next ??= this.#saving.then(async () => {
      const { tree } = this.#disk;
      this.#next = undefined;
      this.#alarm.set(undefined);
      if (tree === this.#saved || this.#isOver) return;
      await this.#save(tree);
      this.#saved = tree;
    });
    this.#saving = this.#next.catch(() => {});
    return this.#next;
  }

  /** Saves no more, and resolves once the save that is under way has ended. */
  async stop(): Promise<void> {
    this.#isOver = true;
    this.#alarm.set(undefined);
    await this.#saving;
  }
}
