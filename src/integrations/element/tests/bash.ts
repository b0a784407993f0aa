import type { Harness } from "./run-test.ts";

// A test runs under `set -x`, which prints each command with its variables filled in. If the test fails, the last of
// those is the one that did, with the values that it had.

/** Starts each traced command, after one "+" for each level of nesting. */
const MARK = "\x1f";
const TRACED = new RegExp(`^\\++${MARK}`, "m");
const END = "__status=";

const WORDS: Readonly<Record<string, string>> = {
  ...{ "=": "", "==": "", "-eq": "", "!=": "anything but ", "-ne": "anything but ", "=~": "a match for " },
  ...{ "-lt": "less than ", "-le": "at most ", "-gt": "more than ", "-ge": "at least ", "<": "before ", ">": "after " },
};
const COMPARISON = new RegExp(
  `^(?:\\[\\[|'\\['|test) (.*?) (${Object.keys(WORDS).join("|")}) (.*?)(?: \\]\\]| '\\]')?$`,
  "s",
);

export const bash: Harness = {
  join: (program, test, proof) => `${program}

:
(
exec 19>&2
BASH_XTRACEFD=19 PS4='+${MARK}'
set -ex
${test}
${END}$?
set +x
[[ $__status == 0 ]] && command printf %s ${proof.join(" ")}
)
`,
  explain(stderr) {
    const [printed = "", ...traced] = stderr.split(TRACED).map((piece) => piece.trimEnd());
    const end = traced.findLastIndex((command) => command.startsWith(END));
    const last = traced.at(end < 0 ? -1 : end - 1);
    if (last === undefined) return printed;
    const [, got, operator = "", expected] = COMPARISON.exec(last) ?? [];
    if (got !== undefined) return `Expected: ${WORDS[operator]}${expected}\nGot: ${got === "''" ? "(nothing)" : got}`;
    // What the command itself had to say follows its line.
    return `This failed: ${last}`;
  },
};
