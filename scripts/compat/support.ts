import { createRequire } from "node:module";
import type { BrowserName, Identifier } from "@mdn/browser-compat-data";
import type { Use } from "./used-apis.ts";

const data: Identifier = createRequire(import.meta.url)("@mdn/browser-compat-data");

const entryAt = (path: string): Identifier | undefined =>
  path
    .split(".")
    .reduce<Identifier | undefined>(
      (entry, key) => (entry && Object.hasOwn(entry, key) ? entry[key] : undefined),
      data,
    );

/** Where MDN's data has it. Dictionaries and TypeScript's own helper types are nowhere. */
export function pathOf({ owner, name, isStatic }: Use): string | undefined {
  const members = [isStatic ? `${name}_static` : name, name, name.replace(/^on(.*)/, "$1_event")];
  const homes = owner
    ? [
        `javascript.builtins.${owner}`,
        `javascript.builtins.${owner.replace(/^(Big)?(Int|Uint|Float)\w+Array$/, "TypedArray").replace("IteratorObject", "Iterator")}`,
        `javascript.builtins.Intl.${owner}`,
        `api.${owner}`,
        owner === "WebAssembly" ? "webassembly.api" : `webassembly.api.${owner}`,
      ]
    : ["javascript.builtins", "api", "api.Window"];
  return homes.flatMap((home) => members.map((member) => `${home}.${member}`)).find((path) => entryAt(path)?.__compat);
}

/** The first version that has it with no flag or prefix, or Infinity. */
export function firstVersion(path: string, browser: BrowserName): number {
  const compat = entryAt(path)?.__compat;
  if (!compat) throw new Error(`MDN's data has no ${path}.`);
  const plain = [compat.support[browser] ?? []]
    .flat()
    .filter(({ flags, prefix, alternative_name }) => !flags && !prefix && !alternative_name);
  // A partial implementation that was later completed counts from its start.
  const isCurrent = plain.some(({ version_removed }) => !version_removed);
  const versions = plain.map(({ version_added }) => Number.parseFloat(String(version_added).replace("≤", "")));
  return isCurrent ? Math.min(...versions.filter(Number.isFinite)) : Number.POSITIVE_INFINITY;
}
