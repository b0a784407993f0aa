import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { eventually, startPlayground } from "../support/playground.ts";

const { browser, url, visit, user, page } = await startPlayground();
const selection = () => eventually(() => page.evaluate(() => String(getSelection())));

describe("the main file", () => {
  test("is what runs after Go to, also where the error was two imports deep in a name with a space", async () => {
    await user.load({
      "main.mjs": "import './middle.mjs';\nconsole.log('whole');",
      "middle.mjs": "import './my mod é.mjs';",
      "my mod é.mjs": "console.log('helper');\nthrow new Error('deep');",
    });
    await user.run(/^Failed/);
    await user.press("Go to my mod é.mjs:2");
    await selection().toBe("throw new Error('deep');");
    await page.keyboard.press("Delete");
    await user.textOf(user.button("Run")).toContain("main.mjs");
    await user.run();
    await user.screen().toMatch(/^\$ node main.mjs\nhelper\nwhole/);
  });

  test("is not swayed by a comment, and the open file can be run in its place", async () => {
    await user.load({ "main.js": "// from celsius\nconsole.log('main')", "celsius.js": "console.log('celsius')" });
    expect(await user.button("Run this file").count()).toBe(0);
    await user.press("celsius.js");
    await user.press("Run this file");
    await user.screen().toMatch(/^\$ node celsius.js\ncelsius/);
    await user.status().toMatch(/^Finished/);
    await user.run();
    await user.screen().toMatch(/^\$ node main.js\nmain/);
    await page.keyboard.press("Control+Shift+Enter");
    await user.screen().toMatch(/^\$ node celsius.js/);
  });

  test("follows a rename of itself or its folder, by the page or by mv, and outlasts a reload and a link", async () => {
    await user.load({ "notes.txt": "", "main.js": "console.log('other')", "src/tool.js": "console.log('chosen')" });
    await page.getByLabel("Main file").selectOption("src/tool.js");
    await user.button("src").press("F2");
    await user.answer("lib");
    await user.mainFile().toBe("lib/tool.js");
    await user.shell("mv lib/tool.js moved.mjs");
    await user.mainFile().toBe("moved.mjs");
    // A run's result waits until the files are stored.
    await user.run();
    await page.reload();
    await user.mainFile().toBe("moved.mjs");
    await user.follow(await user.share(), "(shared)");
    await user.run();
    await user.screen().toMatch(/^\$ node moved.mjs\nchosen/);
    await user.button("moved.mjs").press("Delete");
    await user.press("Delete");
    await user.mainFile().toBe("main.js");
  });
});

describe("what release 34401a8 stored", () => {
  const sample = JSON.parse(readFileSync("test/samples/playground-1.json", "utf8"));
  const WEATHER = ["celsius.js", "data.bin", "main.js", "report.js"];

  test("its links open whole, with a main file", async () => {
    await user.follow(sample.links.weather, "Weather");
    await user.tree().toEqual(WEATHER);
    await user.textOf(user.editor).toContain("Math.round");
    await user.run();
    await user.screen().toContain("101 °C 0,255");
    await user.follow(sample.links.scripts, "Scripts");
    await user.mainFile().toBe("b.sh");
  });

  test("its projects open with their files, snapshots and limits, and a main file", async () => {
    const context = await browser.newContext({ serviceWorkers: "block" });
    const blank = await context.newPage();
    await blank.goto(`${url}lesson.html`);
    const databases = Object.entries(sample.databases).map(([name, records]) => [
      name,
      Object.entries(records).map(([key, packed]) => [key, [...gunzipSync(Buffer.from(packed, "base64"))]]),
    ]);
    await blank.evaluate(
      async ([saved, databases]) => {
        Object.assign(localStorage, saved);
        for (const [name, records] of databases) {
          const opening = indexedDB.open(name, 1);
          opening.onupgradeneeded = () => {
            const store = opening.result.createObjectStore("records");
            for (const [key, bytes] of records) store.put(Uint8Array.from(bytes), key);
          };
          await new Promise((opened) => (opening.onsuccess = opened));
          opening.result.close();
        }
      },
      [sample.localStorage, databases],
    );
    const old = await visit(context);
    await old.tree().toEqual(["a.sh", "b.sh", "notes.txt"]);
    await old.mainFile().toBe("b.sh");
    await old.pick("JavaScript");
    await old.textOf(old.editor).toBe("console.log('an edited example')");
    // That release had guessed celsius.js.
    await old.pick("Weather");
    await old.tree().toEqual(WEATHER);
    expect(await old.page.getByLabel("Memory limit").inputValue()).toBe(String(2 ** 26));
    await old.run();
    await old.screen().toContain("101 °C 0,255");
    await old.tab("Snapshots");
    await old.press("Restore boiling");
    await old.notice().toContain("Restored");
    await old.run();
    await old.screen().toContain("100 °C 0,255");
    await context.close();
  });
});
