import type { Process, Task } from "../../worker/syscalls.ts";
import type { Descriptors } from "./descriptors.ts";
import type { GuestMemory } from "./guest-memory.ts";

/** The fuel for one system call, and for one entry of a list that a call works through. Each byte moved costs 1. */
export const CALL_UNITS = 1000;
export const ENTRY_UNITS = 100;
/** Longer transfers go in pieces, with a check of the limits after each. */
export const SLICE_BYTES = 1 << 20;

/** What a system call works on. */
export interface Guest {
  readonly process: Process;
  readonly memory: GuestMemory;
  readonly descriptors: Descriptors;
}

type Values<Signature extends string> = Signature extends `${infer First}${infer Rest}`
  ? [First extends "I" ? bigint : number, ...Values<Rest>]
  : [];

/** A call that can neither block nor take long returns nothing. */
type Outcome = Task<void> | void;

export interface SystemCall {
  /** A letter for each parameter: "i" for 32 bits, which arrive unsigned, and "I" for 64, which arrive signed. */
  readonly signature: string;
  /** Succeeds by returning, and fails by throwing a `Failure` or an `ErrnoError`. */
  readonly run: (guest: Guest, ...values: (number | bigint)[]) => Outcome;
}

export type SystemCalls = Readonly<Record<string, SystemCall>>;

export function systemCall<Signature extends string>(
  signature: Signature,
  run: (guest: Guest, ...values: Values<Signature>) => Outcome,
): SystemCall {
  return { signature, run: run as unknown as SystemCall["run"] };
}

/** WebAssembly hands over an i32 as signed, and addresses and lengths are not. */
export const asUnsigned = <Value>(values: readonly Value[]): Value[] =>
  values.map((value) => (typeof value === "number" ? ((value >>> 0) as Value) : value));
