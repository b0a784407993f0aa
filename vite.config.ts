import { playwright } from "@vitest/browser-playwright";
import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";
import { builtAliases } from "./scripts/built-aliases.ts";
import { launchOptions } from "./scripts/chromium.ts";

// The tests use the built package. scripts/build.ts drives Vite to make it.

const timeouts = { testTimeout: 60_000, hookTimeout: 60_000 };

function inChromium(name: string, groupOrder: number, setupFiles: string[] = []): TestProjectInlineConfiguration {
  return {
    resolve: { alias: builtAliases("browser") },
    test: {
      include: ["test/api/*.test.ts"],
      setupFiles,
      // The files share one origin's storage, and one process's room for memories.
      fileParallelism: false,
      sequence: { groupOrder },
      ...timeouts,
      browser: {
        enabled: true,
        headless: true,
        screenshotFailures: false,
        provider: playwright({ launchOptions: launchOptions() }),
        instances: [{ browser: "chromium", name }],
      },
    },
  };
}

function onNode(name: string, groupOrder: number, folder: string): TestProjectInlineConfiguration {
  return {
    resolve: { alias: builtAliases("node") },
    test: {
      name,
      include: [`test/${folder}/*.test.ts`],
      sequence: { groupOrder },
      maxWorkers: 2,
      server: { deps: { external: [/\/dist\//] } },
      ...timeouts,
    },
  };
}

export default defineConfig({
  test: {
    projects: [
      onNode("unit", 0, "unit"),
      onNode("node", 1, "api"),
      inChromium("chromium", 2),
      inChromium("no-jspi", 3, ["test/support/remove-jspi.ts"]),
      onNode("package", 4, "package"),
    ],
  },
});
