import { ConsoleStdout, File, OpenFile, PreopenDirectory, WASI } from "@bjorn3/browser_wasi_shim";
import type { WasiRun } from "../wasi.ts";

// A module as it was built, compiled once, on a plain WASI host.
const modules = new Map<string, Promise<WebAssembly.Module>>();

self.onmessage = async ({ data }: MessageEvent<string>): Promise<void> => {
  const { url, args, input }: WasiRun = JSON.parse(data);
  const compiling = modules.get(url) ?? WebAssembly.compileStreaming(fetch(url));
  modules.set(url, compiling);
  let output = "";
  const screen = new ConsoleStdout((bytes): void => {
    output += new TextDecoder().decode(bytes);
  });
  const stdin = new OpenFile(new File(new TextEncoder().encode(input)));
  const wasi = new WASI(["main", ...args], [], [stdin, screen, screen, new PreopenDirectory("/", new Map())], {
    debug: false,
  });
  wasi.start((await WebAssembly.instantiate(await compiling, { wasi_snapshot_preview1: wasi.wasiImport })) as never);
  self.postMessage(output);
};
