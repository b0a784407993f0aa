import { checkFields, NAME, TEXT, TEXTS } from "../check-case.ts";
import { type Format, type Program, pythonScript } from "./format.ts";

const HINT = "A problem is { task_id, code, test_list, test_setup_code? }.";
const RULES = { task_id: NAME, code: TEXT, test_list: TEXTS, test_setup_code: TEXT, test_imports: TEXTS };

/** MBPP, and its sanitized part. Published scores leave out `challenge_test_list`, and so does this. */
export const mbpp: Format = {
  name: "MBPP",
  marks: ["task_id", "test_list"],
  known: ["code", "test_setup_code", "test_imports", "challenge_test_list"],
  read(entry) {
    const fields = checkFields(entry, RULES, ["task_id", "test_list"], HINT);
    const { code, test_setup_code = "" } = fields as Record<string, string>;
    const { test_list = [], test_imports = [] } = fields as Record<string, string[]>;
    // The set-up comes after the solution, since it uses the solution's classes.
    const programOf = (solution: string): Program =>
      pythonScript([solution, ...test_imports, test_setup_code, ...test_list, ""].join("\n"));
    const defined = [...(code ?? "").matchAll(/^def +(\w+)/gm)].map(([, name]) => name as string);
    return {
      id: String(fields.task_id),
      language: "python",
      name: defined.findLast((name) => test_list[0]?.includes(name)),
      reference: code === undefined ? undefined : programOf(code),
      programFor: (answer) => programOf(answer.code),
    };
  },
};
