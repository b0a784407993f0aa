import { type Peer, PeerFiles } from "../../host/peer-files.ts";
import script from "../../runtimes/wasix/script.ts?script";
import type { Runtime } from "../../sandbox/api/types.ts";
import { checkOptions } from "../../sandbox/options/arguments.ts";
import { createRuntime } from "../../sandbox/run/runtimes.ts";
import { connect, type LoadSdk } from "./workers.ts";

export interface WasixOptions {
  /** The folder of the package `@wasmer/sdk`, when it is served apart from this one. */
  url?: string | URL;
}

const PEER: Peer<"core" | "glue"> = {
  name: "@wasmer/sdk",
  version: "0.16.0",
  maker: "wasix",
  files: {
    core: {
      path: "pkg/wasmer_sdk_js_bg.wasm",
      bytes: 4_775_571,
      beside: () => __SANDGLASS_BASE__("../../@wasmer/sdk/pkg/wasmer_sdk_js_bg.wasm"),
    },
    glue: {
      path: "pkg/wasmer_sdk_js.js",
      bytes: 120_611,
      mentions: "ThreadPoolWorker",
      beside: () => __SANDGLASS_BASE__("../../@wasmer/sdk/pkg/wasmer_sdk_js.js"),
    },
  },
};

/** For the `runtimes` option: runs the modules that use WASIX or threads, with weaker isolation. Needs `@wasmer/sdk`. */
export function wasix(options: WasixOptions = {}): Runtime {
  const files = new PeerFiles(PEER, checkOptions("wasix", options, ["url"]).url);
  let core: WebAssembly.Module | undefined;
  const loadSdk: LoadSdk = async () => {
    core ??= await WebAssembly.compile(await files.load("core"));
    return { core, glue: new TextDecoder().decode(await files.load("glue")) };
  };
  return createRuntime({
    spec: { name: "wasix", id: files.id, commands: [], takesModules: true },
    load: async () => new TextEncoder().encode(script),
    download: (onProgress) => files.downloadAll(onProgress),
    connect: (reply) => connect(reply, loadSdk),
  });
}
