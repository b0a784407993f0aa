import { languageNamed } from "../../protocol/languages.ts";
import { checkFields, LANGUAGE, NAME, TEXT } from "../check-case.ts";
import { badFile } from "../records.ts";
import { cppProgram, type Format, finishedLineFor, type Program, pythonScript } from "./format.ts";
import { joined, nameIn } from "./prompts.ts";

const HINT = "A problem is { task_id, prompt, test, entry_point, canonical_solution? }.";
const RULES = {
  task_id: NAME,
  prompt: TEXT,
  test: TEXT,
  entry_point: TEXT,
  canonical_solution: TEXT,
  language: LANGUAGE,
};

/** These tests use `console.assert`, which does not change the exit code. */
function javascript(solution: string, test: string): Program {
  const finishedLine = finishedLineFor(solution);
  const failure = "new (class AssertionError extends Error { name = 'AssertionError' })('Assertion failed')";
  const checks = `console.assert = (holds) => { if (!holds) throw ${failure} }`;
  return {
    language: "javascript",
    code: `${solution}\n;${checks};\n${test}\n;console.debug("${finishedLine}");\n`,
    expect: { finishedLine },
  };
}

/** HumanEval, and HumanEval-X's Python, JavaScript and C++. */
export const humanEval: Format = {
  name: "HumanEval",
  marks: ["task_id", "test|canonical_solution"],
  known: ["example_test", "buggy_solution", "test_setup"],
  read(entry) {
    const fields = checkFields<string>(entry, RULES, ["task_id", "prompt", "test"], HINT);
    const { task_id, prompt = "", test = "", entry_point, canonical_solution } = fields;
    const id = String(task_id);
    const given = fields.language ?? /^(JavaScript|CPP|Java|Go|Rust)\//.exec(id)?.[1] ?? "python";
    const language = languageNamed(given);
    if (language !== "python" && language !== "javascript" && language !== "cpp")
      throw badFile(entry.place, `problems in ${given} cannot be run.`, "Use the Python, JavaScript or C++ set.");
    // HumanEval-X has no entry point: its tests make the call themselves.
    if (language === "python" && entry_point === undefined && !/^check\(/m.test(test))
      throw badFile(entry.place, '"entry_point" is missing.', HINT);

    function programOf(solution: string): Program {
      if (language === "cpp") return cppProgram(solution, test);
      if (language === "javascript") return javascript(solution, test);
      return pythonScript(`${solution}\n${test}\n${entry_point === undefined ? "" : `check(${entry_point})\n`}`);
    }
    return {
      id,
      language,
      name: nameIn(prompt, language),
      reference: canonical_solution === undefined ? undefined : programOf(prompt + canonical_solution),
      programFor: (answer) => programOf(joined(prompt, answer, language)),
    };
  },
};
