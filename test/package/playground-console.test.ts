import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { accessibilityFaults } from "../support/axe.ts";
import { eventually, SUB_PATH, startPlayground } from "../support/playground.ts";

const { scratch, browser, server, visit, user, page } = await startPlayground();
const ASKS = "console.log('asked'); console.log(JSON.stringify(require('fs').readFileSync(0, 'utf8')))";

describe("the console", () => {
  const parts = () =>
    eventually(() =>
      page
        .locator(".earlier > *")
        .evaluateAll((all) => all.map((part) => part.querySelector("img")?.naturalWidth ?? part.textContent)),
    );

  test("has displays among the text in order, replaces one by its id, and links errors above them", async () => {
    await user.load({
      "main.mjs": `import { display } from "sandglass";
const picture = (width) => ({ "image/svg+xml": \`<svg width="\${width}" height="900"/>\` });
console.log("one");
display(picture(10), { id: "a" });
console.error("two /workspace/main.mjs:2");
display({ "text/plain": "<b>plain" });
display(picture(20), { id: "a" });
console.log("three");`,
    });
    await user.run();
    await parts().toEqual(["$ node main.mjs\none\n", 20, "two /workspace/main.mjs:2\n", "<b>plain"]);
    await user.screen().toMatch(/^three/);
    const bottom = (selector) => page.locator(selector).evaluate((element) => element.getBoundingClientRect().bottom);
    await eventually(
      async () => (await bottom(".console .xterm-rows > :first-child")) < (await bottom(".console")),
    ).toBe(true);
    await user.press("/workspace/main.mjs:2");
    await eventually(() => page.evaluate(() => String(getSelection()))).toMatch(/^const picture/);
  });

  test("keeps the newest of a flood of displays", async () => {
    const code =
      "for (let n = 1; n <= 3000; n++) require('sandglass').display({ 'text/plain': 'd' + n }), console.log(n)";
    await user.load({ "main.js": code });
    await user.run();
    await parts().toSatisfy((all) => all.length === 200 && all.slice(-2).join() === "2999\n,d3000");
  });

  test("keeps an answer in view when the program also writes a table", async () => {
    await user.load({ "main.js": "require('fs').writeFileSync('a.csv', 'a\\n1'); console.log('the answer')" });
    await user.run();
    await user.button("See the 1 file that it wrote").waitFor();
    await user.screen().toContain("the answer");
    await user.editor.fill("require('fs').writeFileSync('a.csv', 'a\\n2')");
    await user.run();
    await page.getByRole("table", { name: "a.csv" }).waitFor();
  });

  test("shows the prompt of read -p, but not for a read from a pipe", async () => {
    await user.load({ "main.sh": "echo x | read -p 'Piped? ' x\nread -p 'Name? ' name\necho Hello $name" });
    await user.run(/^Waiting for input/);
    await page.keyboard.type("Ada\n");
    await user.screen().toMatch(/^\$ bash main.sh\nName\? Ada\nHello Ada/);
  });

  test("gives the program half a line at End input, and at Ctrl-D", async () => {
    await user.load({ "main.js": ASKS });
    await user.run(/^Waiting for input/);
    await page.keyboard.type("one\ntwo");
    await page.keyboard.press("Control+d");
    await page.keyboard.type("half");
    await user.press("End input");
    await user.screen().toContain('"one\\ntwohalf"');
  });

  test("leaves the keys with the editor while the user types there", async () => {
    await user.load({
      "main.js": `while (!require('fs').readFileSync('main.js', 'utf8').endsWith('// a')); ${ASKS}\n`,
    });
    await user.press("Run");
    await user.status().toBe("Running…");
    await user.editor.press("Control+End");
    await page.keyboard.type("// a");
    await user.status().toBe("Waiting for input.");
    await page.keyboard.type("bc");
    await user.textOf(user.editor).toMatch(/\/\/ abc$/);
    await user.press("Answer");
    expect(await user.focused()).toBe("Console");
    await user.press("Stop");
  });
});

test("Step goes through a Python program, its modules and its output", async () => {
  await user.load({
    "main.py": "import tools\nprint('early')\nrow = [1]\ntools.grow(row)\nprint('late')",
    "tools.py": "def grow(row):\n    row.append(2)\n",
  });
  await user.press("Step");
  await page.getByText("Step 1 of").waitFor();
  await user.textOf(page.locator(".step-line")).toBe("import tools");
  await page.keyboard.press("End");
  await user.textOf(page.locator(".steps > pre")).toBe("early\nlate\n");
  for (let count = 0; count < 3; count++) await page.keyboard.press("ArrowLeft");
  await page.getByText("Line 2 of tools.py runs next.").waitFor();
  await user.textOf(page.locator(".step-line")).toBe("    row.append(2)");
  await user.textOf(page.locator(".steps > pre")).toBe("early\n");
  expect(await accessibilityFaults(page)).toEqual([]);
  await user.editor.press("x");
  await user.button("Record them again").waitFor();
  expect(await page.locator(".step-line").count()).toBe(0);
});

test("the gauges of fuel and memory move while a silent program runs", async () => {
  const code =
    "const kept = []; for (;;) { kept.push(new Uint8Array(2 ** 20).fill(1)); for (const end = Date.now() + 100; Date.now() < end; ); }";
  await user.load({ "main.js": code }, { settings: { limits: { timeoutMs: "Infinity" } } });
  await user.run("Running…");
  for (const name of ["Fuel used", "Memory used"]) {
    const seen = new Set();
    const read = () => page.getByRole("meter", { name }).getAttribute("aria-valuetext");
    await eventually(async () => seen.add(await read()).size).toBeGreaterThan(3);
  }
  await user.press("Stop");
  await user.status().toBe("Stopped.");
});

test("Ctrl-V pastes in the Shell", async () => {
  await user.load({ "a.txt": "" });
  await user.shell("true");
  await page.evaluate(() => navigator.clipboard.writeText("echo pasted-$((6 * 7))"));
  await page.keyboard.press("Control+v");
  await page.keyboard.press("Enter");
  await user.screen().toContain("pasted-42");
});

test("on a phone held sideways the output is in view, and an endless loop in the Shell can be stopped", async () => {
  const viewport = { width: 750, height: 342 };
  const context = await browser.newContext({ viewport, isMobile: true, hasTouch: true, serviceWorkers: "block" });
  const phone = await visit(context);
  await phone.run();
  await phone.screen().toContain("grains: 69");
  const { y, height } = await phone.page.locator(".screen:visible").boundingBox();
  expect([height > 140, y + height < viewport.height]).toEqual([true, true]);
  await phone.shell("echo up-$?; while :; do :; done");
  await phone.screen().toContain("up-0");
  await phone.button("Ctrl-C stops the command").tap();
  await phone.shell(`node -e "process.on('SIGINT', () => {}); console.log('deaf', 1); setInterval(() => {}, 99)"`);
  await phone.screen().toContain("deaf 1");
  await phone.button("Restart the shell").tap();
  await phone.shell("echo anew-$?");
  await phone.screen().toContain("anew-0");
  await context.close();
});

test("after Python's download has stalled, Stop and Run try it anew", async () => {
  let isFirstAnswered = false;
  let hasStalled = false;
  const host = createServer(async ({ url }, response) => {
    if (isFirstAnswered || !/python-image/.test(url)) {
      const answer = await fetch(server.url + url);
      response.writeHead(answer.status, { "content-type": answer.headers.get("content-type") });
      return response.end(Buffer.from(await answer.arrayBuffer()));
    }
    isFirstAnswered = true;
    const bytes = await readFile(join(scratch.folder, url));
    response.writeHead(200, { "content-length": bytes.length, "cache-control": "max-age=9999" });
    response.write(bytes.subarray(0, 99_999), () => {
      hasStalled = true;
    });
  });
  await new Promise((listening) => host.listen(0, "127.0.0.1", listening));
  const context = await browser.newContext();
  onTestFinished(() => context.close().then(() => host.close().closeAllConnections()));
  const guest = await visit(context, `http://127.0.0.1:${host.address().port}${SUB_PATH}`);
  await guest.page.waitForFunction(() => navigator.serviceWorker.controller);
  await guest.pick("Python");
  await guest.run("Loading Python…");
  await eventually(() => hasStalled).toBe(true);
  // To the page it has stalled only once those bytes are in. A run that starts while they still come shares the download.
  await guest.page.waitForTimeout(3000);
  await guest.press("Stop");
  await guest.status().toBe("Stopped.");
  await guest.run();
});
