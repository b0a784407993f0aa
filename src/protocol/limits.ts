/**
 * Time, fuel, output and processes count over a run's whole process tree; memory is per process.
 * Time, fuel and output stop the run, and cannot be caught. Memory, disk, processes and stack refuse
 * the request, as an operating system does, and the guest may recover.
 */
export interface Limits {
  /** 30 000. Leaves out loading a runtime and waiting on live stdin. */
  timeoutMs?: number;
  /** Unlimited. Units of metered work, independent of the machine's speed. */
  fuel?: number;
  /** 256 MiB. */
  memoryBytes?: number;
  /** 8 MiB over both streams. The run stops there and keeps what it had written. */
  maxOutputBytes?: number;
  /** 16 at once. */
  maxProcesses?: number;
}

export interface DiskLimits {
  readonly diskBytes: number;
  readonly maxFiles: number;
}

export interface DiskRules extends DiskLimits {
  /** Absolute paths that guests can read but not change. */
  readonly readOnly: readonly string[];
}

/** The reason that a run gives for each limit that it can reach. */
export type LimitReason = "timeout" | "fuel" | "memory" | "disk" | "output" | "stack" | "processes";
export type StopReason = LimitReason | "abort" | "crash";

export type LimitName = keyof Limits | keyof DiskLimits;

export interface LimitInfo {
  readonly byDefault: number;
  /** The smallest value that makes sense. */
  readonly least: number;
  readonly unit: "time" | "size" | "count";
  readonly reason: LimitReason;
  /** On the command line. */
  readonly flag: string;
}

const MIB = 1024 * 1024;
const UNLIMITED = Number.POSITIVE_INFINITY;

// The options, the command line's flags, the element's attributes and the limits of an eval's case all come from these.

export const RUN_LIMITS: Readonly<Record<keyof Limits, LimitInfo>> = {
  timeoutMs: { byDefault: 30_000, least: 1, unit: "time", reason: "timeout", flag: "timeout" },
  fuel: { byDefault: UNLIMITED, least: 1, unit: "count", reason: "fuel", flag: "fuel" },
  memoryBytes: { byDefault: 256 * MIB, least: 1, unit: "size", reason: "memory", flag: "memory" },
  maxOutputBytes: { byDefault: 8 * MIB, least: 0, unit: "size", reason: "output", flag: "max-output" },
  maxProcesses: { byDefault: 16, least: 1, unit: "count", reason: "processes", flag: "max-processes" },
};

export const DISK_LIMITS: Readonly<Record<keyof DiskLimits, LimitInfo>> = {
  diskBytes: { byDefault: 256 * MIB, least: 0, unit: "size", reason: "disk", flag: "disk" },
  maxFiles: { byDefault: 100_000, least: 0, unit: "count", reason: "disk", flag: "max-files" },
};

export const ALL_LIMITS: Readonly<Record<LimitName, LimitInfo>> = { ...RUN_LIMITS, ...DISK_LIMITS };

/** What each one bounds, for a flag's help. */
export const LIMIT_HELP: Readonly<Record<LimitName, string>> = {
  timeoutMs: "Such as 500ms, 5s or 2m",
  fuel: "Units of work, such as 5e9",
  memoryBytes: "For each process",
  maxOutputBytes: "Over both streams",
  maxProcesses: "At once",
  diskBytes: "Bytes of all files",
  maxFiles: "Files and folders",
};

export const namesIn = <Name extends LimitName>(table: Readonly<Record<Name, LimitInfo>>): Name[] =>
  Object.keys(table) as Name[];

/** One value for each limit of a table. */
export function mapLimits<Name extends LimitName, Value>(
  table: Readonly<Record<Name, LimitInfo>>,
  make: (info: LimitInfo, name: Name) => Value,
): Record<Name, Value> {
  return Object.fromEntries(namesIn(table).map((name) => [name, make(table[name], name)])) as Record<Name, Value>;
}

export const DEFAULT_LIMITS: Readonly<Required<Limits>> = /* @__PURE__ */ mapLimits(
  RUN_LIMITS,
  (info) => info.byDefault,
);
export const DEFAULT_DISK_LIMITS: DiskLimits = /* @__PURE__ */ mapLimits(DISK_LIMITS, (info) => info.byDefault);
export const NO_DISK_LIMITS: DiskLimits = /* @__PURE__ */ mapLimits(DISK_LIMITS, () => UNLIMITED);

/** The stack's limit is fixed, and so in no table. */
export const LIMIT_REASONS: readonly LimitReason[] = [
  ...new Set([...Object.values(ALL_LIMITS).map(({ reason }) => reason), "stack" as const]),
];
