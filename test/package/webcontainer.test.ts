import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../../scripts/chromium.ts";
import { openPackagePage, servePackage } from "../../scripts/package-page.ts";
import { serveRegistry } from "../support/registry.ts";

/** Publishes a package that is installed here, and all that it needs. */
function publishInstalled(registry, name, from = ".", done = new Set()) {
  const folder = join(from, "node_modules", name);
  if (!existsSync(folder) && from !== ".") return publishInstalled(registry, name, dirname(from), done);
  if (done.has(folder)) return;
  done.add(folder);
  const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && /\.(c?js|mjs|json)$/.test(entry.name))
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .filter((path) => !/^(node_modules|test)\//.test(path))
    .map((path) => [`package/${path}`, readFileSync(join(folder, path), "utf8")]);
  const { version, dependencies = {} } = manifest;
  registry.publish(`${name}@${version}`, { dependencies }, Object.fromEntries(files));
  for (const needed of Object.keys(dependencies)) publishInstalled(registry, needed, folder, done);
}

const manifest = { type: "module", dependencies: { express: "latest" }, scripts: { start: "node index.js" } };
const APP = {
  "package.json": { file: { contents: JSON.stringify(manifest) } },
  "index.js": {
    file: {
      contents: `import express from "express";
        express().get("/", (request, response) => response.send("<h1>Hello from Express</h1><script>console.log(1); console.error(2); throw Error(3)</script>")).listen(3111);`,
    },
  },
};

test("an Express app is mounted, installed, started and shown in an iframe of a plain page", async () => {
  const [browser, server, registry] = await Promise.all([launchChromium(), servePackage(), serveRegistry()]);
  onTestFinished(() => Promise.all([browser.close(), server.close(), registry.close()]));
  publishInstalled(registry, "express");
  const page = await openPackagePage(browser, server);
  const hosts = new Set();
  page.on("request", (request) => request.url().startsWith("http") && hosts.add(new URL(request.url()).host));
  await page.evaluate('import("/dist/webcontainer.js").then((module) => Object.assign(globalThis, module))');
  const outcome = await page.evaluate(
    async ([app, host]) => {
      const sandbox = { network: { allow: [host] }, env: { npm_config_registry: `http://${host}/` } };
      const container = await WebContainer.boot({ sandbox, forwardPreviewErrors: true });
      globalThis.heard = [];
      container.on("preview-message", (message) => heard.push(message));
      await container.mount(app);
      const install = await container.spawn("npm", ["install"]);
      let output = "";
      for await (const text of install.output) output += text;
      container.on("server-ready", (_port, src) =>
        document.body.append(Object.assign(document.createElement("iframe"), { id: "app", src })),
      );
      await container.spawn("npm", ["start"]);
      return { exitCode: await install.exit, output, crossOriginIsolated };
    },
    [APP, registry.host],
  );
  expect(outcome).toEqual({
    exitCode: 0,
    output: expect.stringMatching(/added \d+ packages/),
    crossOriginIsolated: false,
  });
  expect(await page.frameLocator("#app").frameLocator("iframe").locator("h1").textContent()).toBe("Hello from Express");
  const messages = [
    { type: "PREVIEW_CONSOLE_ERROR", args: [2], port: 3111, pathname: "/" },
    { type: "PREVIEW_UNCAUGHT_EXCEPTION", message: "3" },
  ];
  await expect.poll(() => page.evaluate(() => heard)).toMatchObject(messages);
  await page.evaluate(() => reloadPreview(document.querySelector("#app")));
  await expect.poll(() => page.evaluate(() => heard)).toMatchObject([...messages, ...messages]);
  expect(hosts).toEqual(new Set([new URL(server.url).host, registry.host]));
});
