import { playwright } from "@vitest/browser-playwright";
import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";
import type { BrowserProviderOption } from "vitest/node";
import { builtAliases } from "./scripts/built-aliases.ts";
import { launchOptions } from "./scripts/chromium.ts";
import { stockBrowser } from "./scripts/stock-browser.ts";
import { WEBKIT_RETRIES } from "./scripts/webkit.ts";

// The tests use the built package. scripts/build.ts drives Vite to make it, and package.json says which projects run.

const timeouts = { testTimeout: 60_000, hookTimeout: 60_000 };

interface BrowserProject {
  readonly name: string;
  readonly browser: "chromium" | "firefox" | "webkit";
  readonly provider: BrowserProviderOption;
  readonly setupFiles?: string[];
  readonly include?: string[];
  readonly exclude?: string[];
}

const ALL = ["test/api/*.test.ts"];
/** These test layers above the kernel, and take minutes in WebKit. To keep CI short, there they are a project apart. */
const UPPER_LAYERS = [
  "test/api/{agentuity,audit,benchmarks,eval,review,secrets,web,webcontainer}.test.ts",
  "test/api/{git-limits,programs,python-everyday,shell-limits,text-limits,trace}.test.ts",
];

function inBrowser(project: BrowserProject): TestProjectInlineConfiguration {
  const { name, browser, provider, setupFiles, include = ALL, exclude = [] } = project;
  return {
    resolve: { alias: builtAliases("browser") },
    // As a user's bundler would, since Safari has no `using`.
    oxc: { target: "es2023" },
    test: {
      include,
      exclude,
      setupFiles,
      // The files share one origin's storage, and one process's room for memories.
      fileParallelism: false,
      retry: browser === "webkit" ? WEBKIT_RETRIES : 0,
      ...timeouts,
      browser: {
        enabled: true,
        headless: true,
        screenshotFailures: false,
        api: { host: "127.0.0.1" },
        provider,
        instances: [{ browser, name }],
      },
    },
  };
}

function onNode(name: string, folder: string): TestProjectInlineConfiguration {
  return {
    resolve: { alias: builtAliases("node") },
    test: {
      name,
      include: [`test/${folder}/*.test.ts`],
      maxWorkers: 2,
      server: { deps: { external: [/\/dist\//] } },
      ...timeouts,
    },
  };
}

/** The frameworks' tests again, on the lowest version that each of our peer ranges allows. */
function withOldestPeers(): TestProjectInlineConfiguration {
  const older = { ai: "oldest-ai", "@mastra/core": "oldest-mastra", "@openai/agents": "oldest-openai-agents" };
  const aliases = Object.entries(older).map(([name, replacement]) => ({
    find: new RegExp(`^${name}(?=/|$)`),
    replacement,
  }));
  return {
    resolve: { alias: [...aliases, ...builtAliases("node")] },
    test: {
      name: "oldest-peers",
      include: ["test/package/frameworks.test.ts"],
      env: { OLDEST_PEERS: "1" },
      // The adapters go through Vite, so that their own imports are redirected too.
      server: {
        deps: {
          external: [/\/dist\/(?!(ai|mastra|openai)\.node\.js)/],
          inline: [/\/dist\/(ai|mastra|openai)\.node\.js/],
        },
      },
      ...timeouts,
    },
  };
}

const chromium = { browser: "chromium", provider: playwright({ launchOptions: launchOptions() }) } as const;
const firefox = { browser: "firefox", provider: stockBrowser("firefox") } as const;
const WITHOUT_JSPI = ["test/support/remove-jspi.ts"];
const projects = [
  onNode("unit", "unit"),
  inBrowser({ name: "chromium", ...chromium }),
  onNode("node", "api"),
  inBrowser({ name: "webkit", browser: "webkit", provider: stockBrowser("webkit"), exclude: UPPER_LAYERS }),
  onNode("package", "package"),
  withOldestPeers(),
  inBrowser({ name: "no-jspi", ...chromium, setupFiles: WITHOUT_JSPI }),
  inBrowser({ name: "webkit-rest", browser: "webkit", provider: stockBrowser("webkit"), include: UPPER_LAYERS }),
  inBrowser({ name: "firefox", ...firefox }),
  inBrowser({ name: "firefox-no-jspi", ...firefox, setupFiles: WITHOUT_JSPI, exclude: UPPER_LAYERS }),
];

export default defineConfig({
  test: {
    // One after another, since many tests need a core to themselves.
    projects: projects.map((project, groupOrder) => ({
      ...project,
      test: { ...project.test, sequence: { groupOrder } },
    })),
  },
});
