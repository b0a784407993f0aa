import type { Identity } from "../../store/sandboxes.ts";
import { localStore } from "../api/store.ts";
import { checkStore, repositoryOf } from "../api/store-access.ts";
import type { SandboxFilter, SandboxInfo } from "../api/types.ts";
import { checkFilled } from "../files/arguments.ts";
import { checkInteger, checkOptions } from "../options/arguments.ts";
import { checkLabels } from "../options/policy.ts";
import { openIn } from "./registry.ts";

function infoOf({ id, key, labels, createdAt, usedAt }: Identity & { readonly usedAt: number }): SandboxInfo {
  return { id, ...(key !== undefined && { key }), labels: { ...labels }, createdAt, usedAt };
}

function matcherOf({ key, labels }: SandboxFilter): (identity: Identity) => boolean {
  const wanted = Object.entries(checkLabels(labels));
  if (key !== undefined) checkFilled("key", key);
  return (identity): boolean =>
    (key ?? identity.key) === identity.key && wanted.every(([name, value]) => identity.labels[name] === value);
}

/** The store's keyed sandboxes, and those without a key that this page has open on it. Oldest first. */
export async function listSandboxes(filter: SandboxFilter = {}): Promise<SandboxInfo[]> {
  const { store = localStore() } = checkOptions("listSandboxes", filter, ["key", "labels", "store"]);
  const matches = matcherOf(filter);
  const stored = await (await repositoryOf(checkStore(store))).sandboxes.list();
  const open = openIn(store).filter(({ identity, ending }) => identity.key === undefined && !ending);
  const usedAt = new Map(openIn(store).map((core) => [core.identity.id, core.usedAt]));
  return [...stored, ...open.map(({ identity }) => ({ ...identity, usedAt: 0 }))]
    .filter(matches)
    .map((found) => infoOf({ ...found, usedAt: Math.max(found.usedAt, usedAt.get(found.id) ?? 0) }))
    .sort((first, second) => first.createdAt - second.createdAt);
}

/** Destroys the stored sandboxes that match, are not open, and have not been used for that long. Returns them. */
export async function reapSandboxes(filter: SandboxFilter & { olderThanMs: number }): Promise<SandboxInfo[]> {
  const { store = localStore(), olderThanMs } = checkOptions("reapSandboxes", filter, [
    "key",
    "labels",
    "store",
    "olderThanMs",
  ]);
  const matches = matcherOf(filter);
  const latest = Date.now() - checkInteger("olderThanMs", olderThanMs, 0);
  const { sandboxes } = await repositoryOf(checkStore(store));
  const isOpen = ({ id }: Identity): boolean => openIn(store).some(({ identity }) => identity.id === id);
  return (await sandboxes.reap((record) => matches(record) && record.usedAt <= latest && !isOpen(record))).map(infoOf);
}
