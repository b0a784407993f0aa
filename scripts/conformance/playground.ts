import { execFileSync, execSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Page } from "playwright";
import { serve } from "../static-server.ts";
import { hasWebKit, launchWebKit, NO_WEBKIT } from "../webkit.ts";
import { type Score, type Suite, scoreChecks } from "./suite.ts";

// The playground's examples that need real packages, and those that draw, as a visitor runs them.

const CACHE = ".cache/playground";
const WAIT_MS = 90_000;

/** One browser, as far as these checks need it. */
interface Visitor {
  goTo(url: string): Promise<unknown>;
  /** The value of an expression in the playground's page. */
  inPage(expression: string): Promise<unknown>;
  /** The same in the page that its preview shows. */
  inPreview(expression: string): Promise<unknown>;
}

/** npm fetches the example's packages once. A browser then gets them from loopback, since a mirror may lack CORS. */
async function serveReact(): Promise<{ url: string; close(): void }> {
  const folder = `${CACHE}/react`;
  const npm = (command: string): string => execSync(`npm ${command}`, { cwd: folder, encoding: "utf8", stdio: "pipe" });
  mkdirSync(folder, { recursive: true });
  const { dependencies } = JSON.parse(readFileSync("demo/examples/react/package.json", "utf8"));
  const wanted = Object.entries(dependencies).map(([name, range]) => `"${name}@${range}"`);
  npm(`install --prefix . --no-audit --no-fund --prefer-offline ${wanted.join(" ")}`);
  const answers = new Map<string, string | Buffer>();
  const server = createServer(({ url = "" }, response) =>
    response.writeHead(answers.has(url) ? 200 : 404, { "access-control-allow-origin": "*" }).end(answers.get(url)),
  );
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const { packages } = JSON.parse(readFileSync(`${folder}/package-lock.json`, "utf8"));
  for (const path of Object.keys(packages).filter(Boolean)) {
    const manifest = JSON.parse(readFileSync(join(folder, path, "package.json"), "utf8"));
    const { name, version } = manifest;
    const [{ filename, integrity }] = JSON.parse(npm(`pack --json --prefer-offline ${name}@${version}`));
    const versions = { [version]: { ...manifest, dist: { tarball: url + filename, integrity } } };
    answers.set(`/${name}`, JSON.stringify({ name, versions, "dist-tags": { latest: version } }));
    answers.set(`/${filename}`, readFileSync(join(folder, filename)));
  }
  return { url, close: () => server.close().closeAllConnections() };
}

const buttonNamed = (start: string): string =>
  `[...document.querySelectorAll("button")].find((each) => each.textContent.startsWith(${JSON.stringify(start)}))`;
const STATUS = `document.querySelector(".results [role=status]").textContent`;
const STEPPER = `document.querySelector(".steps > div").shadowRoot`;

function examplesFor({ inPage, inPreview }: Visitor): Record<string, () => Promise<void>> {
  async function until(expression: string, evaluate = inPage): Promise<void> {
    const deadline = Date.now() + WAIT_MS;
    // What is not there yet throws.
    while (!(await evaluate(`Boolean(${expression})`).catch(() => false))) {
      const status = String(await inPage(STATUS).catch(() => ""));
      if (Date.now() > deadline || status.startsWith("Failed")) throw new Error(`"${status}", and not ${expression}`);
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }
  const press = (name: string): Promise<void> => until(`(${buttonNamed(name)}.click(), true)`);
  async function start(example: string, button = "Run"): Promise<void> {
    await press("Project:");
    await press(example);
    await until(`document.title.startsWith("${example}") && ${STATUS}.startsWith("Ready")`);
    await until(`(${button === "Run" ? 'document.querySelector(".run")' : buttonNamed(button)}.click(), true)`);
  }
  return {
    async pandas(): Promise<void> {
      await start("pandas chart");
      await until(`${STATUS}.startsWith("Finished")`);
      await until(`document.querySelector(".earlier > :nth-child(1)").textContent.includes("30 trials")`);
      await until(
        `document.querySelector(".earlier > :nth-child(2) > *").shadowRoot.querySelectorAll("td").length === 15`,
      );
      await until(`document.querySelector(".earlier > :nth-child(4) img").naturalWidth > 400`);
      await until(`/quickest.sand.is.fine/.test(document.querySelector(".console .xterm-rows").textContent)`);
    },
    async turtle(): Promise<void> {
      await start("Turtle");
      await until(`${STATUS}.startsWith("Finished")`);
      await until(`decodeURIComponent(document.querySelector(".console img").src).split("<circle").length > 30`);
    },
    async steps(): Promise<void> {
      await start("Step by step", "Step");
      await until(`${STEPPER}.textContent.includes("Step 1 of")`);
      for (let count = 0; count < 12; count++) await inPage(`${STEPPER}.querySelectorAll("button")[1].click()`);
      await until(`${STEPPER}.textContent.includes("Step 13 of") && document.querySelector(".step-line")`);
      await until(`document.querySelector(".steps > pre").textContent === "[7]\\n"`);
    },
    async react(): Promise<void> {
      await start("React app");
      await until(`(${buttonNamed("Turn the glass")}.click(), true)`, inPreview);
      await until(`document.body.innerText.includes("Turns: 1")`, inPreview);
      await until(`document.querySelector(".log").textContent.includes("Turn 1")`);
      await inPage(`(() => {
        const editor = document.querySelector(".cm-content");
        editor.focus();
        getSelection().collapse(editor.firstChild, 0);
        document.execCommand("insertText", false, 'document.title = "Edited"; ');
      })()`);
      await until(`document.title === "Edited" && document.querySelector("h1")`, inPreview);
    },
  };
}

async function check(name: string, visitor: Visitor, url: string): Promise<Record<string, string | false>> {
  const checks: Record<string, string | false> = {};
  await visitor.goTo(url);
  for (const [example, run] of Object.entries(examplesFor(visitor))) {
    checks[`${example} in ${name}`] = await run().then(
      () => false as const,
      (error: Error) => error.message,
    );
  }
  return checks;
}

async function inChromium(page: Page, url: string): Promise<Record<string, string | false>> {
  const visitor: Visitor = {
    goTo: (address) => page.goto(address),
    inPage: (expression) => page.evaluate(expression),
    inPreview: async (expression) =>
      (await page.$(".preview iframe").then((outer) => outer?.contentFrame()))?.childFrames()[0]?.evaluate(expression),
  };
  return check("Chromium", visitor, url);
}

async function inWebKit(url: string): Promise<Record<string, string | false>> {
  const { goTo, evaluate, command, close } = await launchWebKit();
  async function inPreview(expression: string): Promise<unknown> {
    try {
      for (const value of [".preview iframe", "iframe"]) {
        await command("/frame", { id: await command("/element", { using: "css selector", value }) });
      }
      return await command("/execute/sync", { script: `return ${expression}`, args: [] });
    } finally {
      await command("/frame", { id: null });
    }
  }
  return check("WebKit", { goTo, inPage: evaluate, inPreview }, url).finally(close);
}

export function playgroundSuite(wheels: string): Suite {
  async function score(page: Page): Promise<Score> {
    if (!existsSync(join(wheels, "pyodide-lock.json"))) return { skipped: `there are no wheels in ${wheels}` };
    if (!hasWebKit()) return { skipped: NO_WEBKIT };
    const registry = await serveReact().catch(() => undefined);
    if (!registry) return { skipped: "npm could not fetch React" };
    const site = join(process.cwd(), CACHE, "site");
    rmSync(site, { recursive: true, force: true });
    const sources = { PLAYGROUND_WHEELS: wheels, PLAYGROUND_NPM_REGISTRY: registry.url };
    const env = { ...process.env, ...sources, NODE_ENV: "production" };
    const server = await serve(site);
    try {
      execFileSync("npx", ["vite", "build", "demo", "--outDir", site], { env, stdio: "pipe" });
      const checks = { ...(await inChromium(page, `${server.url}/`)), ...(await inWebKit(`${server.url}/`)) };
      return scoreChecks(checks, "four examples in two browsers");
    } finally {
      registry.close();
      await server.close();
    }
  }
  return { name: "playground", score };
}
