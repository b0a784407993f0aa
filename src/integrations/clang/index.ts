import { type Peer, PeerFiles } from "../../host/peer-files.ts";
import { COMMANDS } from "../../runtimes/clang/commands.ts";
import script from "../../runtimes/clang/script.ts?script";
import type { Runtime } from "../../sandbox/api/types.ts";
import { checkOptions } from "../../sandbox/options/arguments.ts";
import { createRuntime } from "../../sandbox/run/runtimes.ts";

export interface ClangOptions {
  /** The folder of the package `@yowasp/clang`, when it is served apart from this one. */
  url?: string | URL;
}

const PEER: Peer<"compiler" | "sysroot"> = {
  name: "@yowasp/clang",
  version: "22.0.0-git20695-13",
  maker: "clang",
  files: {
    compiler: {
      path: "gen/llvm.core.wasm",
      bytes: 74_467_624,
      beside: () => __SANDGLASS_BASE__("../../@yowasp/clang/gen/llvm.core.wasm"),
    },
    sysroot: {
      path: "gen/llvm-resources.tar",
      bytes: 29_634_560,
      beside: () => __SANDGLASS_BASE__("../../@yowasp/clang/gen/llvm-resources.tar"),
    },
  },
};

/** For the `runtimes` option: adds the C and C++ compilers, and the languages "c" and "cpp". Needs `@yowasp/clang`. */
export function clang(options: ClangOptions = {}): Runtime {
  const files = new PeerFiles(PEER, checkOptions("clang", options, ["url"]).url);
  return createRuntime({
    spec: { name: "clang", id: files.id, commands: Object.keys(COMMANDS) },
    load: async (file) =>
      file === "script" ? new TextEncoder().encode(script) : files.load(file as keyof typeof PEER.files),
    download: (onProgress) => files.downloadAll(onProgress),
  });
}
