import harness from "./harness.py?raw";
import type { Harness } from "./run-test.ts";

/** A JSON string is also one of Python's. */
const literal = (text: string): string => JSON.stringify(text.toWellFormed());

export const python: Harness = {
  join(program, test, proof) {
    const call = `check(${[program, test, proof.join("")].map(literal).join(", ")})`;
    // In a scope of its own, which leaves the program's clean.
    return `exec(${literal(`${harness}\n${call}`)}, {})`;
  },
  /** The error without its trace, whose line numbers would count the test's lines too. */
  explain(stderr) {
    const lines = stderr.trimEnd().split("\n");
    const traceStart = lines.findLastIndex((line) => line.startsWith('  File "'));
    const start = traceStart < 0 ? 0 : lines.findIndex((line, at) => at > traceStart && !line.startsWith(" "));
    // What unittest ends with is no news here.
    const error = lines
      .slice(start)
      .join("\n")
      .replace(/\n+-{70}\nRan \d+ test[\s\S]*/, "");
    return error.replace(/^AssertionError: (?=.*\nExpected: )/, "");
  },
};
