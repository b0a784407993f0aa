import { join } from "node:path";
import { run } from "sandglass";
import { describe, expect, test } from "vitest";
import { fromFragment } from "../../demo/projects/link.ts";
import { serve } from "../../scripts/static-server.ts";
import { accessibilityFaults } from "../support/axe.ts";
import { eventually, linkTo, SUB_PATH, startPlayground } from "../support/playground.ts";

const { scratch, browser, server, url, visit, user, page } = await startPlayground();

describe("running", () => {
  test("Python loads behind a progress bar, and only when it is run", async () => {
    await user.pick("Python");
    expect(server.requests.filter((path) => /python-.*\.bin/.test(path))).toEqual([]);
    await page.locator(".results .status").evaluate((status) => {
      window.progress = [];
      const note = () => progress.push(status.querySelector("progress[aria-label='Loading Python']")?.value);
      new MutationObserver(note).observe(status, { subtree: true, childList: true });
    });
    await user.run();
    expect(await page.evaluate(() => progress)).toEqual(expect.arrayContaining([0, 1]));
    await user.screen().toContain("the ############ 4");
  });

  test.each([
    ["JavaScript", /^Finished/, "grains: 69"],
    ["TypeScript", /^Finished/, "12.57"],
    ["Bash", /^Finished/, '{"page":"/old","status":"404"}'],
  ])("the %s example", async (name, ending, output) => {
    await user.pick(name);
    await user.run(ending);
    await user.screen().toContain(output);
  });

  test("the tests example fails, and Run still runs the tests while their module is being mended", async () => {
    await user.pick("Tests");
    await user.run(/^Failed/);
    await user.press("roman.js");
    await page.getByText('[50, "L"],').click();
    await page.keyboard.press("End");
    await page.keyboard.insertText('[40, "XL"],');
    await user.run();
    await user.screen().toContain("pass 3");
  });

  test("a program asks in the terminal, where a line can be edited, pasted and ended", async () => {
    await user.pick("Input");
    await user.run(/^Waiting for input/);
    await page.keyboard.insertText("da界");
    for (const key of ["Backspace", "Home", "A", "Enter"]) await page.keyboard.press(key);
    await user.screen().toContain("What is your name? Ada\nHello, Ada.");
    await page.evaluate(() => navigator.clipboard.writeText("0\n101\n"));
    await page.keyboard.press("Control+v");
    await user.screen().toContain("Guess 1 of 7: 0\nHigher.\nGuess 2 of 7: 101\nLower.");
    await page.keyboard.press("Control+d");
    await user.screen().toContain("EOFError");
    await user.run(/^Waiting for input/);
    await user.press("End input");
    await user.status().toMatch(/^Failed/);
    await user.run(/^Waiting for input/);
    await page.keyboard.press("Control+c");
    await user.status().toBe("Stopped.");
    // The next test leaves this project while it waits.
    await user.run(/^Waiting for input/);
  });

  test("an error links to its line, from the status and from the terminal", async () => {
    await user.load({ "main.py": "import tools\n\ntools.divide()", "tools.py": "def divide():\n    1 / 0\n" });
    await user.run(/^Failed with exit code 1/);
    const selection = () => eventually(() => page.evaluate(() => String(getSelection())));
    await user.press("Go to tools.py:2");
    await selection().toBe("    1 / 0");
    const { x, y } = await page.locator(".xterm-rows > div", { hasText: 'main.py", line 3' }).boundingBox();
    await page.mouse.move(x + 80, y + 8, { steps: 2 });
    await page.locator(".xterm-cursor-pointer").waitFor();
    await page.mouse.click(x + 80, y + 8);
    await selection().toBe("tools.divide()");
  });

  test("each limit can be set, says in a sentence that it stopped the run, and fills its gauge", async () => {
    await user.pick("Runaway loop");
    const reaches = async (name, choice, sentence) => {
      await page.getByLabel(`${name} limit`).selectOption({ label: choice });
      await user.run(sentence);
      expect(await page.getByRole("meter", { name }).getAttribute("aria-valuenow")).toBe("100");
    };
    await reaches("Time", "of 1 s", "Stopped: the program ran for longer than its time limit of 1 s.");
    await page.getByLabel("Time limit").selectOption({ label: "of 30 s" });
    await reaches("Fuel", "of 100M", "Stopped: the program used up its 100M units of fuel.");
    await page.getByLabel("Fuel limit").selectOption({ label: "no limit" });
    await user.press("memory.js");
    await page.getByLabel("Main file").selectOption("memory.js");
    await user.textOf(user.editor).toContain("hoard");
    await reaches("Memory", "of 64 MiB", "The program needed more memory than its limit of 64 MiB.");
    await user.editor.fill("for (;;) console.log('x'.repeat(99))");
    await reaches("Output", "of 64 KiB", "Stopped: the program printed more than its limit of 64 KiB.");
    await user.textOf(page.locator(".gauge .used")).toMatch(/^[\d.]+ m?s\n[\d.]+[kM]\n[\d.]+ [KM]iB\n64 KiB$/);
  });

  test.each([
    ["spins", "console.log('up'); for (;;);"],
    [
      "floods",
      "for (;;) { console.log('up'); console.error('up\\x1b[2000000000b\\x1b[2000000000L' + '\\u0301'.repeat(999)); }",
    ],
  ])("the page takes edits and Stop while a guest %s", async (_, code) => {
    await user.load({ "main.js": code });
    await page.getByLabel("Time limit").selectOption({ label: "no limit" });
    await page.getByLabel("Output limit").selectOption({ label: "of 64 MiB" });
    await user.press("Run");
    await user.screen().toContain("up");
    await user.editor.fill("console.log('after')");
    await user.press("Stop");
    await user.status().toBe("Stopped.");
    await user.run();
    await user.screen().toMatch(/^\$ node main.js\nafter\s*$/);
  });

  test("the shell works on the same files, and the editor follows", async () => {
    await user.load({ "notes.txt": "one\n" });
    await user.run(/^There is nothing to run/);
    await user.tab("Shell");
    await user.screen().toContain("$");
    await page.locator(".xterm:visible").click();
    await page.keyboard.type("mkdir made; echo two >> not\t\n");
    await user.textOf(user.editor).toMatch(/one\s+two/);
    await user.tree().toEqual(["made", "notes.txt"]);
  });

  test("a server's page is shown on request, and talks to it", async () => {
    await user.pick("Web server");
    await page.getByLabel("Time limit").selectOption({ label: "of 1 s" });
    await user.run(/time limit of 1 s/);
    await user.press("Run this server with no time limit");
    await user.status().toBe("Listening on port 3000.");
    expect(await page.locator(".preview iframe").count()).toBe(0);
    await user.press("Open the preview");
    const shown = page.frameLocator(".preview iframe").frameLocator("iframe");
    await shown.getByRole("button").click();
    await shown.getByText("Turns: 1").waitFor();
    await user.press("Stop");
    await page.getByText("No server is running").waitFor();
  });
});

describe("artifacts", () => {
  const widths = () =>
    eventually(() => page.locator(".artifacts img").evaluateAll((all) => all.map((img) => img.naturalWidth)));

  test("a chart is a picture and CSV a table, also when a run writes them as they were", async () => {
    await user.pick("Data to chart");
    await user.run();
    await user.pick("Bash");
    await user.pick("Data to chart");
    await user.run();
    await user.press("See the 2 files that it wrote");
    await widths().toEqual([expect.toSatisfy((width) => width > 0)]);
    await user.textOf(page.getByRole("table", { name: "summary.csv" })).toContain("Medium\t3\t60.4\t61.3");
    expect(await accessibilityFaults(page)).toEqual([]);
  });

  test("hostile names, output, SVG, HTML and cells stay inert", async () => {
    const markup = "<img src=x onerror=alert(1)>";
    const written = {
      [`${markup}.csv`]: `a;b\r\n"${markup};""x""";2\r\n`,
      "a.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7" onload="alert(1)"><script>alert(1)</script><image href="${url}leak"/></svg>`,
      "b.html": `<script>alert(1)</script>${markup}`,
      "exe.\u202egnp\x1b[2J": "",
      ["__proto__"]: "own",
    };
    const gif = Buffer.from("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==", "base64");
    const code = `for (const [name, text] of ${JSON.stringify(Object.entries(written))}) require("fs").writeFileSync(name, text);
      require("fs").copyFileSync("dot", "dot.gif");
      console.log("${markup}\\x1b]8;;javascript:alert(1)\\x07link\\x1b]8;;\\x07");`;
    const dialogs = [];
    page.on("dialog", (dialog) => dialogs.push(dialog.message()) && dialog.dismiss());
    await user.load({ "main.js": code, dot: gif });
    await user.run();
    await user.tab("Artifacts");
    await widths().toEqual([7, 1]);
    await user.textOf(page.getByRole("cell")).toBe(`${markup};"x"\n2`);
    await user.tree().toEqual(expect.arrayContaining([`${markup}.csv`, "exe.\\u{202e}gnp\\u{1b}[2J", "__proto__"]));
    // A blob: address would give the SVG this site's origin in a tab of its own.
    expect(await page.getByAltText("a.svg").getAttribute("src")).toMatch(/^data:/);
    await user.tab("Console");
    await user.screen().toContain(`${markup}link`);
    expect(await page.locator(".xterm-rows [class*=underline], img[src=x], main script").count()).toBe(0);
    expect([dialogs, server.requests.filter((path) => /\/(leak|x)$/.test(path))]).toEqual([[], []]);
    page.removeAllListeners("dialog");
  });
});

describe("files", () => {
  test("new, rename, delete and download, with no file replaced by mistake", async () => {
    await user.load({ "a.txt": "\ufeffone\r\ntwo" });
    await user.editor.press("Control+End");
    await page.keyboard.type("\nthree");
    await user.press("New file");
    await user.answer("a.txt");
    await page.getByText("a.txt already exists.").waitFor();
    await user.answer("../b.js");
    await page.getByText("Give a name such as").waitFor();
    await user.answer("src/b.js");
    await eventually(user.focused).toBe("Code of src/b.js");
    await page.keyboard.insertText("// b");
    await user.button("src").press("F2");
    await user.answer("lib");
    await user.tree().toEqual(["lib", "b.js", "a.txt"]);
    await user.button("a.txt").hover();
    expect(String((await user.download(() => user.press("Download a.txt"))).buffer)).toBe("\ufeffone\r\ntwo\r\nthree");
    await user.press("Delete a.txt");
    await user.press("Delete");
    await user.tree().toEqual(["lib", "b.js"]);
    const { buffer } = await user.download(() => user.press("Download all files"));
    expect((await run("grep -r ''", { from: new Uint8Array(buffer) })).stdout).toBe("lib/b.js:// b\n");
  });

  test("a folder's zip keeps its empty folders, links and modes", async () => {
    await user.load({ "a.txt": "a" });
    await user.shell("mkdir out; ln -s a.txt b; chmod +x a.txt; echo made-$?");
    await user.screen().toContain("made-0");
    const { buffer } = await user.download(() => user.press("Download all files"));
    const { stdout } = await run("stat -c '%A %N' *", { from: new Uint8Array(buffer) });
    expect(stdout).toBe("-rwxr-xr-x 'a.txt'\nlrwxrwxrwx 'b' -> 'a.txt'\ndrwxr-xr-x 'out'\n");
  });

  test("files and folders can be dropped, and a snapshot keeps what they replace", async () => {
    scratch.write({ "in/a.txt": "theirs", "in/data/deep/b.txt": "b" });
    await user.load({ "a.txt": "" });
    await user.editor.fill("mine");
    await user.drop([join(scratch.folder, "in/data"), join(scratch.folder, "in/a.txt")]);
    await user.notice().toContain("Added 2 files. A snapshot keeps the 1 file");
    await user.tree().toEqual(["data", "deep", "b.txt", "a.txt"]);
    await user.tab("Snapshots");
    await user.button(/^Diff/).first().click();
    await user.textOf(page.getByRole("dialog")).toMatch(/1 added, 1 modified, 0 removed.*-mine.*\+theirs/s);
    await page.keyboard.press("Escape");
  });

  test("snapshots are tagged, restored without loss, exported, imported and deleted", async () => {
    await user.load({ "a.txt": "first" });
    await user.editor.fill("second");
    await user.tab("Snapshots");
    await page.getByLabel("Tag", { exact: true }).fill("two");
    await user.press("Take snapshot");
    const archive = await user.download(() => user.press("Export two"));
    await user.editor.fill("third");
    await user.press("Restore original");
    await user.textOf(user.editor).toBe("first");
    await user.button(/^Tag /).first().click();
    await user.answer("three");
    await user.press("Restore three");
    await user.textOf(user.editor).toBe("third");
    await user.press("Delete two");
    await user.press("Delete");
    await user.textOf(page.locator(".tag")).toBe("three\noriginal");
    expect(await accessibilityFaults(page)).toEqual([]);
    await user.choose("Import", [{ name: "bad.tar.gz", buffer: archive.buffer.subarray(0, 60) }]);
    await user.notice().toMatch(/archive/);
    await user.choose("Import", [archive]);
    await user.press("Restore two");
    await user.textOf(user.editor).toBe("second");
  });
});

describe("keeping and sharing", () => {
  test("work, limits and the theme survive a reload", async () => {
    await user.press(/^Project:/);
    await user.press("New project");
    await user.answer("Mine");
    await page.getByText("No file is open").waitFor();
    await user.choose("Add files", [{ name: "main.js", buffer: Buffer.from("") }]);
    await user.editor.fill("console.log('mine')");
    await page.getByLabel("Memory limit").selectOption({ label: "of 64 MiB" });
    await user.press("Switch between light and dark");
    await page.getByText("Saved", { exact: true }).waitFor();
    await page.reload();
    await user.textOf(user.editor).toBe("console.log('mine')");
    expect(await page.getByLabel("Memory limit").inputValue()).toBe(String(2 ** 26));
    expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe("rgb(23, 24, 28)");
  });

  test("a link opens as a new project, runs nothing, and leaves the visitor's work alone", async () => {
    await user.load({ "main.js": "require('fs').writeFileSync('ran', 'é')", "data.bin": [0, 255] });
    await user.press("Share");
    await user.press("Copy");
    await page.getByText("Copied.").waitFor();
    const link = await page.evaluate(() => navigator.clipboard.readText());
    await page.keyboard.press("Escape");
    await user.pick("Mine");
    const guest = await visit(page.context(), link);
    await guest.textOf(guest.page.getByRole("note")).toContain("came from a link");
    await guest.textOf(guest.editor).toContain("'ran', 'é'");
    await guest.status().toMatch(/^Ready/);
    await guest.page.reload();
    await guest.tree().toEqual(["data.bin", "main.js"]);
    await guest.press(/^Project:/);
    await guest.press("Delete this project");
    await guest.press("Delete");
    await eventually(() => guest.page.title()).toContain("JavaScript");
    await guest.page.close();
    await page.evaluate((hash) => location.assign(hash), link.slice(0, -9));
    await user.notice().toContain("This link is damaged");
    await page.evaluate((hash) => location.assign(hash), await linkTo({ a: "", "a/b": "" }));
    await user.notice().toMatch(/not a (directory|folder)/i);
    await user.textOf(user.editor).toBe("console.log('mine')");
  });

  test("where the browser forbids storage, it still runs, and says that work is not kept", async () => {
    const context = await browser.newContext({ serviceWorkers: "block" });
    await context.addInitScript(() => {
      const get = () => {
        throw new DOMException("Denied", "SecurityError");
      };
      for (const name of ["localStorage", "indexedDB"]) Object.defineProperty(window, name, { get });
    });
    const guest = await visit(context);
    await guest.textOf(guest.page.getByRole("note")).toContain("your work ends with this tab");
    await guest.editor.fill("1");
    await guest.run();
    await context.close();
  });

  test("a second tab is told that the project is open, and can take it over with its edits", async () => {
    await user.pick("Mine");
    const second = await visit(page.context());
    await second.page.getByText("This project is open in another tab").waitFor();
    await user.editor.fill("// latest");
    await second.press("Use it here");
    await second.textOf(second.editor).toBe("// latest");
    await second.page.close();
    await user.press("Use it here");
    await user.textOf(user.editor).toBe("// latest");
  });

  test("a project that another tab has deleted is not opened again as if it were kept", async () => {
    await user.load({ "main.js": "// doomed" });
    const second = await visit(page.context());
    await second.page.getByText("This project is open in another tab").waitFor();
    await user.press(/^Project:/);
    await user.press("Delete this project");
    await user.press("Delete");
    await eventually(() => page.title()).toContain("JavaScript");
    await user.pick("Mine");
    await second.press("Use it here");
    await second.notice().toContain("has been deleted");
    await eventually(() => second.page.title()).toContain("JavaScript");
    await second.page.close();
  });

  test("an editor that is open on a link follows its target, and a link leaves out git's history unless asked", async () => {
    await user.load({ "real.txt": "old", ".git/config": "ada@example.com" });
    await user.tab("Shell");
    await user.screen().toContain("$");
    await page.locator(".xterm:visible").click();
    await page.keyboard.type("ln -s real.txt link.txt\n");
    await page.locator(".tree .entry", { hasText: "link.txt" }).click();
    await page.getByRole("textbox", { name: "Code of link.txt" }).waitFor();
    await page.locator(".xterm:visible").click();
    await page.keyboard.type("printf new > real.txt\n");
    await user.textOf(user.editor).toBe("new");

    await user.press("Share");
    const shared = async () => {
      const link = await page.getByRole("textbox", { name: "Link", exact: true }).inputValue();
      return ".git/config" in (await fromFragment(new URL(link).hash)).files;
    };
    expect(await shared()).toBe(false);
    await page.getByRole("checkbox", { name: /history/ }).check();
    await eventually(shared).toBe(true);
    await page.keyboard.press("Escape");
  });
});

test("Evaluate scores a dropped file, charts it, opens a failure and gives the results", async () => {
  const line = (id, code) => JSON.stringify({ id, language: "js", code, expect: { stdout: "1\n" } });
  const cases = [line("good", "console.log(1)"), line("<b>bad", "console.log(2)"), line("endless", "for (;;);")];
  scratch.write({ "cases.jsonl": cases.join("\r\n"), "broken.jsonl": `${cases[0]}\n{` });
  await user.tab("Evaluate");
  await user.button("Try sample cases").waitFor();
  await user.drop([join(scratch.folder, "broken.jsonl")]);
  await user.notice().toMatch(/line 2/i);
  await user.drop([join(scratch.folder, "cases.jsonl")]);
  await eventually(() => page.getByRole("progressbar", { name: "Cases done" }).getAttribute("value")).toBe("2");
  await user.press("Cancel");
  await user.status().toMatch(/^Cancelled after 2 of 3 cases/);
  await user.textOf(page.getByRole("group", { name: "Verdicts" })).toMatch(/^Passed\s+1\s+Wrong answer\s+1$/);
  const { buffer } = await user.download(() => user.press("Results"));
  expect(
    String(buffer)
      .trim()
      .split("\n")
      .map((text) => JSON.parse(text).verdict),
  ).toEqual(["passed", "wrong_answer"]);
  expect(String((await user.download(() => user.press("JUnit XML"))).buffer)).toContain('<failure type="wrong_answer"');
  await user.press(/^Wrong answer/);
  expect(await page.getByRole("row").count()).toBe(2);
  expect(await accessibilityFaults(page)).toEqual([]);
  await user.press("<b>bad");
  await user.textOf(page.getByRole("dialog")).toMatch(/-1\s+\+2/);
  await user.press("Open as a project");
  await user.textOf(user.editor).toBe("console.log(2)");
});

test("the keyboard alone reaches everything, and leaves the editor and both terminals", async () => {
  await user.load({ "a.js": "console.log('a')", "b.js": "console.log('b')" });
  const keys = async (...names) => {
    for (const name of names) await page.keyboard.press(name);
    return user.focused();
  };
  await user.button("Download all files").focus();
  expect(await keys("Tab", "ArrowDown", "Enter")).toBe("b.js");
  await user.textOf(user.editor).toContain("'b'");
  expect(await keys("Tab")).toBe("Rename b.js");
  expect(await keys("Tab", "Tab", "Tab")).toBe("Main file");
  expect(await keys("Tab", "Tab", "Tab", "Tab")).toBe("Run this file");
  expect(await keys("Tab", "Tab")).toBe("Code of b.js");
  expect(await keys("Tab")).toBe("Console");
  expect(await keys("Shift+Tab", "Home", "Tab")).toBe("Code of b.js");
  await user.textOf(user.editor).toBe("  console.log('b')");
  await keys("Control+Enter");
  await user.status().toMatch(/^Finished/);
  expect(await keys("Escape", "Tab", "Tab", "x", "Tab")).toBe("Time limit");
  await keys("Shift+Tab", "Shift+Tab", "ArrowRight", "Enter");
  await user.screen().toMatch(/\$ *\s*$/);
  expect(await keys("Tab", "l", "Tab")).toBe("Shell");
  expect(await keys("Escape", "Tab")).toBe("Ctrl-C stops the command");
  expect(await accessibilityFaults(page)).toEqual([]);
});

test("on a phone, from a first visit to no connection at all", async () => {
  const host = await serve(scratch.folder);
  const context = await browser.newContext({ viewport: { width: 360, height: 700 }, isMobile: true, hasTouch: true });
  const phone = await visit(context, host.url + SUB_PATH);
  const overflow = () => phone.page.evaluate(() => document.documentElement.scrollWidth - 360);
  await phone.editor.fill("for (let n = 1; n < 100; n++) console.log('kept', n)");
  await phone.page.evaluate(async () => void (await navigator.serviceWorker.ready));
  await Promise.all([host.close(), context.setOffline(true)]);
  await phone.page.reload();
  await phone.run();
  await phone.screen().toContain("kept 99");
  await phone.page.locator(".xterm:visible").tap();
  expect(await phone.focused()).toBe("Console");
  const gesture = { x: 180, y: 450, yDistance: 100, gestureSourceType: "touch" };
  await (await context.newCDPSession(phone.page)).send("Input.synthesizeScrollGesture", gesture);
  await phone.screen().not.toContain("kept 99");
  await phone.press("Files");
  expect([await overflow(), await accessibilityFaults(phone.page)]).toEqual([0, []]);
  await phone.pick("Python");
  await phone.run("You are offline, and Python has not been downloaded yet.");
  await phone.tab("Evaluate");
  await phone.press("Try sample cases");
  await phone.status().toMatch(/^Ran 12 cases/);
  await phone.textOf(phone.page.locator(".figures")).toMatch(/7 of 12 cases passed.*pass@1/s);
  expect(await overflow()).toBe(0);
  await context.close();
});

test("a turtle draws in the console and takes keys, and a password is not shown", async () => {
  const code = `import getpass, turtle
print(len(getpass.getpass()))
turtle.onkey(turtle.bye, "Up"); turtle.listen(); turtle.done()`;
  await user.load({ "main.py": code });
  await user.run(/^Waiting for input/);
  await page.keyboard.type("hunter2\n");
  await page
    .getByRole("application")
    .getByRole("img", { name: /A turtle drawing/ })
    .waitFor();
  await page.keyboard.press("ArrowUp");
  await user.status().toMatch(/^Finished/);
  await user.textOf(page.locator(".earlier")).toMatch(/Password:\s+7/);
});

test("offline, Python works once it has been used, and so does the sample lesson", async () => {
  await user.pick("Python");
  await user.run();
  await page.evaluate(async () => void (await navigator.serviceWorker.ready));
  expect(server.requests.filter((path) => !path.startsWith(SUB_PATH))).toEqual([]);
  await Promise.all([server.close(), page.context().setOffline(true)]);
  await page.reload();
  await user.run();
  await page.getByRole("link", { name: "Sample lesson" }).click();
  const exercise = page.locator("sandglass-snippet").last();
  await exercise.getByRole("button", { name: "Run" }).click();
  await exercise.getByText("1 of 4 tests passed.").waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await exercise.evaluate((element) => {
    element.code = element.code.replace("return best", 'return max(words, key=len, default="")');
    element.run();
  });
  await exercise.getByText("4 of 4 tests passed.").waitFor();
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await accessibilityFaults(page)).toEqual([]);
});
