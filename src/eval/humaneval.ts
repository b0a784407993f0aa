import { checkFields, LANGUAGE, NAME, TEXT } from "./check-case.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { badFile, type Entry } from "./records.ts";
import type { EvalCase } from "./types.ts";

interface Problem {
  readonly place: string;
  readonly task_id: string | number;
  readonly prompt: string;
  readonly test: string;
  readonly entry_point?: string;
  readonly canonical_solution?: string;
  readonly language?: string;
}

type Program = Pick<EvalCase, "language" | "code" | "files" | "expect" | "limits">;

const PROBLEM_HINT = "A problem is { task_id, prompt, test, entry_point, canonical_solution? }.";
const SAMPLE_HINT = "A sample is { task_id, completion }.";
const SAMPLE_LIMITS = { timeoutMs: 10_000 };

/** As in HumanEval's own harness, `__name__` is not "__main__", so a sample's own demonstration does not run. */
function python({ test, entry_point, place }: Problem, solution: string, finishedLine: string): Program {
  // HumanEval-X has no entry point: its tests make the call themselves.
  if (entry_point === undefined && !/^check\(/m.test(test))
    throw badFile(place, '"entry_point" is missing.', PROBLEM_HINT);
  return {
    language: "python",
    code: `from os import write\nexec(compile(open("sample.py", "rb").read(), "sample.py", "exec"), {})\nwrite(1, b"${finishedLine}\\n")\n`,
    files: { "sample.py": `${solution}\n${test}\n${entry_point === undefined ? "" : `check(${entry_point})\n`}` },
    limits: SAMPLE_LIMITS,
    expect: { finishedLine },
  };
}

/** These tests use `console.assert`, which does not change the exit code. */
function javascript({ test }: Problem, solution: string, finishedLine: string): Program {
  const failure = "new (class AssertionError extends Error { name = 'AssertionError' })('Assertion failed')";
  const checks = `console.assert = (holds) => { if (!holds) throw ${failure} }`;
  return {
    language: "javascript",
    code: `${solution}\n;${checks};\n${test}\n;console.debug("${finishedLine}");\n`,
    limits: SAMPLE_LIMITS,
    expect: { finishedLine },
  };
}

/** A local's destructor runs when `main` returns, and not on `exit`. */
function cpp({ test }: Problem, solution: string, finishedLine: string): Program {
  const guard = `$& struct Finished { ~Finished() { puts("${finishedLine}"); } } finished_;`;
  const code = `${solution}\n#include <stdio.h>\n${test.replace(/\bint\s+main\s*\([^)]*\)\s*\{/, guard)}`;
  return { language: "cpp", code, expect: { finishedLine } };
}

function programOf(problem: Problem, completion: string): Program {
  const solution = problem.prompt + completion;
  // A sample cannot hold its own fingerprint, and the same sample always costs the same fuel.
  const finishedLine = `tests finished ${fingerprintOf(solution)}`;
  const language = problem.language ?? /^(JavaScript|CPP|Java|Go|Rust)\//.exec(`${problem.task_id}`)?.[1] ?? "python";
  if (/^py/i.test(language)) return python(problem, solution, finishedLine);
  if (/^(javascript|js|node)/i.test(language)) return javascript(problem, solution, finishedLine);
  if (/^c(pp|\+\+)$/i.test(language)) return cpp(problem, solution, finishedLine);
  throw badFile(problem.place, `problems in ${language} cannot be run.`, "Use the Python, JavaScript or C++ set.");
}

function problemOf(entry: Entry): Problem {
  const rules = {
    task_id: NAME,
    prompt: TEXT,
    test: TEXT,
    entry_point: TEXT,
    canonical_solution: TEXT,
    language: LANGUAGE,
  };
  return { ...checkFields(entry, rules, ["task_id", "prompt", "test"], PROBLEM_HINT), place: entry.place } as Problem;
}

/** HumanEval-X calls a completion a generation. */
const completionField = ({ fields }: Entry): string | undefined =>
  ["completion", "generation"].find((name) => name in fields);

/** One case for each sample, or for each reference solution if there are no samples. */
export function humanEvalCases(entries: readonly Entry[]): EvalCase[] {
  const problems = new Map<string, Problem>();
  const samples: Entry[] = [];
  for (const entry of entries) {
    const isProblem = "test" in entry.fields || "canonical_solution" in entry.fields;
    if (isProblem) problems.set(`${entry.fields.task_id}`, problemOf(entry));
    if (!isProblem || completionField(entry)) samples.push(entry);
  }
  if (samples.length === 0) {
    return Array.from(problems, ([task, problem]) => {
      if (problem.canonical_solution === undefined)
        throw badFile(problem.place, 'there is no "canonical_solution" to score.', "Give the samples file too.");
      return { id: task, task, ...programOf(problem, problem.canonical_solution) };
    });
  }
  return samples.map((entry) => {
    const field = completionField(entry) ?? "completion";
    const sample = checkFields(entry, { task_id: NAME, [field]: TEXT }, ["task_id", field], SAMPLE_HINT);
    const task = `${sample.task_id}`;
    const problem = problems.get(task);
    if (problem) return { id: task, task, ...programOf(problem, sample[field] as string) };
    const hint = problems.size > 0 ? "Give the problems that these samples are for." : "Give the problems file too.";
    throw badFile(entry.place, `there is no problem ${JSON.stringify(task)} for this sample.`, hint);
  });
}
