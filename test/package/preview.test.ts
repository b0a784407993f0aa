import { readdirSync, readFileSync } from "node:fs";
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
      const { web } = await Function('return import("/dist/web.js")')();
      globalThis.box = await sandglass.createSandbox({ files, runtimes: [web()], secrets: { TOKEN: "tok-123" } });
      await box.start(command, { name: "web", ready: { port: 3000 } });
      globalThis.heard = [];
      globalThis.shown = await box.preview(3000, { onMessage: (message) => heard.push(message) });
      document.body.append(
        Object.assign(document.createElement("iframe"), {
          src: shown.url,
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
    "js/classic.js":
      "var w = document.defaultView, { location: l } = w, order = [w.location.pathname + l.port + w.no?.a.location.b];",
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
  await shows("/3000undefined,ab,http://localhost:3000/js/main.js,inline ab,added,a,7");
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

test("WebSockets reach a server of the ws package", async () => {
  const paths = ["index.js", "package.json", ...readdirSync("node_modules/ws/lib").map((name) => `lib/${name}`)];
  const ws = paths.map((path) => `node_modules/ws/${path}`).map((path) => [path, readFileSync(path, "utf8")]);
  const { shows, inPage } = await preview({
    ...Object.fromEntries(ws),
    "server.js": `const server = require("http").createServer((_, response) => response.setHeader("set-cookie", "a=b").end("ready"));
      new (require("ws").Server)({ server, path: "/chat" }).on("connection", (socket, { headers }) => {
        socket.send(headers.cookie, { fin: false });
        socket.send(" " + headers.origin);
        socket.on("pong", () => socket.close(4001, "done"));
        socket.on("message", (data, binary) => (String(data) === "bye" ? socket.ping() : socket.send(data, { binary })));
      });
      server.listen(3000);`,
  });
  await shows("ready");
  const events = await inPage(async () => {
    const talk = (url, onopen) =>
      new Promise((done) => {
        const seen = [];
        const socket = Object.assign(new WebSocket(url, ["v1"]), { binaryType: "arraybuffer" });
        socket.onopen = () => seen.push(socket.protocol) && onopen(socket);
        socket.onmessage = ({ data }) => seen.push(data.byteLength ?? data);
        socket.onerror = () => seen.push("error");
        socket.onclose = ({ code, reason, wasClean }) => done([...seen, code, reason, wasClean].join());
      });
    const sent = [new Blob(["abc"]), "é", new Uint8Array(70_000), "bye"];
    return [
      await talk("ws://localhost:3000/chat", (socket) => sent.map((data) => socket.send(data))),
      await talk("/chat", (socket) => socket.close(1000, "enough")),
      await talk("/elsewhere"),
      await talk("ws://localhost:3001/chat"),
    ];
  });
  expect(events).toEqual([
    "v1,a=b http://localhost:3000,3,é,70000,4001,done,true",
    "v1,1000,enough,true",
    "error,1006,,false",
    "error,1006,,false",
  ]);
});

test("the embedder hears the console and what nothing catches", async () => {
  const { page } = await preview({
    "index.html": '<script src="app.js"></script>',
    "app.js": `const loop = { n: 1n }; loop.self = loop;
      console.log("%s of %c%d", "one", "color: red", 2, loop);
      Promise.reject(new RangeError("late"));
      null.x;`,
  });
  const url = "http://localhost:3000/";
  await expect
    .poll(() => page.evaluate(() => heard))
    .toMatchObject([
      {
        type: "log",
        url,
        text: 'one of 2 {"n":"1","self":"[Circular]"}',
        stack: expect.stringMatching(/^.*app\.js:2:/),
      },
      {
        type: "exception",
        text: expect.stringMatching(/^TypeError/),
        stack: expect.stringContaining(`${url}app.js:4:`),
      },
      { type: "rejection", text: "RangeError: late" },
    ]);
});

test("every kind of reload keeps the path, cookies and storage", async () => {
  const { page, shows, inPage } = await preview({
    "index.html": `<script>history.pushState({ kept: 1 }, "", "/two.html?q#h"); document.cookie = "c=1";
      localStorage.loads = 0; sessionStorage.s = "s"; location.reload()</script>`,
    "two.html": `<body><script>document.body.append([++localStorage.loads, location.href, document.cookie, sessionStorage.s,
      history.state.kept].join(" "))</script>`,
  });
  const reloads = [
    () => {},
    () => page.evaluate(() => shown.reload()),
    () => page.evaluate(() => Object.assign(document.querySelector("iframe[src]"), { src: shown.url })),
    () => inPage(() => void setTimeout(() => Reflect.get(window, "location").reload())),
  ];
  for (const [index, reload] of reloads.entries()) {
    await reload();
    await shows(`${index + 1} http://localhost:3000/two.html?q#h c=1 s 1`);
  }
});

test("neither a page nor any frame that it makes gets WebRTC", async () => {
  // Each only says whether it has the constructor, so no packet is sent even if the guard fails.
  const { page, shows, inPage } = await preview({
    "index.html": `<p>srcdoc</p><iframe srcdoc="<script>top.postMessage('markup', '*')</script>"></iframe>
      <a href="javascript:'<script>top.postMessage(typeof RTCPeerConnection,&quot;*&quot;)</script>'">go</a>
      <script>document.body.append({ srcdoc: " ready" }.srcdoc)</script>`,
  });
  await page.evaluate(() => {
    globalThis.told = [];
    addEventListener("message", ({ data }) => typeof data === "string" && told.push(data));
  });
  await shows("ready");
  const own = await inPage(() => {
    const script = (name) => `<script>top.postMessage('${name}', '*')</script>`;
    const markup = (name) => `<iframe SrcDoc="${script(name)}"></iframe>`;
    const add = (tag, properties) => document.body.appendChild(Object.assign(document.createElement(tag), properties));
    const xhtml = 'xmlns="http://www.w3.org/1999/xhtml"';
    const spelt = `<iframe ${xhtml} src&#100;oc='${script("entity").replaceAll("<", "&#38;lt;").replaceAll("'", "`")}'/>`;
    const ways = [
      () => add("iframe", { srcdoc: script("property") }),
      () => add("iframe").setAttribute("srcdoc", script("attribute")),
      () => add("iframe").setAttributeNS(null, "srcdoc", script("namespace")),
      () =>
        add("iframe").setAttributeNode(Object.assign(document.createAttribute("srcdoc"), { value: script("node") })),
      () => Object.assign(add("iframe", { srcdoc: "" }).attributes.srcdoc, { textContent: script("value") }),
      () => add("div", { innerHTML: markup("innerHTML") }),
      () => add("div").setHTMLUnsafe(`<p><template shadowrootmode="closed">${markup("shadow")}</template>`),
      () =>
        add("iframe", {
          srcdoc: trustedTypes.createPolicy("own", { createHTML: String }).createHTML(script("policy")),
        }),
      () => add("iframe", { srcdoc: trustedTypes.defaultPolicy.createHTML(script("default")) }),
      () => add("iframe", { src: "javascript:top.postMessage('address', '*')" }),
      () => add("iframe", { src: URL.createObjectURL(new Blob([script("blob")], { type: "text/html" })) }),
      () => add("embed", { src: `data:text/html,${script("embed")}` }),
      () => top.postMessage(typeof add("iframe").contentWindow.RTCPeerConnection, "*"),
      () =>
        add("p").append(
          new DOMParser().parseFromString(
            `<!DOCTYPE p [<!ENTITY e "${spelt.replaceAll('"', "'")}">]><p>&e;</p>`,
            "text/xml",
          ).documentElement,
        ),
      () => {
        const other = document.implementation.createHTMLDocument("");
        for (const character of markup("write")) other.write(character);
        add("p").append(other.body);
      },
      () => document.querySelector("a").click(),
    ];
    for (const way of ways) Promise.resolve().then(way).catch(String);
    setTimeout(() => top.postMessage("done", "*"), 500);
    return [typeof RTCPeerConnection, typeof webkitRTCPeerConnection, document.querySelector("p").textContent];
  });
  expect(own).toEqual(["undefined", "undefined", "srcdoc"]);
  await expect.poll(() => page.evaluate(() => told), { timeout: 5000 }).toEqual(["done"]);
});

test("devserver's page follows edits, shows mistakes, and outlives a pause and a restart", async () => {
  const app = (
    text,
  ) => `import "./app.css"; import cjs, { word } from "cjs"; import * as all from "cjs"; import { n } from "./data.json";
    import classes from "./a.module.css";
    const h = (tag: string, _: null, ...words: string[]) => Object.assign(document.createElement(tag), { textContent: words.join(""), className: classes.big });
    document.body.append(<h1>${text} {word} {cjs()} {all.word} {n}</h1>);`;
  const { page, frame, shows, inPage } = await preview(
    {
      "index.html": '<!doctype html><body><script type="module" src="/src/app.tsx"></script>',
      "tsconfig.json": '{ "compilerOptions": { "jsx": "react", "jsxFactory": "h" } }',
      "src/app.tsx": app("first"),
      "src/app.css": "h1 { color: rgb(1, 1, 1) }",
      "src/a.module.css": ".big { font-size: 77px }",
      "src/data.json": '{ "n": 3 }',
      "node_modules/cjs/index.js":
        'require("node:fs"); module.exports = Object.assign(() => "called", { word: "named" });',
    },
    "devserver --port 3000",
  );
  const write = (path, text) => page.evaluate(([path, text]) => box.files.write(path, text), [path, text]);
  const style = () =>
    inPage(
      () =>
        [getComputedStyle(document.querySelector("h1"))].map(
          ({ color, fontSize }) => color + fontSize + globalThis.mark,
        )[0],
    );
  await shows("first named called named 3");
  await inPage(() => void Object.assign(globalThis, { mark: " kept" }));
  await write("src/app.css", "h1 { color: rgb(2, 2, 2) }");
  await expect.poll(style).toBe("rgb(2, 2, 2)77px kept");
  await write("src/app.tsx", app("{<b> +}"));
  await frame.getByText("src/app.tsx:4:").waitFor();
  await write("src/app.tsx", app("second"));
  await shows("second");
  await page.evaluate(() => box.pause());
  await page.waitForTimeout(700);
  expect(await page.evaluate(() => box.state)).toBe("paused");
  await write("src/app.tsx", app("third"));
  await shows("third");
});

test("what the page logs or throws is masked", async () => {
  const script = 'console.log("key", { "tok-123": ["a tok-123"] }); throw new Error("refused tok-123")';
  const { page } = await preview({ "index.html": `<script>${script}</script>` });
  await expect.poll(() => page.evaluate(() => globalThis.heard.length)).toBe(2);
  const heard = await page.evaluate(() => globalThis.heard);
  expect(heard[0].args).toEqual(["key", { "***": ["a ***"] }]);
  expect(heard[1].text).toContain("refused ***");
  expect(JSON.stringify(heard)).not.toContain("tok-123");
});
