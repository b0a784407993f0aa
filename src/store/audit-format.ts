/** An event as JSON: `[at, type, detail]`. */
export type AuditEntry = string;

/** Oldest first, after that many that are gone. */
export interface AuditEntries {
  readonly dropped: number;
  readonly entries: readonly AuditEntry[];
}

export const MAX_AUDIT_EVENTS = 10_000;
export const MAX_AUDIT_CHARACTERS = 4 * 2 ** 20;
