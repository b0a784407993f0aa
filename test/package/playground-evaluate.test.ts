import { expect, test } from "vitest";
import { eventually, startPlayground } from "../support/playground.ts";
import { jsonLines, PROBLEM, samplesOf } from "../support/problems.ts";

const { user, page } = await startPlayground();
const file = (name, text) => [{ name, buffer: Buffer.from(text) }];
const figures = () => user.textOf(page.locator(".figures"));

async function evaluate(name, text) {
  await user.tab("Evaluate");
  await user.choose("Choose files", file(name, text));
}

async function openAsProject(id) {
  await user.press(id);
  await user.press("Open as a project");
  await eventually(() => page.title()).toContain(id);
}

test("problems and samples can be picked one after the other, and a failing sample opens as its own code", async () => {
  const samples = samplesOf(PROBLEM, ["    return n + n\n", "    return n * n\n"]);
  await evaluate("samples.jsonl", samples);
  await user.notice().toContain("Give the problems file too.");
  await page.reload();
  await evaluate("problems.jsonl", jsonLines([PROBLEM]));
  await user.press("Score the reference solutions");
  await figures().toMatch(/^100%\s+1 of 1 reference solution passed$/);
  await user.status().toMatch(/^Ran/);
  await evaluate("samples.jsonl", samples);
  await figures().toMatch(/^50%\s+1 of 2 cases passed\s+50%\s+pass@1$/);

  await openAsProject("Own/0#2");
  await user.textOf(user.editor).toMatch(/^def double\(n\):\s+return n \* n/);
  await user.run(/^Failed/);
  await user.button(/^Go to sample.py:/).waitFor();
});

test("a case whose harness uses up its files can be run twice as a project, and mended", async () => {
  const problem = { ...PROBLEM, base_input: [[2]], plus_input: [[3]], atol: 0 };
  await evaluate("plus.jsonl", jsonLines([problem]) + samplesOf(PROBLEM, ["    return n * n\n"]));
  await user.status().toMatch(/^Ran 1 case /);
  await openAsProject("Own/0");
  await user.run(/^Failed/);
  await user.editor.fill("def double(n): return 2 * n");
  await user.run();
});

test("a case opens with the input that it failed on", async () => {
  const tests = ["1", "22"].map((stdin) => ({ stdin, stdout: "1" }));
  const code = "console.log(require('fs').readFileSync(0, 'utf8'))";
  await evaluate("cases.jsonl", jsonLines([{ id: "echo", language: "js", code, tests }]));
  await openAsProject("echo");
  await user.run();
  await user.screen().toMatch(/^\$ node main.js\n22/);
});

test("a slow click on a bar filters during a run, and a cancelled run says how far it came, also after a reload", async () => {
  const cases = Array.from({ length: 600 }, (_, at) => ({
    id: `case ${at}`,
    language: "js",
    code: `setTimeout(() => console.log(${at % 2}), 100)`,
    expect: { stdout: "1\n" },
  }));
  await evaluate("many.jsonl", jsonLines(cases));
  const bar = user.button(/^Passed/);
  await user.button(/^Wrong answer/).waitFor();
  await bar.hover();
  await page.mouse.down();
  const before = await bar.innerText();
  await eventually(() => bar.innerText()).not.toBe(before);
  await page.mouse.up();
  expect(await bar.getAttribute("aria-pressed")).toBe("true");
  await user.textOf(page.locator("tbody .verdict")).toMatch(/^(Passed\s*)+$/);

  await user.press("Cancel");
  await user.status().toMatch(/^Cancelled after \d+ of 600 cases/);
  const partial = await page.locator(".figures").innerText();
  expect(partial).toMatch(/passed so far\s+Partial: \d+ of 600 cases have run$/);
  await page.reload();
  await user.tab("Evaluate");
  await figures().toBe(partial);
  await user.press("Continue");
  const done = (text) => Number(/Partial: (\d+)/.exec(text)[1]);
  await figures().toSatisfy((text) => done(text) > done(partial));
  // Also what a run that was never ended has so far.
  await eventually(async () => done(await page.locator(".figures").innerText())).toBeGreaterThan(done(partial) + 12);
  await page.reload();
  await user.tab("Evaluate");
  await user.status().toMatch(/^Kept from last time/);
  await figures().toSatisfy((text) => done(text) > done(partial));
  await user.press("Clear");
  await user.press("Clear results");
  await user.button("Try sample cases").waitFor();
});
