import { checkFields, NAME, TEXT } from "../check-case.ts";
import { badFile } from "../records.ts";
import { type Answer, type Format, pythonScript } from "./format.ts";

const HINT = "A problem is { id, code, input, output }.";
const RULES = { id: NAME, code: TEXT, input: TEXT, output: TEXT };
/** Nearly all of a model's answers have the form that it was asked for. */
const CLEAR_SHARE = 0.8;

const unwrapped = ({ code }: Answer): string => (/\[ANSWER\](.*?)(\[\/ANSWER\]|$)/s.exec(code)?.[1] ?? code).trim();
const modes = new WeakMap<readonly Answer[], "input" | "output" | undefined>();

/** A file does not say which of the two tasks it answers. A predicted input is a call of `f`, and an output is a value. */
function modeOf(answers: readonly Answer[]): "input" | "output" | undefined {
  if (!modes.has(answers)) {
    const texts = answers.map(unwrapped);
    const calls = texts.filter((text) => /^f\(/.test(text) && !text.includes("==")).length;
    const values = texts.filter((text) => !/^(assert +)?f\(/.test(text)).length;
    const least = CLEAR_SHARE * texts.length;
    modes.set(answers, calls >= least ? "input" : values >= least ? "output" : undefined);
  }
  return modes.get(answers);
}

export const cruxEval: Format = {
  name: "CRUXEval",
  marks: ["id", "code", "input", "output"],
  read(entry) {
    const { id, code, input, output } = checkFields<string>(entry, RULES, Object.keys(RULES), HINT);
    const call = `f(${input})`;
    return {
      id: String(id),
      language: "python",
      reference: pythonScript(`${code}\nassert ${output} == ${call}\n`),
      programFor(answer, peers) {
        const mode = modeOf(peers);
        if (!mode) {
          const hint =
            'Give calls such as "f(1, 2)" for input prediction, or values such as "3" for output prediction.';
          throw badFile("The CRUXEval samples", "it is not clear whether they predict inputs or outputs.", hint);
        }
        const text = unwrapped(answer);
        // Either would pass without predicting anything.
        const isDodge = mode === "input" ? !text.includes("f(") : text.includes(call);
        return pythonScript(
          isDodge ? `assert False, "this is no predicted ${mode}"\n` : `${code}\nassert ${output} == ${text}\n`,
        );
      },
    };
  },
};
