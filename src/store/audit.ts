import { type AuditEntries, type AuditEntry, MAX_AUDIT_CHARACTERS, MAX_AUDIT_EVENTS } from "./audit-format.ts";
import type { Backend, Bytes } from "./backends/backend.ts";
import { type Hash, hashNow } from "./hash.ts";
import { seal, unseal } from "./records.ts";

/** A log in its sandbox's record. Only the newest events are in the record itself, so that a save stays small. */
export interface StoredAudit {
  readonly dropped: number;
  readonly pages: readonly (readonly [hash: Hash, events: number, characters: number])[];
  readonly newest: readonly AuditEntry[];
}

const PAGE_CHARACTERS = 32_768;
const NO_AUDIT: StoredAudit = { dropped: 0, pages: [], newest: [] };

export const pageName = (hash: Hash): string => `audit/${hash}`;

/** The longer log, with the pages to write before its record and those to remove after it. */
export function appendAudit(
  id: string,
  more: AuditEntries,
  log: StoredAudit = NO_AUDIT,
): { audit: StoredAudit; added: Map<string, Bytes>; removed: Map<string, null> } {
  const pages = [...log.pages];
  const added = new Map<string, Bytes>();
  let dropped = log.dropped + more.dropped;
  let newest: AuditEntry[] = [];
  let characters = 0;
  for (const entry of [...log.newest, ...more.entries]) {
    newest.push(entry);
    characters += entry.length;
    if (characters < PAGE_CHARACTERS) continue;
    // No two pages are the same record, so removing one never takes another's events.
    const bytes = seal({ id, after: pages.at(-1)?.[0] ?? dropped, entries: newest });
    const hash = hashNow(bytes);
    added.set(pageName(hash), bytes);
    pages.push([hash, newest.length, characters]);
    [newest, characters] = [[], 0];
  }
  const removed = new Map<string, null>();
  const total = (column: 1 | 2): number => pages.reduce((sum, page) => sum + page[column], 0);
  while (total(1) + newest.length > MAX_AUDIT_EVENTS || total(2) + characters > MAX_AUDIT_CHARACTERS) {
    const [hash, events] = pages.shift() as StoredAudit["pages"][number];
    dropped += events;
    if (!added.delete(pageName(hash))) removed.set(pageName(hash), null);
  }
  return { audit: { dropped, pages, newest }, added, removed };
}

/** The events of a page that is damaged count as dropped. */
export async function readAudit(backend: Backend, log: StoredAudit = NO_AUDIT): Promise<AuditEntries> {
  const records = await backend.get(log.pages.map(([hash]) => pageName(hash)));
  const pages = records.map((bytes) => unseal<{ entries: AuditEntry[] }>(bytes)?.entries);
  const lost = log.pages.reduce((sum, [, events], at) => sum + (pages[at] ? 0 : events), 0);
  return { dropped: log.dropped + lost, entries: [...pages.flatMap((entries) => entries ?? []), ...log.newest] };
}
