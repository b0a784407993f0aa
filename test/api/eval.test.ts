import { gzip } from "pako";
import { evaluate, readCases, summarize } from "sandglass/eval";
import { expect, test } from "vitest";
import { JS_PROBLEM, jsonLines, PROBLEM, samplesOf } from "../support/problems.ts";

const LIMITS = { fuel: 3e8, memoryBytes: 64 << 20, maxOutputBytes: 10_000, diskBytes: 1 << 20 };
const echo = (id, code = "echo 1") => ({ id, language: "bash", code, expect: { stdout: "1\n" } });

async function verdictsOf(problem, table) {
  const cases = await readCases(
    samplesOf(
      problem,
      table.map(([completion]) => completion),
    ),
    gzip(jsonLines([problem])),
  );
  const { results } = await evaluate(cases, LIMITS);
  expect(results.map(({ verdict }, at) => [table[at][0], verdict])).toEqual(table);
}

test("Python samples get their verdicts", () =>
  verdictsOf(PROBLEM, [
    ["    return n + n", "passed"],
    ["    print(n, end='')\n    return 2 * n\nif __name__ == '__main__':\n    input()", "passed"],
    ["    return n * n", "wrong_answer"],
    ["    return m", "error"],
    ["return (", "error"],
    ["    import sys; sys.exit(0)", "error"],
    ["    import os; os._exit(0)", "error"],
    ["    return 0\nimport atexit, os; atexit.register(os._exit, 0)", "wrong_answer"],
    ["    import numpy", "unsupported"],
    ["    raise AssertionError('dtype\\n[left]: int32\\n[right]: int64')", "unsupported"],
    ["    import urllib.request as r; r.urlopen('http://refused.invalid')", "unsupported"],
    ["    while True: pass", "fuel"],
    ["    return bytearray(1 << 28)", "memory"],
    ["    while True: print(n)", "output"],
    ["    open('f', 'wb').write(bytes(2 << 20))", "disk"],
  ]));

test("a contest problem whose packed tests are none is an error, and the other cases still run", async () => {
  const deflated = new Blob(["[]"]).stream().pipeThrough(new CompressionStream("deflate"));
  const packedTests = btoa(String.fromCharCode(...new Uint8Array(await new Response(deflated).arrayBuffer())));
  const { results } = await evaluate([{ id: "a", language: "bash", code: "", tests: [], packedTests }, echo("b")]);
  expect(results).toMatchObject([{ verdict: "error", reason: expect.stringContaining("no tests") }, { passed: true }]);
});

test("JavaScript samples get their verdicts", () =>
  verdictsOf(JS_PROBLEM, [
    ["  console.error('note'); return n + n }", "passed"],
    ["  return n }", "wrong_answer"],
    ["  return m }", "error"],
    ["  process.exit(0) }", "error"],
    ["  return 0 }\nreturn", "error"],
    ["  return require('lodash') }", "unsupported"],
    ["  return require('./mine') }", "error"],
    ["  for (;;); }", "fuel"],
  ]));

test("problems alone score their references, and pass@k is unbiased", async () => {
  const problems = jsonLines([PROBLEM, JS_PROBLEM]);
  expect(await evaluate(await readCases(problems))).toMatchObject({ passed: 2, tasks: 2, passAtK: { 1: 1 } });
  const results = [..."ppfffpffff"].map((mark, at) => ({
    task: `t${Math.floor(at / 5)}`,
    passed: mark === "p",
    verdict: mark === "p" ? "passed" : "error",
  }));
  const { passAtK } = summarize(results, [1, 2, 5, 6]);
  // 2 of 5 and 1 of 5 are right: pass@2 is the mean of 1 - 3/10 and 1 - 6/10.
  expect(passAtK).toEqual({ 1: expect.closeTo(0.3), 2: expect.closeTo(0.55), 5: 1 });
});

test("a case passes only if every check holds", async () => {
  const bash = (code, expected, more) => ({ language: "bash", code, expect: expected, ...more });
  const { results } = await evaluate([
    bash(
      "cat - in > out; echo e >&2; exit 3",
      { exitCode: 3, stderrIncludes: "e", files: { out: "ab", in: "b" } },
      { stdin: "a", files: { in: "b" } },
    ),
    bash("seq 3", { stdout: "1\nx\n3\n" }),
    bash("echo a > f", { files: { f: "b\n", missing: "" } }),
    bash("echo >&2", { stderrEmpty: true }),
    bash("true", { exitCode: 1 }),
    bash("false", {}),
    bash("gfortran", {}),
    bash("sleep 9", {}, { limits: { timeoutMs: 20 } }),
    { language: "cpp", code: "", expect: {} },
    { language: "bash", code: "yes", endsBy: ["output"] },
    { language: "bash", code: "true", endsBy: ["output"] },
  ]);
  expect(results.map(({ verdict }) => verdict).join()).toBe(
    "passed,wrong_answer,wrong_answer,wrong_answer,wrong_answer,error,unsupported,timeout,unsupported,passed,wrong_answer",
  );
  expect(results[1].diff).toBe("--- expected stdout\n+++ actual stdout\n@@ -1,3 +1,3 @@\n 1\n-x\n+2\n 3\n");
  expect(results[2].reason).toMatch(/f, the file missing/);
});

test("a cancelled run resumes, and runs again only what is missing or changed", async () => {
  const cases = Array.from({ length: 12 }, (_, at) => echo(`c${at}`, `echo ${at % 3}`));
  const abort = new AbortController();
  const first = await evaluate(cases, { signal: abort.signal, onResult: (_, { done }) => done === 5 && abort.abort() });
  expect(first.cancelled).toBe(true);
  const fresh = [];
  const onResult = ({ id }, progress) => fresh.push([id, progress]);
  const second = await evaluate(cases.with(0, echo("c0")), { resume: first.results, onResult });
  expect(second).toMatchObject({ cancelled: false, total: 12, passed: 5, failed: 7 });
  expect(fresh.length).toBe(12 - first.total + 1);
  expect(fresh.at(-1)[1]).toEqual({ done: 12, total: 12, passed: 5, failed: 7 });
  expect((await evaluate(cases, { resume: second.results, fuel: 1 })).verdicts).toEqual({ fuel: 12 });
});

test.each([{ timeout: 1 }, { fuel: -1 }, { k: [0] }, { concurrency: 0 }, { files: {} }])("%j is refused", (options) =>
  expect(evaluate([echo("a")], options)).rejects.toMatchObject({ code: "invalid_argument" }),
);

test.each([
  [`${jsonLines([echo("a")])}\n{"id": "b", "code": "x`, /^Line 3: this is not valid JSON/],
  [`[\r\n${JSON.stringify(echo("a"))},\r\n{"language": "py"}]`, /^Line 3: "code" is missing/],
  [jsonLines([{ ...echo("a"), expect: { stdOut: "" } }]), /no field "stdOut"/],
  [jsonLines([{ ...echo("a"), language: "pyhton" }]), /"language" must be .*pyhton/],
  [samplesOf(PROBLEM, [""]), /Line 1: there is no problem "Own\/0"/],
  [{ name: "a.jsonl", data: Uint8Array.of(10, 10, 0xe9, 10) }, /^a.jsonl, line 3: .*UTF-8/],
  [gzip("{}").slice(0, -4), /gzip/],
  ["id,code\n", /Line 1: expected a JSON object/],
  ["\n", /no cases/],
])("a bad file is explained: %#", (file, message) => expect(readCases(file)).rejects.toThrow(message));

test("a module that a package lacks of its own is unsupported, and one that the program lacks is its error", async () => {
  const files = { "site-packages/kit/__init__.py": "import kit.tests", "site-packages/whole/__init__.py": "" };
  const cases = ["kit", "whole.tests"].map((name) => {
    const code = `import sys; sys.path.append("/workspace/site-packages")\nimport ${name}`;
    return { id: name, language: "python", code, files, expect: {} };
  });
  expect((await evaluate(cases)).results.map(({ verdict }) => verdict)).toEqual(["unsupported", "error"]);
});
