import { host } from "#host";
import type { Isolation } from "../../host/host.ts";
import type { Capability, Configuration } from "../api/types.ts";
import { checkInteger, checkOptions, invalid, unsupported } from "./arguments.ts";

interface Settings {
  assetsUrl?: URL;
  isolation?: Isolation;
  workers?: number;
}

export const settings: Settings = {};

function folderUrl(folder: unknown): URL {
  try {
    if (typeof folder !== "string" && !(folder instanceof URL)) throw new TypeError("Not a string or a URL");
    const url = host.resolveFolder(folder);
    if (!url.pathname.endsWith("/")) url.pathname += "/";
    return url;
  } catch {
    throw invalid("assetsUrl", "the address of a folder", folder);
  }
}

/** The settings as they would be with these options. Throws before anything has changed. */
export function settingsWith(options: Configuration): Settings {
  const { assetsUrl, isolation, workers } = checkOptions("configure", options, ["assetsUrl", "isolation", "workers"]);
  if (isolation !== undefined && isolation !== "frame" && isolation !== "worker") {
    throw invalid("isolation", '"frame" or "worker"', isolation);
  }
  if (isolation === "frame" && !host.hasFrames) {
    throw unsupported('isolation: "frame" needs a browser.', "Leave the option out on Node.");
  }
  return {
    assetsUrl: assetsUrl === undefined ? settings.assetsUrl : folderUrl(assetsUrl),
    isolation: isolation ?? settings.isolation,
    workers: workers === undefined ? settings.workers : checkInteger("workers", workers, 1),
  };
}

export const hasJspi = (): boolean =>
  ["Suspending", "promising"].every((name) => name in (globalThis.WebAssembly ?? {}));

export function capabilities(): ReadonlySet<Capability> {
  const found = new Set<Capability>(["live-stdin", "sync-subprocess"]);
  if (hasJspi()) found.add("suspend");
  if (hasJspi() || host.hasDeepStack) found.add("deep-stack");
  if (host.hasFrames && "document" in globalThis) found.add("preview");
  if (host.canPersist()) found.add("persistence");
  return found;
}
