// `npm run test:firefox`: the tests of the public API in the Firefox on PATH.
import { defineBrowserProvider } from "@vitest/browser";
import { defineConfig } from "vitest/config";
import type { BrowserProvider } from "vitest/node";
import { builtAliases } from "./built-aliases.ts";
import { type Firefox, firefoxPath, openInFirefox } from "./firefox.ts";

const executable = firefoxPath();
if (!executable) throw new Error("Firefox is not on PATH, as firefox-esr or firefox.");

/** These tests click on nothing, so the browser needs no driver: the page reports to Vitest by itself. */
function openOnly(path: string): BrowserProvider {
  let firefox: Firefox | undefined;
  return {
    name: "stock-firefox",
    supportsParallelism: false,
    getCommandsContext: () => ({}),
    async openPage(_session: string, url: string): Promise<void> {
      firefox = openInFirefox(path, url);
    },
    close: () => firefox?.close(),
  };
}

export default defineConfig({
  resolve: { alias: builtAliases("browser") },
  test: {
    include: ["test/api/*.test.ts"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    browser: {
      enabled: true,
      headless: true,
      screenshotFailures: false,
      api: { host: "127.0.0.1" },
      provider: defineBrowserProvider({ name: "stock-firefox", providerFactory: () => openOnly(executable) }),
      instances: [{ browser: "firefox" }],
    },
  },
});
