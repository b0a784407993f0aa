import { createServer } from "node:http";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../../scripts/chromium.ts";
import { openPackagePage, servePackage } from "../../scripts/package-page.ts";

let browser;
let server;
beforeAll(async () => {
  [browser, server] = await Promise.all([launchChromium(), servePackage()]);
});
afterAll(() => Promise.all([browser?.close(), server?.close()]));

const SERVER = `const fs = require("fs");
const types = { html: "text/html", css: "text/css", js: "text/javascript", svg: "image/svg+xml" };
require("http").createServer(async (request, response) => {
  let body = "";
  for await (const chunk of request) body += chunk;
  const path = request.url.split("?")[0].slice(1) || "index.html";
  if (path === "login") return response.writeHead(303, { "set-cookie": body + "; HttpOnly", location: "/echo" }).end();
  if (path === "events") return response.writeHead(200, { "content-type": "text/event-stream" }).write("data: live\\n\\n");
  if (path === "echo") return response.end([request.method, request.url, body, request.headers.cookie].filter(Boolean).join(" "));
  if (!fs.existsSync(path)) return response.writeHead(404).end();
  response.setHeader("content-type", types[path.split(".").pop()]).end(fs.readFileSync(path));
}).listen(3000);`;
const SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>';

async function preview(files, command = "node server.js") {
  const page = await openPackagePage(browser, server);
  onTestFinished(() => page.close());
  await page.evaluate(
    async ([files, command]) => {
      globalThis.box = await sandglass.createSandbox({ files });
      await box.start(command, { name: "web", ready: { port: 3000 } });
      document.body.append(
        Object.assign(document.createElement("iframe"), {
          src: (await box.preview(3000)).url,
          width: 600,
          height: 400,
        }),
      );
    },
    [{ "server.js": SERVER, ...files }, command],
  );
  const frame = page.frameLocator("iframe[src]").frameLocator("iframe");
  const shows = (text) =>
    expect
      .poll(
        () =>
          frame
            .locator("body")
            .innerText({ timeout: 500 })
            .catch(() => ""),
        { timeout: 15_000 },
      )
      .toContain(text);
  return { page, frame, shows, inPage: (work, value) => frame.locator("html").evaluate(work, value) };
}

test("pages, styles, images, scripts and modules load", async () => {
  const { shows, inPage } = await preview({
    "index.html": `<!doctype html><link rel="stylesheet" href="css/a.css"><script type="importmap">{"imports":{"lib/":"/js/"}}</script>
      <h1>é</h1><img src="/square.svg"><script src="js/classic.js"></script><script type="module" src="/js/main.js"></script>
      <script type="module">import { b } from "lib/b.js"; order.push("inline " + b());</script>`,
    "css/a.css": '@import "b.css"; h1 { background: url(../square.svg) }',
    "css/b.css": "h1 { color: rgb(1, 2, 3) }",
    "square.svg": SQUARE,
    "js/classic.js": "var order = [location.pathname];",
    "js/main.js": `import { b } from "./b.js"; export const a = "a"; order.push(b(), import.meta.url);
      import("./late.js").then(async ({ late }) => {
        const image = new Image(); image.src = "square.svg?late";
        await new Promise((done, fail) => { image.onload = done; image.onerror = fail; });
        await new Promise((onload) => document.head.append(Object.assign(document.createElement("script"), { src: "js/added.js", onload })));
        document.body.insertAdjacentHTML("beforeend", "<p>" + [...order, late, image.width].join() + "</p><img id=added src=square.svg?added>");
      });`,
    "js/b.js": 'import { a } from "/js/main.js"; export const b = () => a + "b";',
    "js/late.js": 'export { a as late } from "./main.js";',
    "js/added.js": 'order.push("added")',
  });
  await shows("/,ab,http://localhost:3000/js/main.js,inline ab,added,a,7");
  await expect.poll(() => inPage(() => [...document.images].map(({ naturalWidth }) => naturalWidth))).toEqual([7, 7]);
  const style = await inPage(() =>
    [getComputedStyle(document.querySelector("h1"))].map(({ color, backgroundImage }) => color + backgroundImage),
  );
  expect(style[0]).toMatch(/^rgb\(1, 2, 3\)url\("blob:/);
});

test("links, forms, cookies, storage and the page's own requests work", async () => {
  const { frame, shows, inPage } = await preview({
    "index.html": `<a href="two.html">next</a><button onclick="location.href = '/echo?by=script'">script</button>
      <form action="/echo"><input name="q" value="a b"><button>get</button></form>`,
    "two.html": `<form method="post" action="login"><input name="user"><button>post</button></form>
      <a href="/" onclick="event.preventDefault(); document.body.append('prevented')">stay</a>`,
  });
  const click = (text) => frame.getByText(text, { exact: true }).click();
  const back = () => inPage(() => history.back());
  await click("get");
  await shows("GET /echo?q=a+b");
  await back();
  await click("script");
  await shows("GET /echo?by=script");
  await back();
  await shows("next");
  await inPage(() => localStorage.setItem("kept", "yes"));
  await click("next");
  await click("stay");
  await shows("prevented");
  await frame.locator("input").fill("ada");
  await click("post");
  await shows("GET /echo user=ada");
  const results = await inPage(async () => [
    await (await fetch("echo", { method: "PUT", body: "sent" })).text(),
    await new Promise((done) => {
      const request = Object.assign(new XMLHttpRequest(), { onload: () => done(request.status) });
      request.open("GET", "/missing");
      request.send();
    }),
    await new Promise((done) => Object.assign(new EventSource("/events"), { onmessage: ({ data }) => done(data) })),
    localStorage.kept,
    document.cookie,
  ]);
  expect(results).toEqual(["PUT /echo sent user=ada", 404, "live", "yes", ""]);
});

test("a Python server is shown, also after a pause", async () => {
  const { page, frame, shows } = await preview({ "notes.txt": "<b>text</b>" }, "python3 -m http.server 3000");
  await shows("Directory listing");
  await page.evaluate(() => box.pause());
  await frame.getByText("notes.txt").click();
  await shows("<b>text</b>");
});

test("a page has no origin, and loads nothing from the network", async () => {
  const seen = [];
  const outside = createServer((request, response) => response.end(String(seen.push(request.url))));
  await new Promise((listening) => outside.listen(0, "127.0.0.1", listening));
  onTestFinished(() => outside.close());
  const url = `http://127.0.0.1:${outside.address().port}`;
  const { page, frame, shows, inPage } = await preview({
    "index.html": `<link rel="stylesheet" href="${url}/css"><img src="${url}/img"><script src="${url}/js"></script><iframe src="${url}/frame"></iframe>
      <p style="background: url(${url}/bg)">ready</p><a href="${url}/link">link</a><form method="post" action="${url}/form"><button>form</button></form>`,
  });
  await shows("ready");
  for (const text of ["link", "form"]) await frame.getByText(text).click();
  const outcomes = await inPage(async (_html, url) => {
    const ways = [
      () => fetch(`${url}/fetch`, { mode: "no-cors" }),
      () => Function("url", "return import(url)")(`${url}/module`),
      () => top.document,
      () => parent.document,
      () => open(`${url}/popup`).name,
      () => Reflect.set(top, "location", `${url}/top`),
    ];
    navigator.sendBeacon(`${url}/beacon`);
    return [origin, ...(await Promise.allSettled(ways.map(async (way) => way()))).map(({ status }) => status)];
  }, url);
  expect(outcomes).toEqual(["null", ...Array(6).fill("rejected")]);
  await inPage((_html, url) => void setTimeout(() => Reflect.set(window, "location", `${url}/self`)), url);
  await page.waitForTimeout(500);
  expect(seen).toEqual([]);
  // The same server does see the embedder.
  await page.evaluate((url) => fetch(`${url}/control`, { mode: "no-cors" }).then(() => {}), url);
  expect(seen).toEqual(["/control"]);
});
