import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import * as onNode from "../../scripts/built-package.ts";
import { launchChromium } from "../../scripts/chromium.ts";
import { openPackagePage, servePackage } from "../../scripts/package-page.ts";

let browser;
let site;
let page;
const servers = {};
let endlessBytes = 0;

async function listen(name) {
  const seen = [];
  const server = createServer(async (request, response) => {
    const { url, method, headers } = request;
    let body = "";
    for await (const chunk of request) body += chunk;
    seen.push({ url, headers });
    if (url !== "/no-cors")
      response
        .setHeader("access-control-allow-origin", "*")
        .setHeader("access-control-allow-headers", "authorization,content-type")
        .setHeader("access-control-allow-methods", "PUT");
    if (method === "OPTIONS") return response.end();
    if (url.startsWith("/to/"))
      return response.writeHead(302, { location: `http://${servers[url.slice(4)].host}/echo` }).end();
    if (url === "/gzip") return response.setHeader("content-encoding", "gzip").end(gzipSync("unpacked"));
    if (url === "/hang") return response.on("close", () => seen.push({ url: "closed" }));
    if (url === "/cut") return response.write("part", () => response.destroy());
    if (url !== "/endless") return response.end([method, body, headers.authorization].filter(Boolean).join(" "));
    const pump = () => {
      for (endlessBytes += 65_536; response.write(Buffer.alloc(65_536)); ) endlessBytes += 65_536;
    };
    response.on("drain", pump);
    pump();
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  servers[name] = { server, seen, host: `127.0.0.1:${server.address().port}` };
}

beforeAll(async () => {
  [browser, site] = await Promise.all([launchChromium(), servePackage(), listen("allowed"), listen("other")]);
  page = await openPackagePage(browser, site);
  // Cookies know no ports, so the allowed server would get this one.
  await page.context().addCookies([{ name: "session", value: "page", url: `http://${servers.allowed.host}` }]);
});
afterAll(async () => {
  for (const { server } of Object.values(servers)) server.close().closeAllConnections();
  await Promise.all([browser?.close(), site?.close()]);
});
beforeEach(() => {
  for (const { seen } of Object.values(servers)) seen.length = 0;
});

describe.each(["Node", "Chromium"])("on %s", (host) => {
  /** In the code, URL_A and URL_B are the allowed server and the other. */
  async function run(language, text, more) {
    const code = text
      .replaceAll("URL_A", `http://${servers.allowed.host}`)
      .replaceAll("URL_B", `http://${servers.other.host}`);
    const args = [
      { language, code },
      { network: { allow: [servers.allowed.host] }, ...more },
    ];
    const { output, stoppedBy } = await (host === "Node"
      ? onNode.run(...args)
      : page.evaluate((args) => sandglass.run(...args).then(({ output, stoppedBy }) => ({ output, stoppedBy })), args));
    return stoppedBy ?? output;
  }
  const fetching = (url, init = "{}") =>
    `fetch("${url}", ${init}).then((response) => response.text()).then(console.log, (error) => console.log(error.message))`;
  const opening = (url) =>
    `import urllib.request\ntry: print(urllib.request.urlopen("${url}").read().decode())\nexcept OSError as error: print(error)`;

  test("each client reaches an allowed host, with nothing of the page's", async () => {
    expect(
      await run("js", fetching("URL_A/echo", '{ method: "PUT", body: "é", headers: { authorization: "mine" } }')),
    ).toBe("PUT é mine\n");
    expect(
      await run(
        "js",
        'require("http").request("URL_A/echo", { method: "POST" }, (response) => response.pipe(process.stdout)).end("b")',
      ),
    ).toBe("POST b");
    expect(await run("py", opening("URL_A/gzip"))).toBe("unpacked\n");
    const reused = `import http.client
connection = http.client.HTTPConnection("URL_A"[7:])
for method in ("GET", "HEAD", "POST"):
    connection.request(method, "/echo", iter([b"a", b"b"]) if method == "POST" else None)
    print(connection.getresponse().read())`;
    expect(await run("py", reused)).toBe("b'GET'\nb''\nb'POST ab'\n");
    expect(servers.allowed.seen.flatMap(({ headers }) => headers.cookie ?? headers.referer ?? [])).toEqual([]);
  });

  test("curl reaches it too, and the audit log has each request and refusal", async () => {
    const audited = async ({ createSandbox }, [allowed, other]) => {
      const box = await createSandbox({ network: { allow: [allowed] }, secrets: { KEY: "hunter2" } });
      const { stdout } = await box.run(`curl -s -d a=b "http://${allowed}/echo?key=$KEY"; curl -s http://${other}/`);
      return [stdout, (await box.audit()).filter(({ type }) => type === "network").map(({ detail }) => detail)];
    };
    const hosts = [servers.allowed.host, servers.other.host];
    const seen = await (host === "Node"
      ? audited(onNode, hosts)
      : page.evaluate(`(${audited})(sandglass, ${JSON.stringify(hosts)})`));
    expect(seen).toMatchObject([
      "POST a=b",
      [
        { action: "request", method: "POST", url: `http://${hosts[0]}/echo?key=***`, status: 200 },
        { action: "refused", host: "127.0.0.1", port: Number(hosts[1].split(":")[1]) },
      ],
    ]);
  });

  test("any other is refused by name, and sees no request", async () => {
    const refusal = new RegExp(`${servers.other.host}.*network: \\{ allow \\}`);
    for (const output of [await run("js", fetching("URL_B")), await run("py", opening("URL_B"))])
      expect(output).toMatch(refusal);
    expect(await run("js", fetching("https://example.invalid/"))).toMatch(
      /example.invalid:443 is not in this sandbox's network/,
    );
    expect(await run("py", opening("https://example.invalid/"), { network: "none" })).toMatch(
      /example.invalid:443 .*network is off/,
    );
    expect(await run("js", fetching("URL_A"), { deterministic: true })).toMatch(/deterministic run has no network/);
    const other = servers.other.host;
    const smuggling = `import socket
for target in ("URL_B/", "//${other}/", "/\\\\${other}/", "@${other}/"):
    with socket.create_connection(("127.0.0.1", ${servers.allowed.host.split(":")[1]})) as connection:
        connection.sendall(f"GET {target} HTTP/1.0\\r\\nHost: ${other}\\r\\n\\r\\n".encode())
        try: print(connection.recv(12))
        except OSError: print("refused")`;
    expect(await run("py", smuggling)).toBe("refused\nb'HTTP/1.1 200'\nb'HTTP/1.1 200'\nrefused\n");
    expect(servers.other.seen).toEqual([]);
  });

  test("a redirect is checked against the list, or refused where its target is hidden", async () => {
    const outputs = [];
    for (const target of ["allowed", "other"])
      outputs.push(await run("js", fetching(`URL_A/to/${target}`)), await run("py", opening(`URL_A/to/${target}`)));
    const [hidden, refused] = [/browser hides a redirect's target/, new RegExp(servers.other.host)].map((pattern) =>
      expect.stringMatching(pattern),
    );
    expect(outputs).toEqual(host === "Node" ? ["GET\n", "GET\n", refused, refused] : Array(4).fill(hidden));
    expect(servers.other.seen).toEqual([]);
  });

  test("a failure says what it can, and a cut body is no success", async () => {
    expect(await run("js", fetching("URL_A/no-cors"))).toMatch(host === "Node" ? "GET" : /CORS/);
    expect(await run("js", fetching("URL_A/cut"))).toMatch(/terminated|fetch failed/);
    // The host does speak TLS for an https address, which this server cannot answer.
    expect(await run("py", opening(`https://${servers.allowed.host}/`))).toMatch(
      host === "Node" ? /failed: .*(SSL|version)/ : /CORS/,
    );
  });

  test("responses count against the limits, and a stop ends the request", async () => {
    const draining = 'require("http").get("URL_A/endless", (response) => response.resume())';
    expect(await run("js", draining, { fuel: 3e7 })).toBe("fuel");
    expect(
      await run("py", 'import urllib.request; urllib.request.urlopen("URL_A/endless").read()', {
        memoryBytes: 2 ** 25,
      }),
    ).toBe("memory");
    endlessBytes = 0;
    expect(
      await run("js", 'require("http").get("URL_A/endless", () => setInterval(() => {}, 99))', { timeoutMs: 500 }),
    ).toBe("timeout");
    // Chromium reads ahead into buffers of its own.
    if (host === "Node") expect(endlessBytes).toBeLessThan(2 ** 25);
    expect(await run("js", fetching("URL_A/hang"), { timeoutMs: 300 })).toBe("timeout");
    await vi.waitFor(() => expect(servers.allowed.seen.at(-1).url).toBe("closed"), 5000);
  });

  test("a secret is sent, and masked when it comes back", async () => {
    const code = fetching("URL_A/echo", "{ headers: { authorization: process.env.TOKEN } }");
    expect(await run("js", code, { secrets: { TOKEN: "tok-12345" } })).toBe("GET ***\n");
    expect(servers.allowed.seen.at(-1).headers.authorization).toBe("tok-12345");
  });
});
