import type { Audience } from "../../protocol/exchange.ts";
import type { RunOptions, Workspace } from "../api/types.ts";
import { isInputSource } from "../run/live-input.ts";
import { checkInteger, checkOptions, invalid, isRecord, unsupported } from "./arguments.ts";

export type HostFunctions = NonNullable<Workspace["functions"]>;

const DEFAULT_STEPS = 1000;

/** A spec goes to a worker, and so holds only the list of names. That list is the key to the functions. */
const functionTables = new WeakMap<readonly string[], ReadonlyMap<string, HostFunctions[string]>>();

export const functionNamed = (names: readonly string[], name: string): HostFunctions[string] | undefined =>
  functionTables.get(names)?.get(name);

/** Takes the functions as they are now, and gives their names. */
export function checkFunctions(functions: unknown = {}): readonly string[] {
  // The exports of a module will do, which `isRecord` would refuse.
  if (Object(functions) !== functions || Symbol.iterator in (functions as object) || typeof functions === "function")
    throw invalid("functions", "an object of functions", functions);
  const table = new Map(Object.entries(functions as HostFunctions));
  for (const [name, value] of table) {
    if (typeof value !== "function") throw invalid(`functions.${name}`, "a function", value);
  }
  const names = [...table.keys()];
  functionTables.set(names, table);
  return names;
}

export function audienceOf({
  onDisplay,
  events,
  trace = false,
  countSleep = true,
  deterministic,
}: RunOptions): Audience {
  if (onDisplay !== undefined && typeof onDisplay !== "function") throw invalid("onDisplay", "a function", onDisplay);
  if (events !== undefined && !isInputSource(events)) throw invalid("events", "an async iterable", events);
  if (events && deterministic) throw unsupported("A deterministic run can take no events.", "Leave one of them out.");
  if (typeof countSleep !== "boolean") throw invalid("countSleep", "true or false", countSleep);
  if (typeof trace !== "boolean" && !isRecord(trace)) throw invalid("trace", "true, false or { maxSteps }", trace);
  const { maxSteps = DEFAULT_STEPS } = isRecord(trace) ? checkOptions("trace", trace, ["maxSteps"]) : {};
  return {
    isWatching: onDisplay !== undefined,
    sendsEvents: events !== undefined,
    countsSleep: countSleep,
    maxSteps: trace ? checkInteger("trace.maxSteps", maxSteps, 1) : 0,
  };
}

export function demandTraceable({ maxSteps }: Audience, [program = ""]: readonly string[]): void {
  if (maxSteps === 0 || /^(\/usr\/bin\/)?python3?$/.test(program)) return;
  throw unsupported("Only Python can be traced.", 'Run a Python snippet, a Python cell, or ["python3", FILE].');
}
