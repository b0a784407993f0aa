import { expect, test } from "vitest";
import { accessibilityFaults } from "../support/axe.ts";
import { startPlayground } from "../support/playground.ts";

const { errors, user, page } = await startPlayground();
const shown = page.frameLocator(".preview iframe").frameLocator("iframe");
const serverOf = (word) => `require("http").createServer(({ url }, response) => {
  if (url === "/boom") throw new Error("boom");
  response.setHeader("content-type", "text/html");
  response.end("<h1>${word} " + url + "</h1><a href=/deep>deep</a>");
}).listen(3000)`;

async function serve(code) {
  await user.load({ "server.js": code }, { settings: { limits: { timeoutMs: "Infinity" } } });
  await user.run(/^Listening/);
  await user.press("Open the preview");
}

test("an index.html is served and follows edits, with its dialogs, its console and its errors", async () => {
  const script = `console.log("<b>hello", { n: 1 });
document.querySelector("button").onclick = () => { document.title = confirm("Sure?"); alert(document.title); null.x; };`;
  await user.load({
    "src/page.js": script,
    "index.html": '<button>Press</button><script type="module" src="/src/page.js"></script>',
  });
  const dialogs = [];
  page.on("dialog", (dialog) => dialogs.push(dialog.message()) && dialog.accept());
  await user.run(/^Listening/);
  await user.textOf(page.locator(".log summary")).toContain("1 message");
  await shown.getByRole("button").click();
  await user.textOf(page.locator(".log pre")).toMatch(/^<b>hello \{"n":1\}\nUncaught TypeError: .* src\/page.js:2$/);
  expect(dialogs).toEqual(["Sure?", "true"]);
  // Playwright hears a frame's errors too.
  errors.length = 0;
  await user.editor.fill("document.body.append('edited')");
  await shown.getByText("edited").waitFor();
  expect(await user.button("Restart the server").count()).toBe(0);
});

test("a path that crashes the server can be changed, and is not asked for again unbidden", async () => {
  await serve(serverOf("one"));
  await shown.getByText("one /").waitFor();
  await page.getByLabel("Path").fill("/boom");
  await page.keyboard.press("Enter");
  await user.status().toMatch(/^Failed/);
  await user.press("Start it again");
  await user.button("Open /boom again").waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await user.press("Open /boom again");
  await user.status().toMatch(/^Failed/);
  await page.getByLabel("Path").fill("/safe");
  await page.keyboard.press("Enter");
  await shown.getByText("one /safe").waitFor();
});

test("an edit of the server offers a restart, which keeps the preview and its page", async () => {
  await serve(serverOf("one"));
  await shown.getByRole("link").click();
  await shown.getByText("one /deep").waitFor();
  await user.editor.fill(serverOf("two"));
  await user.press("Restart the server");
  await shown.getByText("two /deep").waitFor();
  await user.editor.fill("syntax error");
  await user.press("Restart the server");
  await user.screen().toContain("SyntaxError");
});
