import { type Allowed, parseAllowed } from "../../http/allow-list.ts";
import { DEFAULT_LIMITS, DISK_LIMITS, type DiskLimits, type DiskRules, mapLimits } from "../../protocol/limits.ts";
import type { SandboxOptions, Workspace } from "../api/types.ts";
import { checkPath } from "../files/arguments.ts";
import { checkRuntimes } from "../run/runtimes.ts";
import { checkLimit, checkOptions, invalid, isRecord } from "./arguments.ts";
import { checkFunctions } from "./audience.ts";
import { envWith, LIMIT_NAMES, limitsWith, type RunDefaults } from "./run-spec.ts";

const DEFAULTS: RunDefaults = {
  env: { HOME: "/home/user", LANG: "C.UTF-8", PATH: "/usr/local/bin:/usr/bin:/bin", USER: "user" },
  limits: DEFAULT_LIMITS,
};

/** What holds a sandbox's guests, and so must be the same for all handles that share it. */
export interface Policy {
  readonly rules: DiskRules;
  readonly limits: RunDefaults["limits"];
  readonly network: RunDefaults["allowed"];
  readonly secrets: RunDefaults["secrets"];
  readonly idleTimeoutMs: number | undefined;
}

export function diskLimitsOf(given: Partial<DiskLimits>): DiskLimits {
  return mapLimits(DISK_LIMITS, ({ byDefault, least }, name) => checkLimit(name, given[name] ?? byDefault, least));
}

export function rulesOf({ readOnly = [], ...limits }: Workspace): DiskRules {
  if (!Array.isArray(readOnly)) throw invalid("readOnly", "an array of paths", readOnly);
  const paths = new Set(Array.from(readOnly, (path, index) => checkPath(path, `readOnly[${index}]`)));
  return { ...diskLimitsOf(limits), readOnly: [...paths].sort() };
}

/** Undefined for none. */
export function checkDuration(name: string, ms: unknown): number | undefined {
  return ms === undefined || checkLimit(name, ms, 1) === Number.POSITIVE_INFINITY ? undefined : (ms as number);
}

export function checkLabels(labels: unknown = {}): Record<string, string> {
  if (!isRecord(labels)) throw invalid("labels", "an object of strings", labels);
  for (const [name, value] of Object.entries(labels))
    if (typeof value !== "string") throw invalid(`labels.${name}`, "a string", value);
  return { ...(labels as Record<string, string>) };
}

export function checkListener({ onAudit }: Workspace): Workspace["onAudit"] {
  if (onAudit !== undefined && typeof onAudit !== "function") throw invalid("onAudit", "a function", onAudit);
  return onAudit;
}

function allowedBy(network: Workspace["network"] = "none"): Allowed[] {
  if (network === "none") return [];
  const allow = isRecord(network) ? checkOptions("network", network, ["allow"]).allow : undefined;
  if (!Array.isArray(allow)) throw invalid("network", '"none" or { allow: [hosts] }', network);
  return Array.from(allow)
    .sort()
    .map((entry) => {
      const allowed = typeof entry === "string" && parseAllowed(entry);
      if (!allowed)
        throw invalid("Each entry of network.allow", 'a host with an optional port, or "*." and a domain', entry);
      return allowed;
    });
}

/** No error quotes a value. */
function checkSecrets(secrets: unknown = {}): Record<string, string> {
  if (!isRecord(secrets)) throw invalid("secrets", "an object of strings", typeof secrets);
  const entries = Object.entries(secrets).sort(([first], [second]) => (first < second ? -1 : 1));
  for (const [name, value] of entries) {
    if (typeof value !== "string" || value.includes("\0"))
      throw invalid(`secrets.${name}`, "a string with no NUL in it", typeof value);
  }
  return envWith({}, Object.fromEntries(entries));
}

export function defaultsOf({ env, limits = {}, network, secrets, runtimes, functions }: SandboxOptions): RunDefaults {
  return {
    env: envWith(DEFAULTS.env, env),
    limits: limitsWith(DEFAULTS.limits, checkOptions("limits", limits, LIMIT_NAMES)),
    hasOwnTimeLimit: limits.timeoutMs !== undefined,
    allowed: allowedBy(network),
    secrets: checkSecrets(secrets),
    runtimes: checkRuntimes(runtimes),
    functionNames: checkFunctions(functions),
  };
}

/** The first option in which they differ. */
export function differenceBetween(first: Policy, second: Policy): string | undefined {
  const [one, other] = [first, second].map(({ rules, ...rest }): Record<string, unknown> => ({ ...rules, ...rest }));
  return Object.keys(one ?? {}).find((name) => JSON.stringify(one?.[name]) !== JSON.stringify(other?.[name]));
}
