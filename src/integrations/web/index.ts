import { type Peer, PeerFiles } from "../../host/peer-files.ts";
import type { Runtime } from "../../sandbox/api/types.ts";
import { checkOptions } from "../../sandbox/options/arguments.ts";
import { createRuntime } from "../../sandbox/run/runtimes.ts";

export interface WebOptions {
  /** The folder of the package `@esbuild/wasi-preview1`, when it is served apart from this one. */
  url?: string | URL;
}

const PEER: Peer<"esbuild"> = {
  name: "@esbuild/wasi-preview1",
  version: "0.27.2",
  maker: "web",
  files: {
    esbuild: {
      path: "esbuild.wasm",
      bytes: 19_858_962,
      beside: () => __SANDGLASS_BASE__("../../@esbuild/wasi-preview1/esbuild.wasm"),
    },
  },
};

/** For the `runtimes` option: adds the commands `esbuild` and `devserver`. Needs `@esbuild/wasi-preview1`. */
export function web(options: WebOptions = {}): Runtime {
  const files = new PeerFiles(PEER, checkOptions("web", options, ["url"]).url);
  const scripts = (): Promise<Record<string, string>> => import("./scripts.ts");
  return createRuntime({
    spec: { name: "web", id: files.id, commands: ["devserver", "esbuild"] },
    load: async (file) => (file === "esbuild" ? files.load(file) : new TextEncoder().encode((await scripts())[file])),
    download: (onProgress) => files.downloadAll(onProgress),
  });
}
