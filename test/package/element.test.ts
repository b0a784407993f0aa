import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { micromark } from "micromark";
import ts from "typescript";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { launchChromium } from "../../scripts/chromium.ts";
import { serve } from "../../scripts/static-server.ts";
import { accessibilityFaults } from "../support/axe.ts";
import { eventually } from "../support/playground.ts";

const pages = {};
const errors = [];
let browser;
let server;
let page;

const lesson = (body) =>
  `<!doctype html><html lang="en"><title>Lesson</title><script type="module" src="/element.js"></script><main><h1>Lesson</h1>${body}</main>`;
const snippet = (language, content, attributes = "") =>
  `<sandglass-snippet language="${language}" ${attributes}>${content}</sandglass-snippet>`;
const script = (text, attributes = "") => `<script type="text/plain" ${attributes}>\n${text}\n</script>`;

const element = () => page.locator("sandglass-snippet").first();
const press = (name) => element().getByRole("button", { name }).click();
const textOf = (role) => eventually(() => element().getByRole(role).textContent());
const editor = () => element().locator(".cm-content");
const code = () => element().evaluate(({ code }) => code);
const show = (html) => page.locator("main > div").evaluate((div, body) => div.setHTMLUnsafe(body), html);

async function open(body) {
  pages["/"] = lesson(`<div>${body}</div>`);
  await page.goto(server.url);
}

beforeAll(async () => {
  [browser, server] = await Promise.all([launchChromium(), serve("dist", pages)]);
  page = await browser.newPage();
  page.on("pageerror", (error) => errors.push(error.message));
});
afterEach(() => expect(errors.splice(0)).toEqual([]));
afterAll(() => Promise.all([browser?.close(), server?.close()]));

test("a server can import it", async () => {
  expect(Object.keys(await import("sandglass/element"))).toEqual([]);
});

test("edits are kept across a reload where that is asked for, until Reset", async () => {
  await open(["persist", "persist", 'persist="named"', ""].map((how) => snippet("js", "0", how)).join(""));
  const codes = () => page.locator("sandglass-snippet").evaluateAll((all) => all.map(({ code }) => code));
  for (const index of [0, 2, 3]) await page.locator(".cm-content").nth(index).fill(`edit ${index}`);
  await page.reload();
  expect(await codes()).toEqual(["edit 0", "0", "edit 2", "0"]);
  await press("Reset");
  await page.reload();
  expect(await codes()).toEqual(["0", "0", "edit 2", "0"]);
});

test("a second tab takes in the first one's edits, and does not overwrite them", async () => {
  pages["/"] = lesson(snippet("js", "0", 'persist="shared"'));
  const context = await browser.newContext();
  const [first, second] = [await context.newPage(), await context.newPage()];
  for (const tab of [first, second]) await tab.goto(server.url);
  await first.locator(".cm-content").fill("first");
  await eventually(() => second.locator(".cm-content").textContent()).toBe("first");
  await second.locator(".cm-content").press("End");
  await second.keyboard.type(" second");
  await first.reload();
  await eventually(() => first.locator(".cm-content").textContent()).toBe("first second");
  await context.close();
});

test("fifty load no runtime until the first Run, and then share one frame and one download", async () => {
  server.requests.length = 0;
  await open(Array.from({ length: 50 }, (_, index) => snippet("js", `console.log(${index})`)).join(""));
  await editor().waitFor();
  expect(server.requests.filter((path) => /^\/(assets|index)/.test(path))).toEqual([]);
  const outputs = await page
    .locator("sandglass-snippet")
    .evaluateAll((all) => Promise.all(all.map(async (one) => Number((await one.run()).stdout))));
  expect(outputs).toEqual([...Array(50).keys()]);
  expect(page.frames().length).toBe(2);
  expect(server.requests.filter((path) => /quickjs|python-/.test(path)).length).toBe(1);
});

describe("code as it is pasted", () => {
  const wanted = 'if 1 < 2 & 3:\n\n    print("a&b")';
  test.each([
    ["bare and indented", '\n      if 1 < 2 & 3:\n\n          print("a&b")\n    '],
    ["escaped, with tabs", '\n\t\tif 1 &lt; 2 &amp; 3:\n\t\t\n\t\t    print("a&amp;b")\n\t'],
    ["highlighted", ' <pre><code><span class="k">if</span> 1 &lt; 2 &amp; 3:\n\n    print("a&amp;b")\n</code></pre> '],
    ["from a rich-text editor", 'if 1 &lt; 2 &amp; 3:<br><br>&nbsp; &nbsp; print("a&amp;b")<!-- note -->'],
  ])("%s", async (_, content) => {
    await show(snippet("python", content));
    expect(await code()).toBe(wanted);
  });

  test("in a script, nothing is taken for HTML", async () => {
    const text = 'for (let i = 0; i<n&&copy; i++) f<T>("<b>&amp;</b>")';
    await show(snippet("ts", script(`    ${text}`)));
    expect(await code()).toBe(text);
  });

  test.each([
    [`${snippet("js", "for (;i<n;) f()")}<p>The rest</p>`, 'took "<n;)" in this code for an HTML tag'],
    [snippet("python", 'print("<p>hi</p>")'), 'Put the code in <script type="text/plain">'],
    [snippet("ruby", "1"), 'The language attribute is "ruby"'],
    [snippet("js", "1", 'timeout-ms="2s"'), 'The timeout-ms attribute is "2s"'],
    [snippet("js", "1", 'timeout="2000"'), "There is no timeout attribute"],
    [snippet("js", `1${script("", 'data-test="t"')}`), 'The test "t" is empty'],
    [snippet("js", `1${script("2", 'data-tests="t"')}`), "needs data-file, data-test or data-output"],
    [snippet("js", '<pre>1</pre><pre data-tset="t">2</pre>'), "needs data-file, data-test or data-output"],
    [snippet("js", script("2", 'data-tests="t"')), "There is no data-tests attribute"],
    [snippet("js", script("2", 'data-test="t" data-input="1"')), "There is no data-input attribute"],
    [snippet("js", script("2", 'data-file="a" editible')), "There is no editible attribute"],
    [snippet("js", "1", "autorun"), "There is no autorun attribute"],
    [snippet("js", "1", "max-memory=1"), "There is no max-memory attribute"],
    [snippet("js", "1", "step"), "works only with Python"],
  ])("a mistake is named, and nothing runs: %s", async (html, message) => {
    await show(html);
    await textOf("alert").toContain(message);
    expect(await element().evaluate((one) => one.run())).toBe(null);
  });

  test("HTML's own attributes, and those that frameworks add, are no mistake", async () => {
    const others = 'id="a" class="b" title="c" aria-label="d" data-mine data-v-1f2e _ngcontent-x x-data step="false"';
    await show(snippet("js", script("1", "data-v-1f2e"), others));
    expect((await element().evaluate((one) => one.run())).ok).toBe(true);
  });

  test("Markdown's fenced blocks come through whole, and a script that it has changed is named", async () => {
    const fenced = (text) => `\n\n\`\`\`python\n${text}\n\`\`\`\n\n`;
    const check = `<div data-test="t">${fenced("x = 1\n\nassert x<2")}</div>\n`;
    await show(micromark(snippet("python", `${fenced(wanted)}${check}`), { allowDangerousHtml: true }));
    expect(await code()).toBe(wanted);
    await press("Run");
    await textOf("status").toBe("1 of 1 test passed.");
    for (const text of ["x = 1\n\nprint(x)", "if 1:\n\n    print(x)"]) {
      await show(micromark(snippet("python", `\n${script(text)}\n`), { allowDangerousHtml: true }));
      await textOf("alert").toContain("Markdown has changed");
    }
  });

  test("content and attributes may come after the element, as frameworks add them", async () => {
    await show("");
    const [stdout, errorCount] = await page.evaluate(async () => {
      const one = document.createElement("sandglass-snippet");
      let count = 0;
      one.addEventListener("sandglass-error", () => count++);
      document.querySelector("div").append(one);
      one.setAttribute("language", "js");
      one.append("console.log('late')");
      return [(await one.run()).stdout, count];
    });
    expect([stdout, errorCount]).toEqual(["late\n", 0]);
  });
});

test("live input, output as text, an error's line and the events, by keyboard alone", async () => {
  await show(snippet("python", script('name = input("Name? ")\nprint(f"\\x1b[31m<b>{name}</b>")\ninput()')));
  await page.evaluate(() => {
    window.heard = [];
    for (const name of ["run", "output", "result", "change", "reset"]) {
      document.addEventListener(`sandglass-${name}`, ({ detail }) => heard.push([name, detail.text ?? detail.ok]));
    }
  });
  await editor().focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await textOf("status").toBe("Waiting for input…");
  await page.keyboard.type("Ada\n");
  await textOf("log").toBe("Name? Ada\n<b>Ada</b>\n");
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.keyboard.press("Control+d");
  await textOf("log").toContain("EOFError");
  await element().getByText("asked for more input than there was").waitFor();
  expect(await element().locator(".error-line").textContent()).toBe("input()");
  for (const key of ["Tab", "Enter", "#", "Tab"]) await page.keyboard.press(key);
  expect(await code()).toMatch(/\n {4}#$/);
  for (const key of ["Escape", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  expect(await code()).toMatch(/\ninput\(\)$/);
  const heard = await page.evaluate(() => heard);
  expect(heard.slice(0, 2)).toEqual([
    ["run", undefined],
    ["output", "Name? "],
  ]);
  expect([...new Set(heard.map(([name]) => name))]).toEqual(["run", "output", "result", "change", "reset"]);
});

test.each([
  ['timeout-ms="100"', "for (;;);", "its time limit of 100 ms"],
  ['fuel="5000000"', "for (;;);", "its 5M units of fuel"],
  ['memory-bytes="8388608"', "new Uint8Array(2 ** 24)", "its limit of 8 MiB"],
  ['max-output-bytes="10"', "for (;;) console.log(1)", "its limit of 10 B"],
  ['disk-bytes="10"', "require('fs').writeFileSync('a', 'a'.repeat(99))", "filled its disk"],
  ['max-processes="1"', "require('child_process').execFileSync('true')", "too many processes"],
])("%s holds", async (attribute, text, sentence) => {
  await show(snippet("js", text, attribute));
  await press("Run");
  await textOf("status").toContain(sentence);
});

test("a flood keeps only its end on the page, and Stop ends it, as does removing the element", async () => {
  const flood = "for (;;) { console.log('out'); console.error('err'); }";
  await show(snippet("js", flood, 'max-output-bytes="Infinity" timeout-ms="Infinity"'));
  await editor().press("Control+Enter");
  await textOf("log").toMatch(/^Earlier output is not shown/);
  await press("Stop");
  await textOf("status").toBe("Stopped.");
  expect((await element().getByRole("log").textContent()).length).toBeLessThan(50_000);
  const stoppedBy = await element().evaluate(async (one) => {
    one.addEventListener("sandglass-output", () => one.remove());
    return (await one.run()).stoppedBy;
  });
  expect(stoppedBy).toBe("abort");
});

describe("exercises", () => {
  const grade = (text) =>
    element().evaluate((one, code) => {
      Object.assign(one, { code }).run();
      return new Promise((resolve) => one.addEventListener("sandglass-tests", ({ detail }) => resolve(detail)));
    }, text);

  test.each([
    [
      "python",
      "assert double(2) == 4",
      "def double(n): return n * 2",
      ["def double(n): return n", "raise SystemExit", "import os\ndef double(n): os._exit(0)", "if False:"],
    ],
    [
      "typescript",
      "console.assert((await double(2)) === 4)",
      "export const double = async (n: number) => n * 2",
      ["const double = (n) => n", "process.exit(0)", "const double = () => new Promise(() => {})", "if (false)"],
    ],
    ["javascript", "assert.equal(double(2), 4)", "const double = (n) => n * 2 // no ending", ["return"]],
    [
      "bash",
      "double 2 > out\n[[ $(<out) == 4 ]] && true",
      "double() { echo $(($1 * 2)); }",
      ["double() { echo 2; }", "exit 0", "double() { exit 0; }", "cat <<END", "true ||"],
    ],
  ])("%s passes only if the test reaches its end", async (language, check, right, wrongs) => {
    await show(snippet(language, script(check, "data-test")));
    for (const wrong of wrongs) expect([wrong, (await grade(wrong)).passed]).toEqual([wrong, false]);
    expect((await grade(right)).passed).toBe(true);
  });

  test("files and input reach each test afresh, and each verdict is shown with its reason", async () => {
    const parts = [
      script("    FACTOR = 3", 'data-file="rules.py"'),
      script("key", 'data-file="secret.txt" hidden'),
      script("    import os; os.remove('secret.txt')", 'data-test="removes"'),
      script("    assert open('secret.txt').read() == 'key\\n'\n    assert n == 0", 'data-test="reads"'),
      script("    15", 'data-output="five" data-stdin="5"'),
      script("    4", 'data-output="usual"'),
    ];
    await show(snippet("python", parts.join(""), 'stdin="1"'));
    const { tests } = await grade("from rules import FACTOR\nn = int(input())\nprint(n * FACTOR)");
    expect(tests.map(({ message }) => message)).toEqual([
      "",
      "Not true: n == 0\nExpected: 0\nGot: 1",
      "",
      "Expected: 4\nPrinted: 3",
    ]);
    await textOf("status").toBe("2 of 4 tests passed.");
    expect(await element().getByRole("img", { name: "Passed" }).count()).toBe(2);
    expect(await element().locator("summary").allTextContents()).toEqual(["rules.py"]);
  });
});

describe("a failed assertion shows what came and what was expected", () => {
  const messagesOf = async (language, program, checks) => {
    await show(snippet(language, script(program) + checks.map((check) => script(check, "data-test")).join("")));
    return element().evaluate((one) => {
      one.run();
      return new Promise((resolve) =>
        one.addEventListener("sandglass-tests", ({ detail }) => resolve(detail.tests.map(({ message }) => message))),
      );
    });
  };

  test.each([
    [
      "python",
      "calls = []\ndef f(n):\n    calls.append(n)\n    return n + len(calls) - 1",
      [
        ["assert f(2) == 4", "Not true: f(2) == 4\nExpected: 4\nGot: 2"],
        ["assert f(1) and 9 < f(1), 'Too small'", "Too small\nExpected: more than 9\nGot: 2"],
        ["assert not f(2)", "Not true: not f(2)\nExpected: False\nGot: 2"],
        ["f('a')", 'TypeError: can only concatenate str (not "int") to str'],
      ],
    ],
    [
      "typescript",
      "const f = (n: number) => n",
      [
        ["console.assert(f(2 as number) === 4)", "Not true: f(2 as number) === 4\nExpected: 4\nGot: 2"],
        ["assert(f(1));\nassert(9 < await f(1), 'Too small')", "Too small\nExpected: more than 9\nGot: 1"],
        ["assert.deepEqual([f(2)], [4])", "Expected: [ 4 ]\nGot: [ 2 ]"],
        ["assert.ok(f(0))", "Not true: f(0)\nExpected: true\nGot: 0"],
      ],
    ],
    [
      "bash",
      "f() { echo $1; }",
      [
        ["[[ $(f 2) == 4 ]]", "Expected: 4\nGot: 2"],
        ['[ "$(f 2 2>&1)" -gt 9 ] && true', "Expected: more than 9\nGot: 2"],
        ["name=gone; test -f $name", "This failed: test -f gone"],
      ],
    ],
  ])("%s", async (language, program, cases) => {
    expect(
      await messagesOf(
        language,
        program,
        cases.map(([check]) => check),
      ),
    ).toEqual(cases.map(([, message]) => message));
  });

  test("a program that ends in unittest.main() can pass, and so can a test that does", async () => {
    const suite = (wanted) =>
      `import unittest\nclass T(unittest.TestCase):\n    def test(self): self.assertEqual(f(), ${wanted})\nunittest.main()`;
    const checks = ["assert 'def f' in open(__file__).read()", suite(1), suite(2), "exit()"];
    expect(await messagesOf("python", `def f(): return 1\n${suite(1)}`, checks)).toEqual([
      "",
      "",
      "AssertionError: 1 != 2",
      "The program exited before this test had finished.",
    ]);
  });
});

describe("as a pupil uses it", () => {
  test("answers typed ahead stay apart, a password is hidden, and one Enter too many does nothing", async () => {
    const program = `import getpass, time
a = input("a? "); time.sleep(0.5)
print(a, input("b? "), input("c? "), len(getpass.getpass()))`;
    await show(snippet("python", script(program), 'timeout-ms="450"'));
    await press("Run");
    await textOf("status").toBe("Waiting for input…");
    await page.keyboard.type("1\n2\n3\n");
    await textOf("log").toContain("Password: ");
    expect(await element().locator("input").getAttribute("type")).toBe("password");
    await page.keyboard.type("secret\n");
    await textOf("status").toMatch(/^Finished/);
    await page.keyboard.press("Enter");
    await page.waitForTimeout(100);
    expect(await element().getByRole("log").textContent()).toBe("a? 1\nb? 2\nc? 3\nPassword: \n1 2 3 6\n");
  });

  test("End input gives the program the half line that was typed", async () => {
    await show(snippet("python", script("import sys\nprint(repr(sys.stdin.read()))")));
    await element().getByRole("button", { name: "Run" }).click();
    await textOf("status").toBe("Waiting for input…");
    await page.keyboard.type("one\nhalf");
    await element().getByRole("button", { name: "End input" }).click();
    await textOf("log").toContain("'one\\nhalf'");
  });

  test("Ctrl-Enter starts over while a run waits, the keys are named, and results fade at an edit", async () => {
    await show(snippet("python", "input('old')"));
    await press("Run");
    await textOf("status").toBe("Waiting for input…");
    await editor().fill("print('new')");
    expect(await element().getByText("Escape, then Tab").isVisible()).toBe(true);
    await editor().press("Control+Enter");
    await textOf("log").toBe("new\n");
    const opacity = () =>
      eventually(() =>
        element()
          .locator(".results")
          .evaluate((node) => getComputedStyle(node).opacity),
      );
    await opacity().toBe("1");
    await page.keyboard.type("#");
    await opacity().toBe("0.45");
  });

  test("colours are shown, other escapes are not, and the screen can be cleared", async () => {
    const text = String.raw`gone\x1b[2J\x1b[H\x1b[1;38;2;1;2;3mblue\x1b[m plain\x1b]0;title\x07\n\x1b[31m1%\r99%`;
    await show(snippet("js", script(`process.stdout.write("${text}")`), 'style="--sandglass-error: rgb(9, 0, 0)"'));
    await press("Run");
    await textOf("log").toBe("blue plain\n99%");
    const colourOf = (word) =>
      element()
        .getByRole("log")
        .getByText(word, { exact: true })
        .evaluate((node) => getComputedStyle(node).color);
    expect([await colourOf("blue"), await colourOf("99%")]).toEqual(["rgb(1, 2, 3)", "rgb(9, 0, 0)"]);
  });

  test.each([
    ["python", "x = 1\nif x\n    pass", "if x", "needs a colon"],
    ["python", "age = '7'\nprint(age + 1)", "print(age + 1)", "Text and a number are mixed"],
    ["python", "total = 1\nprint(totl)", "print(totl)", "Did you mean total?"],
    ["js", "const a = 1;\na = 2;", "a = 2;", "Declare it with let"],
    ["js", "let a;\nconsole.log(b);", "console.log(b);", "Nothing is called b"],
    ["ts", "let a: any;\na.b;", "a.b;", "is undefined"],
    ["bash", "true\nx = 1", "x = 1", "no spaces around the ="],
  ])("an error in %s marks its line, with a sentence: %s", async (language, program, line, sentence) => {
    await show(snippet(language, script(program)));
    await press("Run");
    await eventually(() => element().locator("[part=hint]").textContent()).toContain(sentence);
    expect(await element().locator(".error-line").textContent()).toBe(line);
  });

  test("on a touch screen no field is small enough to make iOS zoom", async () => {
    const phone = await browser.newPage({ hasTouch: true, isMobile: true });
    pages["/"] = lesson(snippet("python", "input()"));
    await phone.goto(server.url);
    await phone.getByRole("button", { name: "Run" }).click();
    for (const field of [".cm-content", "[part=input]"]) {
      expect(await phone.locator(field).evaluate((node) => getComputedStyle(node).fontSize)).toBe("16px");
    }
    await phone.close();
  });
});

test("code that a framework gives is what Reset puts back, whenever the element is defined", async () => {
  pages["/"] =
    `<sandglass-snippet language="js"></sandglass-snippet><sandglass-snippet language="js" code="2"></sandglass-snippet>`;
  await page.goto(server.url);
  const codes = await page.evaluate(async () => {
    const all = [...document.querySelectorAll("sandglass-snippet")];
    all[0].code = "1";
    await new Function('return import("/element.js")')();
    all.push(Object.assign(document.createElement("sandglass-snippet"), { code: "3" }));
    all[2].setAttribute("language", "js");
    document.body.append(all[2]);
    return all.map(({ code }) => code);
  });
  expect(codes).toEqual(["1", "2", "3"]);
  // As a controlled component does.
  await page.evaluate(() =>
    addEventListener("sandglass-change", ({ target, detail }) => Object.assign(target, detail)),
  );
  for (const [index, one] of (await page.locator("sandglass-snippet").all()).entries()) {
    await one.locator(".cm-content").fill("edited");
    await one.getByRole("button", { name: "Reset" }).click();
    expect(await one.evaluate(({ code }) => code)).toBe(codes[index]);
  }
  await open("");
});

test("React's JSX knows the tag, and refuses a misspelled attribute", async () => {
  const path = resolve("test/package/lesson.tsx");
  const source = `import "../../dist/types/integrations/element/index.js";
import { useRef } from "react";
const ref = useRef<HTMLElementTagNameMap["sandglass-snippet"]>(null);
<sandglass-snippet key={1} ref={ref} className="a" language="python" code="1" step timeout-ms={5} onsandglass-tests={(event) => event.detail.passed}>
  <script type="text/plain" data-file="a.csv" src="/a.csv" editable="" />
</sandglass-snippet>;
<sandglass-snippet language="python" stpe />;`;
  const options = {
    strict: true,
    jsx: ts.JsxEmit.ReactJSX,
    module: ts.ModuleKind.NodeNext,
    types: [],
    skipLibCheck: true,
  };
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => (resolve(name) === path ? source : ts.sys.readFile(name));
  const program = ts.createProgram([path], options, host);
  const faults = program.getSemanticDiagnostics(program.getSourceFile(path));
  expect(faults.map(({ start, length }) => source.slice(start, start + length))).toEqual(["stpe"]);
});

test("a file can come from an address and be edited, and readonly locks the code", async () => {
  pages["/rows.csv"] = "\ufeffa,é\r\n";
  const files = `${script("", 'data-file="rows.csv" src="rows.csv" editable')}`;
  const program = script("print(ascii(open('rows.csv', newline='').read()))");
  await open(snippet("python", program + files, 'readonly persist="files"'));
  await element().locator('.cm-content[aria-label="Python code"]').press("x");
  await press("Run");
  await textOf("log").toBe("'\\ufeffa,\\xe9\\r\\n'\n");
  await element().locator('.cm-content[aria-label="rows.csv"]').fill("b");
  await page.reload();
  await press("Run");
  await textOf("log").toBe("'b'\n");
  await press("Reset");
  await eventually(() => element().locator("details .cm-content").textContent()).toBe("a,é");
  await show(snippet("python", program + files.replace('src="rows', 'src="gone')));
  await press("Run");
  await textOf("status").toMatch(/rows.csv could not be fetched.*HTTP 404/);
});

test("snippets of one session share variables and files, also in their tests", async () => {
  const check = script("assert total == 42", "data-test");
  const all = [
    snippet("python", "total = 41; open('note', 'w').write('hi');", 'session="s"'),
    snippet("python", script("total += 1\ntotal") + check, 'session="s"'),
    snippet("bash", "cat note", 'session="s"'),
    snippet("python", "total", 'session="other"'),
  ];
  await show(all.join(""));
  const one = (index) => page.locator("sandglass-snippet").nth(index);
  const outputOf = async (index) => {
    await one(index).evaluate((node) => node.run().then(() => {}));
    return one(index).locator(".results").innerText();
  };
  expect(await outputOf(1)).toMatch(/Go to line 1.*Run that one first/);
  expect([await outputOf(0), await outputOf(1), await outputOf(2)].map((text) => text.trim())).toEqual([
    "",
    "42",
    "hi",
  ]);
  expect(await one(1).getByRole("status").textContent()).toBe("1 of 1 test passed.");
  expect(await outputOf(3)).toContain("NameError");
});

test("a session whose interpreter could not be fetched tries again", async () => {
  await open(snippet("js", "6 * 7", 'session="s"'));
  await page.route(/core-.*\.js$/, async (route) => {
    const isInterpreter = (await (await route.fetch()).text()).includes("An interpreter's language");
    await (isInterpreter ? route.abort() : route.continue());
  });
  await press("Run");
  await textOf("status").toMatch(/Could not load a part/);
  await page.unrouteAll();
  await press("Run");
  await textOf("log").toMatch(/42/);
});

test("packages that cannot be fetched are named plainly", async () => {
  await show(snippet("python", "import pandas", 'packages="/nowhere/"'));
  await press("Run");
  await eventually(() => element().locator("[part=hint]").textContent()).toContain("pandas could not be fetched");
});

describe("displays", () => {
  test("they stand in order with the text, before the pictures that the program wrote", async () => {
    const program = `const { display } = require("sandglass");
const svg = '<svg width="9" height="9"></svg>';
console.log("one"); display({ "text/html": "<table><tr><td>two</table>" }); console.log("three");
display({ "image/svg+xml": svg, "text/plain": "four" }); require("fs").writeFileSync("five.svg", svg);`;
    await show(snippet("js", script(program)));
    await element().evaluate((one) => one.run().then(() => {}));
    const parts = await element()
      .locator("[part=output] > :visible")
      .evaluateAll((all) =>
        all.map((part) => part.querySelector("img")?.alt ?? (part.firstChild.shadowRoot ?? part).textContent.trim()),
      );
    expect(parts).toEqual(["one", "two", "three", "four", "five.svg"]);
  });

  test("nothing in one runs, loads or styles the page", async () => {
    const url = `${server.url}/leak`;
    const html = `<style>@import "${url}"; @font-face { font-family: f; src: url(${url}) } h1, :host, * { font-family: f; position: fixed; background: url(${url}) }
td { color: rgb(1, 2, 3); & b { background: url(${url}) } }</style><link rel="stylesheet" href="${url}"><meta http-equiv="refresh" content="0;${url}">
<img src="${url}" srcset="${url}" onerror="ran = 1"><script>ran = 1</script><iframe src="${url}"></iframe><video poster="${url}"></video>
<svg onload="ran = 1"><image href="${url}"/></svg><form action="${url}"><input autofocus onfocus="ran = 1"></form><a href="javascript:ran = 1">link</a>
<table background="${url}"><td style="cursor: url(${url}), auto; margin: -999px; position: fixed">cell <b>b</b></table>`;
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" onload="top.ran = 1"><style>@import "${url}"</style><script>top.ran = 1</script><image href="${url}"/></svg>`;
    await show(snippet("js", ""));
    const headingStyle = () => page.locator("main > h1").evaluate((node) => getComputedStyle(node).position);
    await element().evaluate(
      async (one, bundles) => {
        one.code = `${JSON.stringify(bundles)}.forEach(require("sandglass").display)`;
        await one.run();
      },
      [{ "text/html": html }, { "image/svg+xml": svg }, { "text/html": svg }],
    );
    await element().getByRole("log").getByText("link", { exact: false }).first().click();
    await page.waitForTimeout(200);
    const cell = await element()
      .locator("td")
      .evaluate((node) => [getComputedStyle(node).color, getComputedStyle(node).position]);
    expect([cell, await headingStyle(), await page.evaluate(() => window.ran)]).toEqual([
      ["rgb(1, 2, 3)", "static"],
      "static",
      undefined,
    ]);
    expect(await element().locator("figure > img").count()).toBe(2);
    expect(server.requests).not.toContain("/leak");
  });

  test("a turtle game takes keys, clicks and timers, until the drawing is closed", async () => {
    const program = `from turtle import *
onkey(lambda: print("up"), "Up"); listen()
onscreenclick(lambda x, y: print(round(x, -1), round(y, -1)))
ontimer(lambda: print("tick"), 50)
done(); print("closed")`;
    await show(snippet("python", script(program)));
    await press("Run");
    await textOf("log").toContain("tick");
    await page.keyboard.press("ArrowUp");
    const { x, y, width, height } = await element().locator("figure img").boundingBox();
    await page.mouse.click(x + width * 0.75, y + height * 0.25);
    await textOf("log").toContain("up\n160.0 120.0");
    expect(await accessibilityFaults(page)).toEqual([]);
    await press("Close the drawing");
    await textOf("log").toContain("closed");
  });
});

test("a reader steps back and forth, with the line, the frames, shared objects and the output so far", async () => {
  await show(snippet("python", script("def f(b):\n    b.append(2)\n    print(b)\na = [1]\nf(a)"), "step"));
  await press("Step through");
  const steps = element().getByRole("group", { name: "Steps" });
  const line = () => element().locator(".step-line").textContent();
  await steps.getByText("Step 1 of 8").waitFor();
  expect([await line(), await element().getByRole("log").isVisible()]).toEqual(["def f(b):", false]);
  for (let count = 0; count < 5; count++) await page.keyboard.press("Enter");
  expect(await line()).toBe("    print(b)");
  expect(await steps.locator(".card").allTextContents()).toEqual([
    "Globalf<function f>alist 1",
    "fblist 1",
    "list 10112",
  ]);
  await press("Next");
  await textOf("log").toBe("[1, 2]\n");
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.keyboard.press("ArrowLeft");
  expect([await line(), await element().getByRole("log").isVisible()]).toEqual(["    print(b)", false]);
});

test("its first download stays small", async () => {
  const entry = await readFile("dist/element.js", "utf8");
  const parts = await Promise.all(
    [...entry.matchAll(/(?:from|import)"(\.\/[^"]+)"/g)].map(([, path]) => readFile(`dist/${path}`)),
  );
  expect([entry, ...parts].reduce((sum, part) => sum + gzipSync(part).length, 0)).toBeLessThan(8600);
});

test("CSS properties theme it", async () => {
  await show(snippet("js", "return", 'style="--sandglass-accent: rgb(1, 2, 3); --sandglass-keyword: rgb(4, 5, 6)"'));
  const style = (locator, name) => locator.evaluate((node, key) => getComputedStyle(node)[key], name);
  expect(await style(element().getByRole("button", { name: "Run" }), "backgroundColor")).toBe("rgb(1, 2, 3)");
  expect(await style(editor().getByText("return"), "color")).toBe("rgb(4, 5, 6)");
});

test("it works in a third party's sandboxed iframe, with the script from yet another origin", async () => {
  const framed = lesson(snippet("js", "0", "persist")).replace("/element.js", `${server.url}/element.js`);
  const author = await serve("dist", { "/": framed });
  pages["/"] = `<iframe sandbox="allow-scripts" src="${author.url}" height="400"></iframe>`;
  // As a CDN would serve it.
  await page.route(/\.(js|bin)$/, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, headers: { ...response.headers(), "access-control-allow-origin": "*" } });
  });
  await page.goto(server.url.replace("127.0.0.1", "localhost"));
  const frame = page.frameLocator("iframe");
  await frame.locator(".cm-content").fill("console.log(6 * 7)");
  await frame.getByText("Edits cannot be saved").waitFor();
  await frame.getByRole("button", { name: "Run" }).click();
  await eventually(() => frame.getByRole("log").textContent()).toBe("42\n");
  await author.close();
});
