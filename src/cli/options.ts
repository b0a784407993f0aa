import { type Limits, localStore, type RunOptions, type Store, type Workspace } from "sandglass";
import { parseAmount, parseDuration } from "../integrations/quantities.ts";
import {
  ALL_LIMITS,
  DISK_LIMITS,
  type DiskLimits,
  LIMIT_HELP,
  type LimitInfo,
  type LimitName,
  mapLimits,
  namesIn,
  RUN_LIMITS,
} from "../protocol/limits.ts";
import { badUsage, type Call, type Flags } from "./command.ts";
import { readHostFile } from "./host-files.ts";
import { PYTHON_PACKAGES_FLAG, packageRuntimesOf } from "./python-packages.ts";

export const JSON_FLAG: Flags = { json: { help: "Print JSON" } };
export const STORE_FLAG: Flags = {
  store: { value: "FOLDER", help: "Where sandboxes and snapshots live (or $SANDGLASS_STORE)" },
};

function flagsFor<Name extends LimitName>(table: Readonly<Record<Name, LimitInfo>>): Flags {
  const flags = namesIn(table).map((name) => {
    const { flag, unit, byDefault } = table[name];
    return [flag, { value: unit.toUpperCase(), help: `${LIMIT_HELP[name]} (${spelled(byDefault, unit)})` }];
  });
  return Object.fromEntries(flags);
}

function spelled(value: number, unit: LimitInfo["unit"]): string {
  if (!Number.isFinite(value)) return "unlimited";
  if (unit === "time") return `${value / 1000}s`;
  return unit === "size" ? `${value / 2 ** 20}Mi` : String(value).replace(/000$/, "k");
}

export const DISK_FLAGS: Flags = flagsFor(DISK_LIMITS);
export const POLICY_FLAGS: Flags = {
  ...flagsFor(ALL_LIMITS),
  "allow-host": { value: "HOST", repeats: true, help: "Let guests reach HOST, HOST:PORT or *.DOMAIN" },
  "read-only": { value: "PATH", repeats: true, help: "A path that guests cannot change" },
  env: { value: "NAME=VALUE", short: "e", repeats: true, help: "Set a variable" },
  secret: { value: "NAME", repeats: true, help: "Pass on a variable of yours, masked in output and logs" },
  clang: { help: "Add the C and C++ compilers (needs @yowasp/clang)" },
  web: { help: "Add esbuild and devserver (needs @esbuild/wasi-preview1)" },
  ...PYTHON_PACKAGES_FLAG,
};
export const DETERMINISTIC_FLAG: Flags = { deterministic: { help: "A virtual clock and seeded randomness" } };
export const FROM_FLAG: Flags = {
  from: { value: "SNAPSHOT", help: "Start from a snapshot's id or tag, or a .tar.gz, .tar or .zip" },
};
export const LABEL_FLAG: Flags = { label: { value: "NAME=VALUE", repeats: true, help: "A label" } };

const orUnlimited =
  (parse: (text: string) => number | undefined) =>
  (text: string): number | undefined =>
    text === "unlimited" ? Number.POSITIVE_INFINITY : parse(text);

export const durationOf = (call: Call, flag: string): number | undefined =>
  call.parsed(flag, orUnlimited(parseDuration), "a time with its unit, such as 500ms or 5s");
const sizeOf = (call: Call, flag: string): number | undefined =>
  call.parsed(flag, orUnlimited(parseAmount), "a size such as 256Mi or 1G");
const countOf = (call: Call, flag: string): number | undefined =>
  call.parsed(flag, orUnlimited(parseAmount), "a number such as 1000, 5e9 or 20M");

export function pairsOf(call: Call, flag: string): Record<string, string> {
  const pairs = call.all(flag).map((pair) => {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (name === undefined) throw badUsage(`--${flag} must be NAME=VALUE, not ${JSON.stringify(pair)}.`);
    return [name, value];
  });
  return Object.fromEntries(pairs);
}

export const storeOf = (call: Call): Store =>
  localStore(call.text("store") ?? (process.env.SANDGLASS_STORE || undefined));

const READERS = { time: durationOf, size: sizeOf, count: countOf };

export const limitsOf = (call: Call): Limits => mapLimits(RUN_LIMITS, ({ unit, flag }) => READERS[unit](call, flag));

export const diskLimitsOf = (call: Call): Pick<Workspace, keyof DiskLimits> =>
  mapLimits(DISK_LIMITS, ({ unit, flag }) => READERS[unit](call, flag));

function secretsOf(call: Call): Record<string, string> {
  const pairs = call.all("secret").map((name) => {
    const value = process.env[name];
    if (value !== undefined) return [name, value];
    throw badUsage(`There is no variable ${name.split("=")[0]} for --secret.`, "Export it, and give its name alone.");
  });
  return Object.fromEntries(pairs);
}

/** All of the flags that are not limits of a run. */
export async function workspaceOf(call: Call, needsClang = false): Promise<Workspace & Pick<RunOptions, "env">> {
  const from = call.text("from");
  const allow = call.all("allow-host");
  const compilers = needsClang || call.has("clang") ? [(await import("sandglass/clang")).clang()] : [];
  const bundlers = call.has("web") ? [(await import("sandglass/web")).web()] : [];
  return {
    ...diskLimitsOf(call),
    store: storeOf(call),
    from: from !== undefined && /\.(tar|tgz|gz|zip)$/i.test(from) ? readHostFile(from) : from,
    network: allow.length > 0 ? { allow } : "none",
    readOnly: call.all("read-only"),
    env: pairsOf(call, "env"),
    secrets: secretsOf(call),
    labels: pairsOf(call, "label"),
    runtimes: [...compilers, ...bundlers, ...(await packageRuntimesOf(call))],
  };
}
