import type { Process, ProcessFiles, Task } from "../../../worker/syscalls.ts";
import type { ClockWatch } from "../clock-watch.ts";
import type { Scripts } from "../scripts.ts";

/** Where a service puts descriptors of its own: out of the way of the numbers that a program expects its files to get. */
export const FIRST_HIDDEN_FD = 512;

/** What a service may use of the process that calls it. */
export interface ServiceContext {
  /** Bills host work as fuel (about one unit for each byte or simple step). Throws once the run must stop. */
  charge(units: number): void;
  /** Counts host memory against the process's limit, or throws a RangeError. Returns the function that gives it back. */
  hold(bytes: number): () => void;
  /** Secure, unless the run is deterministic. */
  fillRandom(bytes: Uint8Array): void;
  /** The guest's wall clock, in ms since 1970. */
  now(): number;
}

/** For the services that are part of the kernel's own bundle. */
export interface ProcessContext extends ServiceContext {
  readonly process: Process;
  readonly files: ProcessFiles;
  readonly scripts: Scripts;
  readonly clockWatch: ClockWatch;
  /** The bytes that the guest's live values take. */
  heapUsed(): number;
}

/**
 * A service is trusted code that works for one guest process on the host's engine. It is made on first use.
 *
 * Arguments and results are primitives, Uint8Arrays, and arrays and plain objects of those. A Uint8Array that is
 * itself an argument is a view of guest memory: it may be written to, and must be copied to outlive the call.
 * A thrown error reaches the guest with its name, message and `code`. Arguments are hostile, whatever their type says.
 */
export type ServiceFactory<Service, Context = ServiceContext> = (context: Context) => Service;

/** A service as the guest sees it: every call is synchronous, tasks included. */
export type ServiceClient<Service> = {
  readonly [Name in keyof Service]: Service[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Result extends Task<infer Value> ? Value : Result
    : never;
};
