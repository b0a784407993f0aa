import { checkFields, NAME, NUMBER, TEXT } from "../check-case.ts";
import harness from "../harness/evalplus.py?raw";
import mbppInputs from "../harness/mbpp_inputs.py?raw";
import type { Entry } from "../records.ts";
import { type Format, finishedLineFor, type Problem, type Program, underHarness } from "./format.ts";
import { defines } from "./prompts.ts";

const HINT = "A problem is { task_id, prompt, entry_point, canonical_solution, base_input, plus_input, atol }.";
const INPUTS = ["a list of argument lists", (value: unknown): boolean => typeof value === "object"] as const;
const RULES = {
  task_id: NAME,
  prompt: TEXT,
  entry_point: TEXT,
  canonical_solution: TEXT,
  base_input: INPUTS,
  plus_input: INPUTS,
  atol: NUMBER,
};
/** EvalPlus allows 4 GiB, and some of its references return hundreds of megabytes. This is all that the engine can have. */
const LIMITS = { memoryBytes: 2000 * 2 ** 20, diskBytes: 2 ** 30 };

function read(entry: Entry, isMbpp: boolean): Problem {
  const fields = checkFields<string>(entry, RULES, Object.keys(RULES), HINT);
  const { task_id, prompt = "", entry_point: name = "", canonical_solution } = fields;
  // The record's own text, since JavaScript would not keep 1.0 from 1, or the digits of a large integer.
  const files = { "task.json": entry.text, "mbpp_inputs.py": mbppInputs };

  function programOf(sample: string, records: boolean): Program {
    const baseLine = `base ${finishedLineFor(sample)}`;
    const program = underHarness(harness, sample, { isMbpp, records, baseLine }, files);
    return { ...program, limits: LIMITS, expect: { ...program.expect, ...(!records && { baseLine }) } };
  }
  const solution = prompt + canonical_solution;
  return {
    id: String(task_id),
    language: "python",
    name,
    reference: programOf(solution, true),
    keeps: ["outputs.pickle"],
    referenceAnswer: { code: solution, isWhole: true },
    // EvalPlus gives a whole solution nothing of the prompt.
    programFor: ({ code, isWhole }) =>
      programOf(isWhole && defines(code, name, "python") ? code : prompt + code, false),
  };
}

export const humanEvalPlus: Format = {
  name: "HumanEval+",
  marks: ["task_id", "base_input|plus_input", "test"],
  known: ["base_input", "plus_input", "canonical_solution"],
  extends: ["HumanEval", "MBPP+"],
  read: (entry) => read(entry, false),
};

export const mbppPlus: Format = {
  name: "MBPP+",
  marks: ["task_id", "base_input|plus_input"],
  known: ["canonical_solution", "assertion"],
  extends: ["HumanEval"],
  read: (entry) => read(entry, true),
};
