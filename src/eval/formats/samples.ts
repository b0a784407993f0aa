import { isTexts } from "../check-case.ts";
import { badFile, type Entry } from "../records.ts";

/** One answer of a model's, as its file has it. */
export interface Sample {
  readonly task: string;
  readonly text: string;
  /** False under the fields that mean "what follows the prompt". */
  readonly isWhole: boolean;
  readonly place: string;
}

const CONTINUING = ["completion", "generation", "completions", "generations"];
/** After EvalPlus's and BigCodeBench's name come ClassEval's and LiveCodeBench's. */
const WHOLE = ["solution", "predict", "code_list", "output_list"];
export const ANSWER_FIELDS: readonly string[] = [...CONTINUING, ...WHOLE];
const TASK_FIELDS = ["task_id", "question_id", "name", "id"];
const HINT = "A sample is { task_id, completion } or { task_id, solution }.";

/** The field that holds the record's answers. */
function answerField({ fields, place }: Entry): string | undefined {
  const [first, ...others] = ANSWER_FIELDS.filter((name) => (fields[name] ?? undefined) !== undefined);
  if (first === undefined || !others.includes("solution")) return first;
  // Some tools write both, with the solution made from the completion. In other files "solution" is the reference.
  if (String(fields.solution).includes(String(fields[first]).trim())) return "solution";
  throw badFile(place, `it has both "${first}" and "solution", and they differ.`, "Keep only the one to be scored.");
}

/** The answers in a record, or nothing if it has no field for them. `problemId` is for a record that is a problem too. */
export function samplesIn(entry: Entry, problemId?: string): Sample[] | undefined {
  const { fields, place } = entry;
  const name = answerField(entry);
  if (name === undefined) {
    // CRUXEval's generations are one object: each problem's id, with a list of answers.
    const lists = Object.entries(fields);
    const isById = lists.length > 0 && lists.every(([key, list]) => /\d/.test(key) && isTexts(list));
    if (!isById) return undefined;
    return lists.flatMap(([task, list]) => (list as string[]).map((text) => ({ task, text, isWhole: true, place })));
  }
  const task = problemId ?? TASK_FIELDS.map((field) => fields[field]).find((id) => (id ?? undefined) !== undefined);
  if (typeof task !== "string" && typeof task !== "number") throw badFile(place, '"task_id" is missing.', HINT);
  const texts = [fields[name]].flat();
  if (!isTexts(texts)) {
    throw badFile(place, `"${name}" must be a string, not ${JSON.stringify(fields[name]).slice(0, 40)}.`, HINT);
  }
  return texts.map((text) => ({ task: String(task).trim(), text, isWhole: WHOLE.includes(name), place }));
}
