import fc from "fast-check";
import { createSandbox, run } from "sandglass";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { capabilities, js, sleep } from "../support/guests.ts";
import { rawStore } from "../support/raw-store.ts";

const SERVER = js(`let sent = 0;
require("http").createServer((request, response) => {
  const { url } = request;
  if (url === "/echo") return request.pipe(response);
  if (url === "/moved") return response.writeHead(302, { location: "/page" }).end();
  if (url === "/crash") return response.write("a", () => process.exit(1));
  if (url === "/hang") return response.on("close", () => console.log("left"));
  if (url === "/sent") return response.end(String(sent));
  if (url === "/endless") {
    const pump = () => { do sent += 65536; while (response.write(Buffer.alloc(65536))); };
    return pump(response.on("drain", pump));
  }
  response.writeHead(418, { "set-cookie": ["a=1", "b=2"] }).end([request.method, url, request.headers.cookie].join(" "));
}).listen(8080);`);

async function serving(command = SERVER, options = {}) {
  const box = await createSandbox(options);
  onTestFinished(() => box.close());
  return [box, await box.start(command, { name: "web", ready: { port: 8080 } })];
}

describe("a guest's server", () => {
  test("answers box.fetch", async () => {
    const [box] = await serving();
    const response = await box.fetch(8080, "/a b?é", { method: "DELETE", headers: { cookie: "c=3" } });
    expect([response.status, response.headers.getSetCookie(), await response.text()]).toEqual([
      418,
      ["a=1", "b=2"],
      "DELETE /a%20b?%C3%A9 c=3",
    ]);
    expect(await box.fetch(8080, "moved")).toMatchObject({ redirected: true, url: "http://localhost:8080/page" });
    expect((await box.fetch(8080, "/moved", { redirect: "manual" })).headers.get("location")).toBe("/page");
    expect(await (await box.fetch(8080, "/", { method: "HEAD" })).text()).toBe("");
    const body = "0123456789".repeat(100_000);
    const echoes = Array.from({ length: 20 }, async (_, n) =>
      (await box.fetch(8080, "/echo", { method: "POST", body: n ? `${n}` : body })).text(),
    );
    expect(await Promise.all(echoes)).toEqual(Array.from({ length: 20 }, (_, n) => (n ? `${n}` : body)));
    await expect(box.fetch(8081)).rejects.toMatchObject({ code: "port_not_ready" });
    await expect(box.fetch(8080, "http://example.invalid/")).rejects.toMatchObject({ code: "invalid_argument" });
  });

  test("streams both ways, and waits for a slow reader", async () => {
    const [box] = await serving();
    const { readable, writable } = new TransformStream();
    const writer = writable.getWriter();
    void writer.write(Uint8Array.of(1));
    const reader = (await box.fetch(8080, "/echo", { method: "POST", body: readable })).body.getReader();
    expect((await reader.read()).value).toEqual(Uint8Array.of(1));
    void writer.write(Uint8Array.of(2));
    expect((await reader.read()).value).toEqual(Uint8Array.of(2));
    void writer.close();
    expect((await reader.read()).done).toBe(true);
    const endless = await box.fetch(8080, "/endless");
    const sent = async () => Number(await (await box.fetch(8080, "/sent")).text());
    await vi.waitFor(async () => expect(await sent()).toBe(await sleep(200).then(sent)), 20_000);
    expect(await sent()).toBeLessThan(2 ** 25);
    await endless.body.cancel();
  });

  test("hears of an abort, and its crash is no whole response", async () => {
    const [box, web] = await serving();
    await expect(box.fetch(8080, "/hang", { signal: AbortSignal.timeout(300) })).rejects.toMatchObject({
      name: "TimeoutError",
    });
    await vi.waitFor(async () => expect((await web.logs()).text).toBe("left\n"), 5000);
    await expect(
      box
        .fetch(8080, "/crash")
        .then((response) => response.body.getReader())
        .then(async (reader) => {
          while (!(await reader.read()).done);
        }),
    ).rejects.toMatchObject({ code: "unavailable" });
  });

  test("has its port announced, listed and freed", async () => {
    const [box, web] = await serving();
    const events = [];
    const stop = box.onPort((event) => events.push(event));
    expect((await box.processes())[0].ports).toEqual([8080]);
    expect((await box.run(SERVER)).stderr).toContain("EADDRINUSE");
    await box.pause();
    expect((await box.fetch(8080)).status).toBe(418);
    await web.stop();
    stop();
    await web.restart();
    expect(events).toEqual([false, true, false].map((open) => ({ port: 8080, open })));
  });

  test("is reached by the guests of its own sandbox, and no others", async () => {
    const [box] = await serving();
    const client = js(
      "fetch('http://localhost:8080/x').then((response) => response.text()).then(console.log, (error) => console.log(error.cause.code))",
    );
    expect((await box.run(client)).stdout).toBe("GET /x \n");
    expect(
      (
        await box.run(
          `python3 -c 'import urllib.request as r; print(r.urlopen("http://127.0.0.1:8080/echo", b"py").read())'`,
        )
      ).output,
    ).toBe("b'py'\n");
    expect((await (await box.fork()).run(client)).stdout).toBe("ECONNREFUSED\n");
  });

  test("may be Python's", async () => {
    const [box] = await serving("python3 -m http.server 8080", { files: { "a.txt": "served" } });
    expect(await Promise.all([1, 2, 3].map(async () => (await box.fetch(8080, "/a.txt")).text()))).toEqual(
      Array(3).fill("served"),
    );
    expect(
      (await box.run(js("fetch('http://localhost:8080/b').then(({ status }) => console.log(status))"))).stdout,
    ).toBe("404\n");
    const { output } = await box.run(
      `python3 -c 'import urllib.request as r; print(r.urlopen("http://localhost:8080/a.txt").read())'`,
    );
    expect(output).toContain(capabilities.has("suspend") ? "b'served'" : "no WebAssembly JSPI");
  });

  test.runIf(!capabilities.has("preview"))("has no preview without a page", async () => {
    await expect((await serving())[0].preview(8080)).rejects.toMatchObject({ code: "unsupported" });
  });
});

describe("secrets", () => {
  const secrets = { TOKEN: "s3cr/et é", OTHER: "et éx" };

  test("are masked however the output is cut", async () => {
    const piece = fc.constantFrom("s3cr/et é", "s3c", "s", "x", " ", "\n");
    for (const [pieces, size] of fc.sample(
      fc.tuple(fc.array(piece, { minLength: 4 }), fc.integer({ min: 1, max: 9 })),
      { seed: 7, numRuns: 12 },
    )) {
      const text = pieces.join("");
      const code = `const bytes = Buffer.from(${JSON.stringify(text)});
        for (let at = 0; at < bytes.length; at += ${size}) { process.stdout.write(bytes.subarray(at, at + ${size})); process.stderr.write("-"); }`;
      const running = run(js(code), { secrets });
      let streamed = "";
      for await (const { stream, bytes } of running)
        if (stream === "stdout") streamed += new TextDecoder().decode(bytes);
      expect([(await running).stdout, streamed]).toEqual(Array(2).fill(text.replace(/s3cr\/et éx?/g, "***")));
    }
    expect((await run("printf a%s $TOKEN", { secrets: { TOKEN: "s3cret" }, maxOutputBytes: 6 })).stdout).toBe("a");
  });

  test("are masked in logs, errors and the terminal, and never stored", async () => {
    const { store, records } = await rawStore();
    const box = await createSandbox({ store, key: "k", secrets });
    const process = await box.start(`echo "$TOKEN" >&2; node -p 'encodeURIComponent(process.env.TOKEN)'`);
    await process.wait();
    expect((await process.logs()).text).toBe("***\n***\n");
    await expect(box.start('echo "$TOKEN"', { ready: { log: /never/ } })).rejects.toThrow('"***\\n"');
    await expect(box.run("true", { cwd: secrets.TOKEN })).rejects.toThrow("/workspace/***:");
    await expect(box.files.read(secrets.TOKEN)).rejects.toThrow("/workspace/***");
    const terminal = await box.terminal({ cols: 80, rows: 24 });
    let screen = "";
    terminal.onData((text) => (screen += text));
    terminal.write('echo "<$TOKEN>"\rs');
    await vi.waitFor(() => expect(screen).toMatch(/<\*\*\*>\r\n.*\$ s$/), 5000);
    await box.snapshot();
    await box.close();
    // The audit log has the commands, which name the variable.
    expect(
      Object.values(await records()).filter((bytes) => /s3cr|(?<![$.])TOKEN/.test(new TextDecoder().decode(bytes))),
    ).toEqual([]);
  });
});
