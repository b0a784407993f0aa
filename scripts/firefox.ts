import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onPath } from "./on-path.ts";
import { serve } from "./static-server.ts";

/** With no name look-ups, Firefox can reach the test's own server and nothing else. */
const PREFERENCES = {
  "network.dns.disabled": true,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
};
const LONGEST_MS = 300_000;

export const firefoxPath = (): string | undefined => onPath(["firefox-esr", "firefox"]);

export interface Firefox {
  hasExited(): boolean;
  close(): Promise<void>;
}

/** Shows one page in a headless Firefox with a profile of its own. */
export function openInFirefox(executable: string, url: string): Firefox {
  const profile = mkdtempSync(join(tmpdir(), "sandglass-firefox-"));
  const preferences = Object.entries(PREFERENCES).map(([name, value]) => `user_pref("${name}", ${value});\n`);
  writeFileSync(join(profile, "user.js"), preferences.join(""));
  const firefox = spawn(executable, ["--headless", "--no-remote", "--profile", profile, url], { stdio: "ignore" });
  const exited = once(firefox, "exit");
  return {
    hasExited: (): boolean => firefox.exitCode !== null,
    async close(): Promise<void> {
      firefox.kill();
      await exited;
      rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}

/** Gives the value of an expression, which may await, in a page that has the built package as `sandglass`. */
export async function evaluateInFirefox<Value>(executable: string, expression: string): Promise<Value> {
  // The answer comes back in pieces, as the paths of requests.
  const script = `import * as sandglass from "/dist/index.js";
    const outcome = await (async () => ({ value: await (${expression}) }))().catch((error) => ({ error: String(error) }));
    for (const piece of encodeURIComponent(JSON.stringify(outcome)).match(/.{1,4000}/g)) await fetch("/piece/-" + piece);
    await fetch("/end");`;
  const server = await serve(".", {
    "/": '<!doctype html><script type="module" src="/page.js"></script>',
    "/page.js": script,
  });
  const firefox = openInFirefox(executable, server.url);
  try {
    for (const deadline = Date.now() + LONGEST_MS; !server.requests.includes("/end"); await sleep(100)) {
      if (Date.now() > deadline || firefox.hasExited()) throw new Error("Firefox gave no answer.");
    }
    const pieces = server.requests.flatMap((path) => /^\/piece\/-(.*)/.exec(path)?.[1] ?? []);
    const { value, error } = JSON.parse(decodeURIComponent(pieces.join("")));
    if (error) throw new Error(`In Firefox: ${error}`);
    return value;
  } finally {
    await Promise.all([firefox.close(), server.close()]);
  }
}
