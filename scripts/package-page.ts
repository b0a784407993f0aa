import type { Browser, Page } from "playwright";
import { type StaticServer, serve } from "./static-server.ts";

declare global {
  /** In the page: the built package, and how long importing it took. */
  var sandglass: typeof import("sandglass");
  var sandglassImportMs: number;
}

/** A plain page: one module script, with no bundler, import map or headers. */
const PAGE = `<!doctype html><title>Sandglass</title>
<script type="module">
  const start = performance.now();
  globalThis.sandglass = await import("/dist/index.js");
  globalThis.sandglassImportMs = performance.now() - start;
</script>`;

export function servePackage(headers?: Readonly<Record<string, string>>): Promise<StaticServer> {
  return serve(".", { "/": PAGE }, headers);
}

/** A new page, with nothing cached, that has the built package as the global `sandglass`. */
export async function openPackagePage(browser: Browser, server: StaticServer): Promise<Page> {
  const page = await browser.newPage();
  // tsx wraps named functions in this helper, also those that are sent to the page as text.
  await page.addInitScript("globalThis.__name = (value) => value");
  await page.goto(server.url);
  await page.waitForFunction("globalThis.sandglassImportMs");
  return page;
}
