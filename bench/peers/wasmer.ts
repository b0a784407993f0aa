import type { WasiRun } from "../wasi.ts";

type Sdk = typeof import("@wasmer/sdk");

// The SDK as its package serves it, with the module loaded once from its bytes, and one sandbox for all runs.
async function prepare(url: string): Promise<(args: string[]) => Promise<string>> {
  const { Wasmer }: Sdk = await import(/* @vite-ignore */ `${origin}/node_modules/@wasmer/sdk/dist/index.js`);
  const wasmer = new Wasmer();
  const program = await wasmer.packages.load(new Uint8Array(await (await fetch(url)).arrayBuffer()));
  const sandbox = await wasmer.sandboxes.create({ packages: [program] });
  return async (args) => (await sandbox.command(program, args).run()).text();
}

let preparing: ReturnType<typeof prepare> | undefined;

self.onmessage = async ({ data }: MessageEvent<string>): Promise<void> => {
  const { url, args }: WasiRun = JSON.parse(data);
  preparing ??= prepare(url);
  self.postMessage(await preparing.then((run) => run(args)).catch(String));
};
