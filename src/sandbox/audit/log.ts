import {
  type AuditEntries,
  type AuditEntry,
  MAX_AUDIT_CHARACTERS,
  MAX_AUDIT_EVENTS,
} from "../../store/audit-format.ts";
import type { Identity } from "../../store/sandboxes.ts";
import { notify } from "../api/notify.ts";
import type { AuditEvent } from "../api/types.ts";
import type { Masker } from "../secrets/masker.ts";

const LONGEST_TEXT = 4096;

type Listener = (event: AuditEvent) => unknown;

/** One sandbox's events. Listeners get them all, and it keeps the newest of those that no store has. */
export class AuditLog {
  /** Called after each event. */
  onRecord: (() => void) | undefined;
  readonly #identity: Pick<Identity, "id" | "labels">;
  readonly #masker: Masker | undefined;
  #listeners: readonly { listener: Listener }[] = [];
  #entries: AuditEntry[] = [];
  /** Where the kept entries start. Taking them off one at a time would cost as much as the whole array. */
  #first = 0;
  #characters = 0;
  #dropped = 0;

  constructor(identity: Pick<Identity, "id" | "labels">, masker?: Masker) {
    this.#identity = identity;
    this.#masker = masker;
  }

  get kept(): AuditEntries {
    return { dropped: this.#dropped, entries: this.#entries.slice(this.#first) };
  }

  /** Returns the function that stops listening. */
  listen(listener: Listener): () => void {
    const own = { listener };
    this.#listeners = [...this.#listeners, own];
    return (): void => {
      this.#listeners = this.#listeners.filter((other) => other !== own);
    };
  }

  record(type: AuditEvent["type"], detail: Record<string, unknown>): void {
    const entry = JSON.stringify([Date.now(), type, detail], (_name, value) =>
      typeof value === "string" ? this.#cleaned(value) : value,
    );
    this.#keep(entry);
    // Each in a task of its own, so that a listener cannot run in the middle of the work that it hears of.
    for (const { listener } of this.#listeners)
      queueMicrotask(() => notify("An onAudit", listener, this.#eventOf(entry)));
    this.onRecord?.();
  }

  /** Hands what it has kept to a store. `giveBack` is for when that fails. */
  take(): [kept: AuditEntries, giveBack: () => void] {
    const taken = this.kept;
    this.#entries = [];
    this.#first = 0;
    this.#characters = 0;
    this.#dropped = 0;
    const giveBack = (): void => {
      const [newer] = this.take();
      this.#dropped = taken.dropped + newer.dropped;
      for (const entry of [...taken.entries, ...newer.entries]) this.#keep(entry);
    };
    return [taken, giveBack];
  }

  /** What a store has, and then what is kept here. */
  events(stored: AuditEntries = { dropped: 0, entries: [] }): AuditEvent[] {
    const events = [...stored.entries, ...this.kept.entries].map((entry) => this.#eventOf(entry));
    const count = stored.dropped + this.#dropped;
    if (count === 0) return events;
    const notice = JSON.stringify([events[0]?.at ?? Date.now(), "lifecycle", { action: "dropped", count }]);
    return [this.#eventOf(notice), ...events];
  }

  #keep(entry: AuditEntry): void {
    const entries = this.#entries;
    entries.push(entry);
    this.#characters += entry.length;
    while (entries.length - this.#first > MAX_AUDIT_EVENTS || this.#characters > MAX_AUDIT_CHARACTERS) {
      this.#characters -= entries[this.#first]?.length ?? 0;
      entries[this.#first++] = "";
      this.#dropped++;
    }
    if (this.#first > MAX_AUDIT_EVENTS) [this.#entries, this.#first] = [entries.slice(this.#first), 0];
  }

  #cleaned(text: string): string {
    const isCut = text.length > LONGEST_TEXT;
    const kept = text.slice(0, LONGEST_TEXT);
    return (this.#masker?.text(kept, isCut) ?? kept) + (isCut ? "…" : "");
  }

  #eventOf(entry: AuditEntry): AuditEvent {
    const [at, type, detail] = JSON.parse(entry);
    return { at, sandboxId: this.#identity.id, labels: { ...this.#identity.labels }, type, detail };
  }
}
