import variant from "@jitl/quickjs-wasmfile-release-sync";
import { loadQuickJs } from "@sebastianwessel/quickjs";

// A fresh sandbox for each run, on the same engine, with that library's own Node modules.
const loading = loadQuickJs(variant as never);

self.onmessage = async ({ data: code }: MessageEvent<string>): Promise<void> => {
  let output = "";
  const log = (...values: unknown[]): void => {
    output += `${values.join(" ")}\n`;
  };
  await (await loading).runSandboxed(({ evalCode }) => evalCode(code), { allowFs: true, console: { log } });
  self.postMessage(output);
};
