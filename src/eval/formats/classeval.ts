import { checkFields, NAME, TEXT, TEXTS } from "../check-case.ts";
import harness from "../harness/classeval.py?raw";
import { type Format, type Program, underHarness } from "./format.ts";

const HINT = "A problem is { task_id, test, test_classes, import_statement, class_name, solution_code? }.";
const RULES = {
  task_id: NAME,
  test: TEXT,
  test_classes: TEXTS,
  import_statement: TEXTS,
  class_name: TEXT,
  solution_code: TEXT,
};

/** Its harness forgives a wrong or missing `@staticmethod`: a method is static if its first line has no `self` or `cls`. */
function withStaticMethods(code: string): string {
  return code.replace(/^.*@staticmethod.*\n?/gm, "").replace(/^ {4}def (?!.*(self|cls))/gm, "    @staticmethod\n$&");
}

/** Scored by whole classes. */
export const classEval: Format = {
  name: "ClassEval",
  marks: ["task_id", "test_classes"],
  known: ["test", "solution_code"],
  extends: ["HumanEval"],
  read(entry) {
    const fields = checkFields(entry, RULES, ["task_id", "test", "test_classes"], HINT);
    const { test, class_name, solution_code } = fields as Record<string, string>;
    const { test_classes: testClasses, import_statement = [] } = fields as Record<string, string[]>;
    const programOf = (solution: string): Program => underHarness(harness, `${solution}\n${test}`, { testClasses });
    return {
      id: String(fields.task_id),
      language: "python",
      name: class_name,
      reference: solution_code === undefined ? undefined : programOf(solution_code),
      programFor: ({ code }) => programOf([...import_statement, withStaticMethods(code)].join("\n")),
    };
  },
};
