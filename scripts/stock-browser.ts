import { defineBrowserProvider } from "@vitest/browser";
import type { BrowserProvider, BrowserProviderOption } from "vitest/node";
import { installWithApt } from "./apt.ts";
import { firefoxPath, openInFirefox } from "./firefox.ts";
import { launchWebKit } from "./webkit.ts";

/** Shows one page, and gives what closes the browser. */
type Opener = (url: string) => Promise<{ close(): Promise<void> }>;

export const OPENERS: Readonly<Record<"firefox" | "webkit", Opener>> = {
  async firefox(url) {
    if (!firefoxPath()) installWithApt("firefox-esr");
    const executable = firefoxPath();
    if (!executable) throw new Error("Firefox is not on PATH, as firefox-esr or firefox.");
    return openInFirefox(executable, url);
  },
  async webkit(url) {
    const webkit = await launchWebKit();
    await webkit.goTo(url);
    return webkit;
  },
};

/** For the system's own build of a browser. The API's tests click on nothing: the page reports to Vitest by itself. */
export function stockBrowser(name: keyof typeof OPENERS): BrowserProviderOption {
  const providerFactory = (): BrowserProvider => {
    let opened: ReturnType<Opener> | undefined;
    return {
      name,
      supportsParallelism: false,
      getCommandsContext: () => ({}),
      async openPage(_session: string, url: string): Promise<void> {
        opened = OPENERS[name](url);
        await opened;
      },
      close: async () => (await opened)?.close(),
    };
  };
  return defineBrowserProvider({ name, providerFactory });
}
