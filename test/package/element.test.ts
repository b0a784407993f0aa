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
  ])("a mistake is named, and nothing runs: %s", async (html, message) => {
    await show(html);
    await textOf("alert").toContain(message);
    expect(await element().evaluate((one) => one.run())).toBe(null);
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
  for (const key of ["Tab", "Tab", "Enter", "#", "Tab"]) await page.keyboard.press(key);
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
    expect(tests.map(({ message }) => message)).toEqual(["", "Not true: n == 0", "", "Expected: 4\nPrinted: 3"]);
    await textOf("status").toBe("2 of 4 tests passed.");
    expect(await element().getByRole("img", { name: "Passed" }).count()).toBe(2);
    expect(await element().locator("summary").allTextContents()).toEqual(["rules.py"]);
  });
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
