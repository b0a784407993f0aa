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

export type StopReason = "timeout" | "fuel" | "memory" | "disk" | "output" | "stack" | "processes" | "abort" | "crash";

const MIB = 1024 * 1024;

export const DEFAULT_LIMITS: Readonly<Required<Limits>> = {
  timeoutMs: 30_000,
  fuel: Number.POSITIVE_INFINITY,
  memoryBytes: 256 * MIB,
  maxOutputBytes: 8 * MIB,
  maxProcesses: 16,
};

export const DEFAULT_DISK_LIMITS: DiskLimits = { diskBytes: 256 * MIB, maxFiles: 100_000 };
export const NO_DISK_LIMITS: DiskLimits = { diskBytes: Number.POSITIVE_INFINITY, maxFiles: Number.POSITIVE_INFINITY };
