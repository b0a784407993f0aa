import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { type Browser, chromium, type LaunchOptions } from "playwright";
import { installWithApt } from "./apt.ts";
import { onPath } from "./on-path.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

function find(): string | undefined {
  const chosen = process.env.SANDGLASS_CHROMIUM;
  if (chosen && !existsSync(chosen)) throw new Error(`SANDGLASS_CHROMIUM is ${chosen}, where there is no file.`);
  return chosen || (onPath(NAMES) ?? [chromium.executablePath()].find(existsSync));
}

/** The system's own package where we may install it, else Playwright's build. */
function install(): string | undefined {
  installWithApt("chromium");
  if (!find()) spawnSync("npx playwright install chromium", { shell: true, stdio: "inherit" });
  return find();
}

export function launchOptions(): LaunchOptions {
  const executablePath = find() ?? install();
  if (!executablePath)
    throw new Error("Could not install Chromium. Install it, or set SANDGLASS_CHROMIUM to its path.");
  return { executablePath, args: ["--disable-gpu", "--disable-quic", "--js-flags=--expose-gc"] };
}

export function launchChromium(): Promise<Browser> {
  return chromium.launch(launchOptions());
}
