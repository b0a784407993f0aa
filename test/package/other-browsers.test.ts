import { afterAll, beforeAll, expect, test } from "vitest";
import { serve } from "../../scripts/static-server.ts";
import { OPENERS } from "../../scripts/stock-browser.ts";
import { createProject } from "../../scripts/user-project.ts";
import { WEBKIT_RETRIES } from "../../scripts/webkit.ts";
import { buildPlayground, linkTo } from "../support/playground.ts";

// Playwright drives neither of these browsers, so a page beside the site clicks and types in a frame, and reports back.

const LONGEST_MS = 180_000;
const GREETER = 'name = input("Name? ")\nage = int(input("Age? "))\nprint(name, "will be", age + 1)';
const scratch = createProject();

async function visitor(link) {
  async function until(what, read) {
    for (const deadline = Date.now() + 60_000; Date.now() < deadline; await new Promise((go) => setTimeout(go, 50))) {
      const value = read();
      if (value) return value;
    }
    const results = document.querySelector("iframe").contentDocument.querySelector(".results");
    throw new Error(`Waited in vain for ${what}, with this in the results: ${results?.textContent}`);
  }
  async function open(src) {
    const frame = Object.assign(document.createElement("iframe"), { src, width: 1200, height: 700 });
    document.body.replaceChildren(frame);
    await new Promise((loaded) => frame.addEventListener("load", loaded));
    return frame.contentDocument;
  }
  const runButton = (root) => [...root.querySelectorAll("button")].find((each) => each.textContent.startsWith("Run"));
  async function answer(root, screen, field, prompt, text) {
    await until(prompt, () => screen().includes(prompt));
    const box = await until("a place to type", () => root.querySelector(field));
    box.focus();
    box.ownerDocument.execCommand("insertText", false, text);
    for (const type of ["keydown", "keyup"]) {
      box.dispatchEvent(new KeyboardEvent(type, { key: "Enter", keyCode: 13, bubbles: true }));
    }
  }

  const lesson = await open("/lesson.html");
  const asks = () => [...lesson.querySelectorAll("sandglass-snippet")].find(({ code }) => code?.includes("Add: "));
  const { shadowRoot } = await until("the lesson", asks);
  const log = () => shadowRoot.querySelector("[role=log]")?.textContent ?? "";
  runButton(shadowRoot).click();
  await answer(shadowRoot, log, "input:not([hidden])", "The total is 0", "15");
  await answer(shadowRoot, log, "input:not([hidden])", "The total is 15", "7");
  await until("the lesson's result", () => log().includes("You reached"));
  const inLesson = log();

  const playground = await open(`/${link}`);
  const rows = () => [...playground.querySelectorAll(".xterm-rows > div")].map((row) => row.textContent);
  const screen = () => rows().join("\n").replaceAll("\xa0", " ");
  await until("the project", () => playground.title.includes("(shared)") && runButton(playground));
  runButton(playground).click();
  await answer(playground, screen, ".xterm textarea", "Name?", "Ada");
  await answer(playground, screen, ".xterm textarea", "Age?", "36");
  await until("the playground's result", () => screen().includes("will be"));
  return { inLesson, inPlayground: screen() };
}

beforeAll(() => buildPlayground(scratch.folder), LONGEST_MS);
afterAll(() => scratch.remove());

for (const name of Object.keys(OPENERS)) {
  const options = { timeout: 2 * LONGEST_MS, retry: name === "webkit" ? WEBKIT_RETRIES : 0 };
  test(
    `in ${name}, the lesson and the playground each run a program that asks`,
    options,
    async ({ onTestFinished }) => {
      const link = JSON.stringify(await linkTo({ "main.py": GREETER }));
      const server = await serve(scratch.folder, {
        "/visitor.html": '<!doctype html><body><script type="module" src="/visitor.js"></script>',
        "/visitor.js": `const seen = await (${visitor})(${link}).catch((error) => ({ error: String(error) }));
        await fetch("/seen/" + encodeURIComponent(JSON.stringify(seen)));`,
      });
      onTestFinished(() => server.close());
      const browser = await OPENERS[name](`${server.url}/visitor.html`);
      onTestFinished(() => browser.close());
      const report = () => server.requests.find((path) => path.startsWith("/seen/"));
      await expect.poll(report, { timeout: LONGEST_MS }).toBeDefined();
      expect(JSON.parse(decodeURIComponent(report().slice("/seen/".length)))).toEqual({
        inLesson: "The total is 0. Add: 15\nThe total is 15. Add: 7\nYou reached 22\n",
        inPlayground: expect.stringMatching(/Name\? Ada *\nAge\? 36 *\nAda will be 37/),
      });
    },
  );
}
