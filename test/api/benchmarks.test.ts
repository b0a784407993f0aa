import { evaluate, readCases, summarize } from "sandglass/eval";
import { describe, expect, test } from "vitest";

// Small problems of our own, in each published benchmark's format.

const lines = (...records) =>
  records.map((record) => (typeof record === "string" ? record : JSON.stringify(record))).join("\n");
const score = async (records, options) => evaluate(await readCases(lines(...records)), options);
const verdictsOf = async (records, options) =>
  (await score(records, options)).results.map(({ verdict }) => verdict).join();
const fenced = (code, label = "python") =>
  `Here you go:\n\n\`\`\`${label}\n${code}\n\`\`\`\n\nTry it:\n\`\`\`${label}\nhalf(1)\n\`\`\``;

const HALF = {
  task_id: "T/0",
  prompt: 'import math\n\ndef half(x):\n    """Half of x."""\n',
  entry_point: "half",
  canonical_solution: "    return x / 2\n",
  test: "def check(f):\n    assert f(4) == 2\n",
};
const sample = (fields) => ({ task_id: "T/0", ...fields });

describe("samples", () => {
  test("are completions, whole programs or chat replies, and the summary says what was scored", async () => {
    const whole = "def half(x):\n    return math.floor(x) / 2";
    const report = await score([
      HALF,
      { ...HALF, task_id: "T/1" },
      sample({ completion: "    return x / 2\n" }),
      sample({ solution: `from __future__ import annotations\n${whole}` }),
      sample({ generation: `<think>\n\`\`\`python\ndef half(x): pass\n\`\`\`\n</think>\n${fenced(whole)}` }),
      sample({ completion: "    return x / 2\n```\nThat halves it." }),
      sample({ solution: 'def half(x):\n    """\n    ```\n    half(2)\n    ```\n    """\n    return x / 2' }),
      sample({ solution: "def half(x): return x" }),
    ]);
    expect(report.results.map(({ passed, source }) => [passed, source.isFromReply ?? false])).toEqual([
      [true, false],
      [true, false],
      [true, true],
      [true, true],
      [true, false],
      [false, false],
    ]);
    expect(report).toMatchObject({
      format: "HumanEval",
      engines: { python: expect.stringMatching(/^Python 3\./) },
      scoredReferences: false,
      tasksWithoutSamples: 1,
      takenFromReplies: 2,
    });
    expect(await score([HALF])).toMatchObject({ scoredReferences: true, passed: 1 });
  });

  test("under `solution` in the problems' own file are scored, and not the references", async () => {
    expect(await verdictsOf([{ ...HALF, solution: "def half(x): return x" }])).toBe("wrong_answer");
  });

  test("that lack a module are counted apart", async () => {
    const report = await score([
      HALF,
      { ...HALF, task_id: "T/1" },
      sample({ completion: "    import sklearn.svm\n" }),
      { task_id: "T/1", completion: "    return 2\n" },
    ]);
    expect(report).toMatchObject({
      missingModules: { sklearn: 1 },
      passAtK: { 1: 0.5 },
      supported: { tasks: 1, passAtK: { 1: 1 } },
    });
    expect(summarize(report.results)).toMatchObject({ format: "HumanEval", missingModules: { sklearn: 1 } });
  });

  test("are not blamed where the reference fails too", async () => {
    const problem = { ...HALF, canonical_solution: "    return 0\n" };
    expect(
      await verdictsOf([problem, sample({ completion: "    return 1\n" }), sample({ completion: "    return 2\n" })]),
    ).toBe("unsupported,passed");
  });
});

describe("a verdict does not depend on the machine", () => {
  test("a sample has fuel, skips sleeps and draws the same random numbers", async () => {
    const completion =
      "    import random, time\n    time.sleep(3600)\n    print(random.random(), {'a', 'b', 'c'})\n    return 2\n";
    const [first, second] = (await score([HALF, sample({ completion }), sample({ completion })])).results;
    expect(first.passed).toBe(true);
    expect([second.stdout, second.fuelUsed]).toEqual([first.stdout, first.fuelUsed]);
    expect(await verdictsOf([HALF, sample({ completion: "    while True: pass\n" })], { fuel: 1e8 })).toBe("fuel");
  });

  test("a costly reference raises the budget to ten times its own", async () => {
    const loop = (count) => `for _ in range(${count}): pass`;
    const entry = (count) => ({
      id: "",
      language: "python",
      code: loop(count),
      expect: {},
      reference: { code: loop(2e5) },
    });
    const { results } = await evaluate([1.5e6, 3e6].map((count) => ({ ...entry(count), limits: { fuel: 1e6 } })));
    expect(results.map(({ verdict }) => verdict)).toEqual(["passed", "fuel"]);
  });
});

describe("formats", () => {
  test("HumanEval+ is scored on its base and plus inputs apart, with Python's numbers", async () => {
    const inputs = '"base_input": [[4.0]], "plus_input": [[1e-3], [-Infinity], [100000000000000000003]], "atol": 0}';
    const body = "    return x // 2 if isinstance(x, int) else x / 2\n";
    const problem = JSON.stringify({ ...HALF, canonical_solution: body }).replace(/\}$/, `, ${inputs}`);
    const report = await score([
      problem,
      sample({ completion: "    print('x' * 9_000_000)\n    return x // 2 if isinstance(x, int) else x / 2 + 1e-8\n" }),
      sample({ completion: "    return x / 2\n" }),
      sample({ completion: "    return 3.0\n" }),
    ]);
    expect(report.results.map(({ basePassed, passed }) => `${basePassed} ${passed}`)).toEqual([
      "true true",
      "true false",
      "false false",
    ]);
    expect(report.results[1].stderr).toContain("on plus input 3: half(100000000000000000003)");
    expect(report).toMatchObject({ format: "HumanEval+", passed: 1, base: { passed: 2 } });
  });

  test("MBPP+ gets its tuples back, and its oracle for answers in any order", async () => {
    const problem = {
      task_id: "Mbpp/2",
      prompt: '"""Shared items."""\n',
      entry_point: "similar_elements",
      canonical_solution: "def similar_elements(a, b):\n    return tuple(x for x in a + () if x in b)",
      base_input: [
        [
          [1, 2, 3],
          [3, 1],
        ],
      ],
      plus_input: {},
      atol: 0,
    };
    const answers = ["[3, 1]", "(1,)"].map((value) => ({
      task_id: 2,
      solution: `def similar_elements(a, b): return ${value}`,
    }));
    expect(await verdictsOf([problem, ...answers])).toBe("passed,wrong_answer");
    expect(await score([problem])).toMatchObject({ format: "MBPP+", passed: 1, scoredReferences: true });
  });

  test("MBPP's set-up code follows the solution", async () => {
    const problem = {
      text: "",
      task_id: 7,
      code: "class A: n = 1\ndef n(a): return a.n",
      test_setup_code: "a = A()",
      test_list: ["assert n(a) == 1"],
    };
    expect(await verdictsOf([problem])).toBe("passed");
    expect(await verdictsOf([problem, { task_id: "Mbpp/7", completion: "class A: pass\ndef n(a): return 2" }])).toBe(
      "wrong_answer",
    );
  });

  const UNIT = "import os, unittest\nfrom unittest.mock import patch\n";

  test("BigCodeBench runs its tests in an empty folder, as the module __test__, with the prompt's imports", async () => {
    const problem = {
      task_id: "T/0",
      complete_prompt: 'import math\nSIDE = 2\ndef task_func():\n    """Area."""\n',
      code_prompt: "import math\nSIDE = 2\ndef task_func():\n",
      canonical_solution: "    return SIDE ** 2",
      entry_point: "task_func",
      test: `${UNIT}class TestCases(unittest.TestCase):\n    @patch("__test__.SIDE", 3)\n    def test(self): self.assertEqual((task_func(), os.listdir()), (9, []))`,
    };
    const answers = [{ solution: "def task_func(): return math.pow(SIDE, 2)" }, { completion: "    return 4" }];
    expect(await score([problem])).toMatchObject({ format: "BigCodeBench", passed: 1 });
    expect(await verdictsOf([problem, ...answers.map(sample)])).toBe("passed,wrong_answer");
  });

  test("BigCodeBench's samples may start processes, and tests that need a fork are unsupported", async () => {
    const head = "from multiprocessing import Pool\nSIDE = 2\ndef area(n): return n * SIDE\ndef task_func():\n";
    const problemWith = (task_id, mock, expected) => ({
      task_id,
      complete_prompt: head,
      code_prompt: head,
      canonical_solution: "    with Pool(1) as pool: return pool.map(area, [5])",
      test: `${UNIT}class TestCases(unittest.TestCase):\n${mock}    def test(self): assert task_func() == ${expected}`,
    });
    const problems = [problemWith("T/0", "", "[10]"), problemWith("T/1", '    @patch("__test__.SIDE", 3)\n', "[15]")];
    expect(await verdictsOf(problems)).toBe("passed,unsupported");
  });

  test("ClassEval needs every test class to pass, and forgives @staticmethod", async () => {
    const testClass = (name, check) => `class ${name}(unittest.TestCase):\n    def test(self): assert ${check}\n`;
    const problem = {
      task_id: "ClassEval_0",
      class_name: "Box",
      import_statement: ["import math"],
      test: UNIT + testClass("A", "Box().one() == 1") + testClass("B", "Box().two() == 2"),
      test_classes: ["A", "B"],
      predict: ["2", "3"].map((two) =>
        fenced(`class Box:\n    def one(): return math.ceil(0.5)\n    def two(self): return ${two}`),
      ),
    };
    expect(await verdictsOf([problem])).toBe("passed,wrong_answer");
  });

  test("CRUXEval tells predicted inputs from outputs", async () => {
    const problem = { id: "sample_0", code: "def f(a): return a * 2", input: "3", output: "6" };
    expect(await verdictsOf([problem])).toBe("passed");
    expect(await verdictsOf([problem, { sample_0: ["f(3)", "f(3.0)", "f(2)", "f(1)", "6"] }])).toBe(
      "passed,passed,wrong_answer,wrong_answer,wrong_answer",
    );
    expect(await verdictsOf([problem, { sample_0: ["6", "[ANSWER]6[/ANSWER]", "5", "7", "f(3)"] }])).toBe(
      "passed,passed,wrong_answer,wrong_answer,wrong_answer",
    );
    await expect(readCases(lines(problem, { sample_0: ["6", "f(3)"] }))).rejects.toThrow(/inputs or outputs/);
  });

  test.each([
    [
      "js",
      "// Half.\nfunction half(x){\n",
      "require('assert').equal(half(4), 2);",
      "  return x / 2;\n}",
      "const half = (x) => x / 2;",
      "  return x;\n}",
    ],
    [
      "ts",
      "function half(x: number): number {\n",
      "declare var require: any;\nrequire('assert').equal(half(4), 2);",
      "  return x / 2;\n}",
      "function half(x: number) { return x / 2; }",
      "  return x;\n}",
    ],
    [
      "py",
      'def half(x):\n    """Half."""\n',
      "assert half(4) == 2",
      "    return x / 2",
      "def half(x): return x / 2",
      "    return x",
    ],
    [
      "sh",
      "#!/bin/bash\n# Half.\nhalf() {\n",
      "}\nset -e\n[[ $(half 4) = 2 ]]",
      "  echo $(($1 / 2))",
      "half() {\n  echo 2\n}",
      "  echo 1",
    ],
  ])("MultiPL-E in %s", async (language, prompt, tests, right, whole, wrong) => {
    const problem = {
      name: "HumanEval_0_half",
      language,
      prompt,
      tests,
      completions: [right, fenced(whole, language), wrong],
    };
    expect((await score([problem])).results.map(({ passed }) => passed)).toEqual([true, true, false]);
  });

  test("LiveCodeBench's programs and functions, with its packed private tests", async () => {
    const json = new TextEncoder().encode(JSON.stringify([{ input: "9\n", output: "3\n", testtype: "stdin" }]));
    const pickle = new Blob([Uint8Array.of(0x80, 4, 0x8c, json.length), json, Uint8Array.of(0x94, 0x2e)]);
    const packed = await new Response(pickle.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
    const tests = (input, output, testtype) => JSON.stringify([{ input, output, testtype }]);
    const { results } = await score([
      {
        question_id: "a",
        metadata: "{}",
        public_test_cases: tests("4\n", "2\n", "stdin"),
        private_test_cases: btoa(String.fromCharCode(...new Uint8Array(packed))),
      },
      {
        question_id: "b",
        metadata: '{"func_name": "pair"}',
        public_test_cases: tests('[1]\n"x"', '[1, "x"]', "functional"),
        private_test_cases: "[]",
      },
      { question_id: "a", code_list: ["print(sqrt(int(input())))\nexit(1)", "print(2)"] },
      {
        question_id: "b",
        code_list: ["a[0], b", "b"].map(
          (value) => `class Solution:\n    def pair(self, a: List[int], b): return ${value}`,
        ),
      },
    ]);
    expect(results.map(({ verdict, failedTest }) => [verdict, failedTest?.stdin])).toEqual([
      ["passed", undefined],
      ["wrong_answer", "9\n"],
      ["passed", undefined],
      ["wrong_answer", '[1]\n"x"'],
    ]);
  });
});

test.each([
  ["exact", "1 2\n", "1 2\n", "1  2\n"],
  ["tokens", "1 2\n", " 1\n2", "1 2.0"],
  ["float", "x 1000\n", "x 1000.0005", "x 1000.01"],
  ["lines", "1000000000000000000 0.5\nYes\n", "1e18  .50 \r\nYes", "1000000000000000001 0.5\nYes"],
])("a contest's output is compared as %s", async (compare, stdout, accepted, refused) => {
  const tests = [accepted, refused, accepted].map((stdin) => ({ stdin, stdout }));
  const [result] = (await score([{ language: "bash", code: "cat", compare, tests }])).results;
  expect(result).toMatchObject({ verdict: "wrong_answer", failedTest: { index: 1, stdin: refused } });
});

test.each([
  [[{ question: "?", answer: "4" }], /no known format.*"question"/],
  [[{ ...HALF, hidden_tests: ["assert False"] }], /"hidden_tests".*only in part/],
  [[{ ...HALF, model_response: "pass" }], /"model_response".*only the references/],
  [[HALF, { task_id: "T/0", reply: "" }], /no sample/],
  [[HALF, sample({ completion: "    return 1", solution: "def half(x): ..." })], /both "completion" and "solution"/],
  [[{ task_id: 1, test_list: [], test_classes: [] }], /could be a problem of MBPP or ClassEval/],
  [[{ language: "bash", code: "", tests: [] }], /anything would pass/],
])("a file that could be scored wrongly is refused: %#", async (records, message) => {
  await expect(readCases(lines(...records))).rejects.toThrow(message);
});

test("the refusal of an unknown format lists the known ones", async () => {
  const { hint } = await readCases("{}").catch((error) => error);
  expect(hint).toMatch(/HumanEval\+.*MBPP\+.*BigCodeBench.*ClassEval.*CRUXEval.*MultiPL-E.*LiveCodeBench/);
});
