import { type Limits, localStore, type RunOptions, type Store, type Workspace } from "sandglass";
import { parseAmount, parseDuration } from "../integrations/quantities.ts";
import { badUsage, type Call, type Flags } from "./command.ts";
import { readHostFile } from "./host-files.ts";

export const JSON_FLAG: Flags = { json: { help: "Print JSON" } };
export const STORE_FLAG: Flags = {
  store: { value: "FOLDER", help: "Where sandboxes and snapshots live (or $SANDGLASS_STORE)" },
};
export const DISK_FLAGS: Flags = {
  disk: { value: "SIZE", help: "Bytes of all files (256Mi)" },
  "max-files": { value: "COUNT", help: "Files and folders (100k)" },
};
export const POLICY_FLAGS: Flags = {
  timeout: { value: "TIME", help: "Such as 500ms, 5s or 2m (30s)" },
  memory: { value: "SIZE", help: "For each process (256Mi)" },
  fuel: { value: "COUNT", help: "Units of work, such as 5e9 (unlimited)" },
  "max-output": { value: "SIZE", help: "Over both streams (8Mi)" },
  "max-processes": { value: "COUNT", help: "At once (16)" },
  ...DISK_FLAGS,
  "allow-host": { value: "HOST", repeats: true, help: "Let guests reach HOST, HOST:PORT or *.DOMAIN" },
  "read-only": { value: "PATH", repeats: true, help: "A path that guests cannot change" },
  env: { value: "NAME=VALUE", short: "e", repeats: true, help: "Set a variable" },
  secret: { value: "NAME", repeats: true, help: "Pass on a variable of yours, masked in output and logs" },
  clang: { help: "Add the C and C++ compilers (needs @yowasp/clang)" },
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

export function limitsOf(call: Call): Limits {
  return {
    timeoutMs: durationOf(call, "timeout"),
    memoryBytes: sizeOf(call, "memory"),
    fuel: countOf(call, "fuel"),
    maxOutputBytes: sizeOf(call, "max-output"),
    maxProcesses: countOf(call, "max-processes"),
  };
}

export const diskLimitsOf = (call: Call): Pick<Workspace, "diskBytes" | "maxFiles"> => ({
  diskBytes: sizeOf(call, "disk"),
  maxFiles: countOf(call, "max-files"),
});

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
  return {
    ...diskLimitsOf(call),
    store: storeOf(call),
    from: from !== undefined && /\.(tar|tgz|gz|zip)$/i.test(from) ? readHostFile(from) : from,
    network: allow.length > 0 ? { allow } : "none",
    readOnly: call.all("read-only"),
    env: pairsOf(call, "env"),
    secrets: secretsOf(call),
    labels: pairsOf(call, "label"),
    runtimes: needsClang || call.has("clang") ? [(await import("sandglass/clang")).clang()] : [],
  };
}
