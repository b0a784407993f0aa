import type { Sandbox } from "sandglass";
import { messageOf } from "../../src/integrations/widgets/message-of.ts";
import { notify } from "../ui/notices.ts";

/** Writes each edit as soon as the one before it is stored, so there is no moment at which to press Save. */
export class Autosave {
  readonly #box: Sandbox;
  readonly #onState: (state: "Saving…" | "Saved" | "Not saved") => void;
  readonly #unsaved = new Map<string, () => string>();
  #writing: Promise<void> | undefined;

  constructor(box: Sandbox, onState: (state: string) => void, signal: AbortSignal) {
    [this.#box, this.#onState] = [box, onState];
    addEventListener("beforeunload", (event) => this.#unsaved.size > 0 && event.preventDefault(), { signal });
  }

  isUnsaved(path: string): boolean {
    return this.#unsaved.has(path);
  }

  save(path: string, text: () => string): void {
    this.#unsaved.set(path, text);
    this.flush().catch((error) => notify(`Your edit is not saved. ${messageOf(error)}`, "fault"));
  }

  /** Rejects if an edit cannot be stored. That edit is kept, and tried again. */
  async flush(): Promise<void> {
    if (this.#unsaved.size > 0) this.#writing ??= this.#write();
    await this.#writing;
  }

  /** For a file that is about to be deleted. */
  async abandon(isGone: (path: string) => boolean): Promise<void> {
    for (const path of this.#unsaved.keys()) if (isGone(path)) this.#unsaved.delete(path);
    await this.#writing?.catch(() => {});
  }

  async #write(): Promise<void> {
    this.#onState("Saving…");
    try {
      while (this.#unsaved.size > 0) {
        for (const [path, text] of this.#unsaved) {
          await this.#box.files.write(path, text());
          if (this.#unsaved.get(path) === text) this.#unsaved.delete(path);
        }
      }
    } finally {
      this.#writing = undefined;
      this.#onState(this.#unsaved.size > 0 ? "Not saved" : "Saved");
    }
  }
}
