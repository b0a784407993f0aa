import { prepaidUnitsOf, type SurveyOptions } from "./cost-model.ts";
import { Kind, type ModuleSections, Section } from "./wasm/module.ts";
import { Writer } from "./wasm/writer.ts";

// A test for fuel can double the size of a small function, and an engine then no longer inlines it. So such a function
// gets a copy with no test at its entry. A direct call goes to the copy, and whoever pays for that call pays for the
// copy too. Outside its loops, a copy calls only originals, so every other call of a recursion still tests the fuel.
// Tables and exports keep the original.

/** The copy of a small function. */
export interface Prepaid {
  /** The original's place among the module's bodies. */
  readonly original: number;
  /** What its entry would have burnt. */
  readonly units: number;
}

const MAX_BODY_BYTES = 256;
const MAX_COPIES = 10_000;
const BODIES_PER_TURN = 1000;

/** Yields every few milliseconds. */
export function* choosePrepaid(bodies: readonly Uint8Array[]): Generator<undefined, Prepaid[], void> {
  const chosen: Prepaid[] = [];
  for (const [original, body] of bodies.entries()) {
    const units = body.length <= MAX_BODY_BYTES ? prepaidUnitsOf(body) : undefined;
    if (units !== undefined && chosen.push({ original, units }) === MAX_COPIES) break;
    if ((original + 1) % BODIES_PER_TURN === 0) yield;
  }
  return chosen;
}

/** Adds the copies to the module's list of functions. Their bodies must follow the module's own. */
export function declareCopies(module: ModuleSections, chosen: readonly Prepaid[]): SurveyOptions["copies"] {
  if (chosen.length === 0) return undefined;
  const first = module.imported(Kind.function);
  const types = module.entries(Section.function, (reader) => reader.unsigned());
  const declared = new Writer().unsigned(types.length + chosen.length);
  for (const type of [...types, ...chosen.map(({ original }) => types[original] ?? 0)]) declared.unsigned(type);
  module.set(Section.function, declared.view());
  return new Map(
    chosen.map(({ original, units }, copy) => [first + original, { index: first + types.length + copy, units }]),
  );
}
