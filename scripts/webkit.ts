import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { installWithApt } from "./apt.ts";
import { onPath } from "./on-path.ts";

// WebKitGTK is Safari's engine on Linux. Playwright cannot drive a distribution's build, so this speaks WebDriver.

const START_MS = 30_000;
const LONGEST_SCRIPT_MS = 900_000;
const PACKAGES = "webkit2gtk-driver xvfb xauth";

/**
 * How often a test that fails in WebKitGTK is run again. On x86-64 that browser now and then damages the locals of any
 * WebAssembly function, which no page can prevent and Safari does not do: see "WebKitGTK" in docs/limits.md.
 */
export const WEBKIT_RETRIES: number = process.platform === "linux" && process.arch === "x64" ? 1 : 0;

/** Installs it first where we may: as root, with apt. */
export function hasWebKit(): boolean {
  const isThere = (): boolean => ["WebKitWebDriver", "xvfb-run"].every((name) => onPath([name]));
  if (!isThere()) installWithApt(PACKAGES);
  return isThere();
}

export const NO_WEBKIT = `WebKitGTK is not installed. On Debian or Ubuntu: apt-get install ${PACKAGES}`;

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export interface WebKit {
  /** Any WebDriver command, by its path below the session. With a body it is a POST. */
  command<Value>(path: string, body?: object): Promise<Value>;
  goTo(url: string): Promise<void>;
  /** Runs a function in the page, as Playwright's `evaluate` does. Its argument and result are JSON. */
  evaluate<Value, Argument>(
    code: string | ((argument: Argument) => Value | Promise<Value>),
    argument?: Argument,
  ): Promise<Value>;
  close(): Promise<void>;
}

/** One window, on a display of its own. */
export async function launchWebKit(): Promise<WebKit> {
  if (!hasWebKit()) throw new Error(NO_WEBKIT);
  const port = await freePort();
  // Its own sandbox does not start as root, as in a container.
  const asRoot = process.getuid?.() === 0 && { WEBKIT_DISABLE_SANDBOX_THIS_IS_DANGEROUS: "1" };
  const driver = spawn(
    "xvfb-run",
    ["-a", "-s", "-screen 0 1400x1200x24", "WebKitWebDriver", `--port=${port}`, "--host=127.0.0.1"],
    {
      env: { ...process.env, WEBKIT_DISABLE_COMPOSITING_MODE: "1", ...asRoot },
      stdio: "ignore",
      // A group of its own, so that the display and the browser end with it.
      detached: true,
    },
  );
  const exited = once(driver, "exit");
  const endGroup = (): void =>
    void (driver.exitCode === null && driver.signalCode === null && process.kill(-(driver.pid as number)));
  process.once("exit", endGroup);

  async function send<Value>(path: string, body?: object): Promise<Value> {
    const init = body && { method: "POST", body: JSON.stringify(body) };
    const { value } = await (await fetch(`http://127.0.0.1:${port}${path}`, init)).json();
    if (value?.error) throw new Error(`In WebKit: ${value.error}: ${value.message}`);
    return value;
  }

  for (const deadline = Date.now() + START_MS; !(await send("/status").catch(() => false)); await sleep(100)) {
    if (Date.now() > deadline || driver.exitCode !== null) throw new Error("WebKit's driver did not start.");
  }
  const capabilities = { alwaysMatch: { timeouts: { script: LONGEST_SCRIPT_MS } } };
  const { sessionId } = await send<{ sessionId: string }>("/session", { capabilities });
  const command: WebKit["command"] = (path, body) => send(`/session/${sessionId}${path}`, body);
  return {
    command,
    goTo: (url) => command("/url", { url }),
    async evaluate(code, argument) {
      // tsx wraps named functions in `__name`.
      const script = `const [argument, done] = arguments; globalThis.__name = (value) => value;
        (async () => ${typeof code === "string" ? `(${code})` : `(${code})(argument)`})()
          .then((value) => ({ value }), (error) => ({ fault: String(error) })).then((outcome) => done(JSON.stringify(outcome)));`;
      const { value, fault } = JSON.parse(await command("/execute/async", { script, args: [argument ?? null] }));
      if (fault) throw new Error(`In WebKit: ${fault}`);
      return value;
    },
    async close(): Promise<void> {
      process.off("exit", endGroup);
      endGroup();
      await exited;
    },
  };
}
