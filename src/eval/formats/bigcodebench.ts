import { checkFields, NAME, TEXT } from "../check-case.ts";
import harness from "../harness/bigcodebench.py?raw";
import { badFile } from "../records.ts";
import { type Format, type Program, underHarness } from "./format.ts";
import { defines } from "./prompts.ts";

const HINT = "A problem is { task_id, complete_prompt, code_prompt, test, entry_point, canonical_solution? }.";
const TEXT_FIELDS = [
  "test",
  "entry_point",
  "canonical_solution",
  "complete_prompt",
  "code_prompt",
  "prompt",
  "prompt_wo_doc",
];
const RULES = { task_id: NAME, ...Object.fromEntries(TEXT_FIELDS.map((name) => [name, TEXT])) };
const IMPORT = /^(?:import +([A-Za-z]\w*)(?=[.,]| +as | *$)|from +([A-Za-z]\w*)[\w.]* +import )/gm;
/** Enough fuel to import any package inside a function, though the reference does not. */
const LIMITS = { memoryBytes: 2 ** 30, fuel: 1e11 };

/**
 * The sample's imports, for the harness to make first. A run starts from an image of the packages that its program imports
 * at the top, which saves seconds. Few images are kept, so submodules are left to the sample, but for the slow pyplot.
 */
function importsOf(sample: string): string {
  const names = Array.from(sample.matchAll(IMPORT), ([, plain, from]) => plain ?? from);
  return [...new Set(names)]
    .map((name) => (name === "matplotlib" ? "matplotlib.pyplot" : name))
    .map((name) => `try:\n    import ${name}\nexcept Exception:\n    pass\n`)
    .join("");
}

/** Its release calls the two prompts `complete_prompt` and `code_prompt`, and its annotators' file `prompt` and `prompt_wo_doc`. */
export const bigCodeBench: Format = {
  name: "BigCodeBench",
  marks: ["task_id", "test", "complete_prompt|code_prompt|prompt_wo_doc"],
  known: ["canonical_solution", "clean_canonical_solution"],
  extends: ["HumanEval"],
  read(entry) {
    const fields = checkFields<string>(entry, RULES, ["task_id", "test"], HINT);
    const { test, entry_point: name = "task_func", canonical_solution } = fields;
    const prompt = fields.complete_prompt ?? fields.prompt;
    const head = fields.code_prompt ?? fields.prompt_wo_doc;
    if (prompt === undefined || head === undefined)
      throw badFile(entry.place, "one of its two prompts is missing.", HINT);
    const programOf = (solution: string): Program => {
      const sample = `${solution}\n${test}`;
      return { ...underHarness(importsOf(sample) + harness, sample), limits: LIMITS };
    };
    return {
      id: String(fields.task_id),
      language: "python",
      name,
      reference: canonical_solution === undefined ? undefined : programOf(`${prompt}\n${canonical_solution}`),
      // The published scores are "calibrated": a sample gets the prompt's imports and constants, even if it left them out.
      programFor: ({ code, isWhole }) =>
        programOf(`${head}\n    pass\n${isWhole && defines(code, name, "python") ? "" : prompt}${code}`),
    };
  },
};
