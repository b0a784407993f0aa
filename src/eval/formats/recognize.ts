import { listed } from "../../protocol/languages.ts";
import { badFile, type Entry } from "../records.ts";
import { bigCodeBench } from "./bigcodebench.ts";
import { classEval } from "./classeval.ts";
import { cruxEval } from "./cruxeval.ts";
import { humanEvalPlus, mbppPlus } from "./evalplus.ts";
import type { Format } from "./format.ts";
import { humanEval } from "./humaneval.ts";
import { liveCodeBench } from "./livecodebench.ts";
import { mbpp } from "./mbpp.ts";
import { multiplE } from "./multipl-e.ts";
import { ANSWER_FIELDS } from "./samples.ts";

const FORMATS: readonly Format[] = [
  humanEval,
  humanEvalPlus,
  mbpp,
  mbppPlus,
  bigCodeBench,
  classEval,
  cruxEval,
  multiplE,
  liveCodeBench,
];

export const FORMATS_HINT =
  `Give the problems of ${listed(FORMATS.map(({ name }) => name))} as published, with samples such as ` +
  "{ task_id, completion }. Or give cases of your own: { id, language, code, expect }.";

const TEST_LIKE = /(^|_)(tests?|inputs?|asserts?|assertions?|cases|checks?)($|_)/;
const ANSWER_LIKE =
  /(^|_)(solutions?|completions?|generations?|answers?|responses?|outputs?|predict\w*|samples?|code|reply)$/;

/** The format of which this record is a problem, if any. */
export function formatOf({ fields, place }: Entry): Format | undefined {
  const has = (names: string): boolean => names.split("|").some((name) => (fields[name] ?? undefined) !== undefined);
  const matching = FORMATS.filter(({ marks }) => marks.every(has));
  const closest = matching.filter(({ name }) => !matching.some((other) => other.extends?.includes(name)));
  if (closest.length < 2) return closest[0];
  throw badFile(place, `this could be a problem of ${listed(closest.map(({ name }) => name))}.`, FORMATS_HINT);
}

/**
 * A benchmark's next version often adds a field, as HumanEval+ added `plus_input`. Passing over it would give a score
 * that looks right and is not. So would scoring the references of a file whose answers are under a name that is new.
 */
export function refuseUnread({ fields, place }: Entry, format: Format, hasSamples: boolean): void {
  const read = [...format.marks.flatMap((names) => names.split("|")), ...(format.known ?? []), ...ANSWER_FIELDS];
  for (const [name, value] of Object.entries(fields)) {
    const isEmpty =
      typeof value === "object" ? Object.keys(value ?? {}).length === 0 : typeof value !== "string" || !value;
    if (isEmpty || read.includes(name)) continue;
    if (TEST_LIKE.test(name)) {
      const problem = `"${name}" may hold tests, which ${format.name} does not have, so it would be scored only in part.`;
      throw badFile(place, problem, `If it holds none, remove it. ${FORMATS_HINT}`);
    }
    if (!hasSamples && ANSWER_LIKE.test(name)) {
      const problem = `"${name}" may hold a model's answers, but only the references would be scored.`;
      throw badFile(place, problem, 'Rename it to "completion" or "solution", or else remove it.');
    }
  }
}
