import type { Handler } from "../codegen/builder.ts";
import { ARITHMETIC } from "./arithmetic.ts";
import { CALLS } from "./calls.ts";
import { COMPARISONS } from "./comparisons.ts";
import { ELEMENTS } from "./elements.ts";
import { ITERATION } from "./iteration.ts";
import { LITERALS } from "./literals.ts";
import { PROPERTIES } from "./properties.ts";
import { SHUFFLES } from "./shuffles.ts";
import { step } from "./step.ts";
import { VARIABLES } from "./variables.ts";

const FAMILIES = [ARITHMETIC, CALLS, COMPARISONS, ELEMENTS, ITERATION, LITERALS, PROPERTIES, SHUFFLES, VARIABLES];
const HANDLERS = new Map(FAMILIES.flatMap((family) => Object.entries(family)));

/** For any instruction but those of control.ts. */
export const handlerOf = (name: string): Handler => HANDLERS.get(name) ?? step;
