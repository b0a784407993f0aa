// Model-written problems in HumanEval's format.
export const PROBLEM = {
  task_id: "Own/0",
  prompt: "def double(n):\n",
  canonical_solution: "    return 2 * n\n",
  test: "def check(candidate):\n    assert candidate(2) == 4\n    assert candidate(3) == 6\n",
  entry_point: "double",
};
export const JS_PROBLEM = {
  task_id: "JavaScript/0",
  prompt: "const double = (n) => {\n",
  canonical_solution: "  return 2 * n\n}\n",
  test: "const check = () => {\n  console.assert(double(3) === 6)\n}\ncheck()\n",
};

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
export const samplesOf = ({ task_id }, completions) =>
  jsonLines(completions.map((completion) => ({ task_id, completion })));
