import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../../scripts/chromium.ts";
import { openPackagePage, servePackage } from "../../scripts/package-page.ts";
import { serve } from "../../scripts/static-server.ts";

let browser;
let server;

beforeAll(async () => {
  [browser, server] = await Promise.all([launchChromium(), servePackage()]);
});
afterAll(() => Promise.all([browser?.close(), server?.close()]));

async function open(policy) {
  const page = await openPackagePage(browser, server);
  onTestFinished(() => page.close());
  if (policy) {
    await page.evaluate(
      (content) =>
        document.head.append(
          Object.assign(document.createElement("meta"), { httpEquiv: "Content-Security-Policy", content }),
        ),
      policy,
    );
  }
  return page;
}

/** What a run printed, or the error that it threw. */
const attempt = (page, code = "console.log(42)") =>
  page.evaluate(
    (code) =>
      sandglass.run({ language: "javascript", code }).then(
        ({ output }) => output,
        ({ code, message, hint }) => `${code}: ${message} ${hint}`,
      ),
    code,
  );

describe("no request leaves", () => {
  let target;
  beforeAll(async () => {
    target = await serve("test/support", { "/control": "" });
  });
  afterAll(() => target.close());

  test("from a guest, which is told why", async () => {
    const page = await open();
    const url = JSON.stringify(`${target.url}/guest`);
    const output = await attempt(
      page,
      `for (const reach of [() => fetch(${url}), () => import(${url}), () => new Promise((_, fail) => import('http').then((http) => http.get(${url}).on('error', fail)))]) {
         await reach().catch((error) => console.log(error.message));
       }
       console.log(typeof XMLHttpRequest, typeof WebSocket, typeof importScripts, typeof postMessage, typeof (() => {}).constructor('return this')().self);`,
    );
    expect(output.split("\n")).toEqual([
      expect.stringMatching(/network: \{ allow \}/),
      expect.stringMatching(/network is off/),
      expect.stringMatching(/network: \{ allow \}/),
      "undefined undefined undefined undefined undefined",
      "",
    ]);
    expect(target.requests).not.toContain("/guest");
  });

  // What a guest could try if it ever got out of WebAssembly.
  const reachOut = async (url) => {
    const socket = () =>
      new Promise((_resolve, reject) => Object.assign(new WebSocket(url.replace("http", "ws")), { onerror: reject }));
    const xhr = () => {
      const request = new XMLHttpRequest();
      request.open("GET", url, false);
      request.send();
    };
    const ways = [() => fetch(url, { mode: "no-cors" }), () => importScripts(url), xhr, socket];
    await Promise.allSettled(ways.map(async (way) => way()));
    return [
      origin,
      await Promise.resolve()
        .then(() => typeof indexedDB.open("x"))
        .catch(({ name }) => name),
    ];
  };

  test("from the worker itself, which has no origin and no storage", async () => {
    const page = await open();
    await attempt(page);
    expect(await page.workers()[0].evaluate(reachOut, `${target.url}/framed`)).toEqual(["null", "SecurityError"]);
    expect(target.requests).not.toContain("/framed");
  });

  test("unless the frame is left out, which shows that the server would have seen it", async () => {
    const page = await open();
    await page.evaluate(() => sandglass.configure({ isolation: "worker" }));
    await attempt(page);
    await page.workers()[0].evaluate(reachOut, `${target.url}/control`);
    expect(target.requests).toContain("/control");
  });
});

test.each([
  ["delete URL.canParse", /^unsupported: This browser is too old.*URL\.canParse.*Safari 17/],
  ["delete Intl.Segmenter", /^unsupported: This browser is too old.*Firefox 125/],
  ["delete globalThis.WebAssembly", /^unsupported: .*WebAssembly turned off.*Lockdown Mode/],
])("a browser that cannot run code is told so before any download: %s", async (removal, message) => {
  const page = await open();
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.evaluate(removal);
  expect(await attempt(page)).toMatch(message);
  for (const call of ["createSandbox()", "preload(['python'])"])
    expect(await page.evaluate(`sandglass.${call}.catch(({ code }) => code)`)).toBe("unsupported");
  expect(requests).toEqual([]);
});

describe("a missing asset", () => {
  test.each([
    ["kernel", { status: 404 }, "HTTP 404"],
    ["quickjs", { status: 200, body: "<!doctype html>" }, "some other file"],
    ["crypto", { status: 503 }, "HTTP 503"],
  ])("%s is named with the option that mends it, and is tried again", async (name, answer, reason) => {
    const page = await open();
    const code = "console.log(require('crypto').hash('md5', '').length)";
    await page.route(`**/${name}-*.bin`, (route) => route.fulfill(answer));
    expect(await attempt(page, code)).toMatch(
      new RegExp(`^unavailable: Could not load ${name}-\\w+\\.bin.*${reason}.*assetsUrl`),
    );
    await page.unrouteAll();
    expect(await attempt(page, code)).toBe("32\n");
  });

  test("is not missing if the server labels it Content-Encoding: gzip", async () => {
    const labelling = await serve(".", {}, { "content-encoding": "gzip", "access-control-allow-origin": "*" });
    onTestFinished(() => labelling.close());
    const page = await open();
    await page.evaluate((assetsUrl) => sandglass.configure({ assetsUrl, workers: 2 }), `${labelling.url}/dist/assets`);
    // Two at once, so that a second worker needs the same downloads.
    expect(await Promise.all([attempt(page), attempt(page)])).toEqual(["42\n", "42\n"]);
    expect(labelling.requests.join()).toContain("quickjs");
  });

  test("is found through assetsUrl", async () => {
    const page = await open();
    await page.evaluate(() => sandglass.configure({ assetsUrl: "elsewhere" }));
    expect(await attempt(page)).toContain("/elsewhere/");
    await page.evaluate(() => sandglass.configure({ assetsUrl: "dist/assets" }));
    expect(await attempt(page)).toBe("42\n");
  });
});

test("a page loads only the assets that its runs need", async () => {
  server.requests.length = 0;
  const assets = () => server.requests.flatMap((path) => /assets\/(.*)-\w+\.bin/.exec(path)?.[1] ?? []).sort();
  const page = await open();
  await page.evaluate(() => sandglass.createSandbox({ files: { a: "" } }));
  expect([assets(), page.frames().length]).toEqual([[], 1]);
  await attempt(page);
  expect(assets()).toEqual(["kernel", "node-core", "quickjs"]);
});

describe("a page's own policy", () => {
  const allowed = "script-src 'self' blob: 'wasm-unsafe-eval'; worker-src blob:";

  test("that blocks the frame is reported, with no silent fallback, and isolation: worker gets round it", async () => {
    const page = await open(allowed);
    expect(await attempt(page)).toMatch(/^unavailable: .*frame.*isolation: "worker"/);
    expect(page.workers()).toEqual([]);
    await page.evaluate(() => sandglass.configure({ isolation: "worker" }));
    expect(await attempt(page)).toBe("42\n");
  });

  test.each([
    ["worker-src 'none'", /worker-src blob:/],
    ["script-src 'self' 'unsafe-inline' blob:", /wasm-unsafe-eval/],
    ["require-trusted-types-for 'script'", /Trusted Types/],
  ])("%s is reported", async (policy, message) => {
    expect(await attempt(await open(policy))).toMatch(message);
  });
});

test("a worker that dies fails only its own runs", async () => {
  const page = await open();
  await page.evaluate(async () => {
    globalThis.runs = [1, 2].map(() =>
      sandglass.run({ language: "javascript", code: "console.log('up'); setInterval(() => {}, 20)" }),
    );
    for (const run of runs) await run[Symbol.asyncIterator]().next();
  });
  expect(page.workers()).toHaveLength(2);
  await page.workers()[0].evaluate(() => void setTimeout(() => reportError(new Error("fault"))));
  const ends = await page.evaluate(async () => {
    await Promise.race(runs);
    return Promise.all(runs.map(async (run) => (await run.stop()).stoppedBy));
  });
  expect(ends.sort()).toEqual(["abort", "crash"]);
  expect(await attempt(page)).toBe("42\n");
});

test("a download that stalls is given up, and the next use tries again", async () => {
  const page = await open();
  const code = 'console.log(require("crypto").createHash("md5").digest("hex").length)';
  await page.evaluate(() => sandglass.preload(["javascript"]));
  await page.route(/assets\/crypto/, () => {}, { times: 1 });
  // The next download's seconds go by quickly.
  await page.evaluate(() => {
    const plain = setInterval;
    globalThis.setInterval = (call, ms) => {
      if (ms === 1000) globalThis.setInterval = plain;
      return plain(call, ms === 1000 ? 15 : ms);
    };
  });
  expect(await attempt(page, code)).toMatch(/^unavailable: Could not load crypto.*nothing came for 30 seconds/);
  expect(await attempt(page, code)).toBe("32\n");
});

test("a run that starts while a download is stalled has it tried anew", async () => {
  const page = await open();
  const code = 'console.log(require("crypto").createHash("md5").digest("hex").length)';
  await page.evaluate(() => sandglass.preload(["javascript"]));
  await page.route(/assets\/crypto/, () => {}, { times: 1 });
  const asked = page.waitForRequest(/assets\/crypto/);
  await page.evaluate((code) => {
    globalThis.stalled = sandglass.run({ language: "javascript", code });
  }, code);
  await asked;
  expect(await page.evaluate(async () => (await stalled.stop()).stoppedBy)).toBe("abort");
  expect(await attempt(page, code)).toBe("32\n");
});

// Chrome before 137 is such a browser, and its frame has other rules for blob URLs than WebKit's.
test("with no JSPI, a blocked program hears answers and a stop", async () => {
  const page = await open();
  const seen = await page.evaluate(async () => {
    Reflect.deleteProperty(WebAssembly, "Suspending");
    async function* answers() {
      // More short ones than a stock of flags lasts for.
      yield* Array(12).fill("word\n");
    }
    const code = "console.log(require('fs').readFileSync(0).length); for (;;);";
    const running = sandglass.run({ language: "javascript", code }, { stdin: answers() });
    await running[Symbol.asyncIterator]().next();
    const { stdout, stoppedBy } = await running.stop();
    return { stdout, stoppedBy, capabilities: [...(await sandglass.createSandbox()).capabilities] };
  });
  expect(seen).toEqual({ stdout: "60\n", stoppedBy: "abort", capabilities: expect.not.arrayContaining(["suspend"]) });
});
