import { languageNamed } from "../../protocol/languages.ts";
import { checkFields, NAME, TEXT } from "../check-case.ts";
import { badFile } from "../records.ts";
import { cppProgram, type Format, finishedLineFor, type Program, pythonScript } from "./format.ts";
import { joined, nameIn, startsOver } from "./prompts.ts";

const HINT = "A problem is { name, language, prompt, tests }.";
const RULES = { name: NAME, language: TEXT, prompt: TEXT, tests: TEXT };

function programOf(language: string, solution: string, tests: string): Program {
  if (language === "python") return pythonScript(`${solution}\n${tests}`, true);
  if (language === "cpp") return cppProgram(solution, tests);
  const finishedLine = finishedLineFor(solution);
  const ending = language === "bash" ? `echo "${finishedLine}"` : `;console.debug("${finishedLine}");`;
  return { language, code: `${solution}\n${tests}\n${ending}\n`, expect: { finishedLine } };
}

/** It has no references. A file of its `completions` holds the problem too. */
export const multiplE: Format = {
  name: "MultiPL-E",
  marks: ["name", "prompt", "tests"],
  // Some copies number their records, and repeat `tests` as `test`.
  known: ["test"],
  extends: ["HumanEval"],
  read(entry) {
    const { name, prompt = "", tests = "", ...fields } = checkFields<string>(entry, RULES, Object.keys(RULES), HINT);
    const language = languageNamed(fields.language as string);
    if (!language || language === "c") {
      throw badFile(entry.place, `problems in ${fields.language} cannot be run.`, "Use the js, ts, py, sh or cpp set.");
    }
    return {
      id: String(name),
      language,
      name: nameIn(prompt, language),
      programFor(answer) {
        // In bash and C++ the model is stopped before the function's last brace, so the tests begin with it.
        const isClosed = startsOver(prompt, answer, language) || /^\}\s*$/m.test(answer.code);
        return programOf(language, joined(prompt, answer, language), isClosed ? tests.replace(/^\s*\}/, "") : tests);
      },
    };
  },
};
