import { readFileSync } from "node:fs";
import { compress, init } from "@bokuweb/zstd-wasm";
import { bundledFiles } from "./bundle.ts";
import { cached } from "./cache.ts";

// In the forms that src/runtimes/python/engine/zstd.ts reads.

const DECODER = "node_modules/zstddec/dist/zstddec.mjs";
const LEVEL = 19;

export function packFrame(plain: Uint8Array): Promise<Uint8Array> {
  return cached("python-zstd", [plain, String(LEVEL)], async () => {
    await init();
    return compress(plain, LEVEL);
  });
}

/** The package's own loader needs a promise and `fetch`, and a worker may have neither. So only its module is taken. */
export async function packEngine(engine: Uint8Array): Promise<Uint8Array> {
  const [, base64] = /"(AGFzbQ[\w+/=]+)"/.exec(readFileSync(DECODER, "utf8")) ?? [];
  if (!base64) throw new Error(`${DECODER} no longer has its WebAssembly as base64.`);
  bundledFiles.add(DECODER);
  const decoder = Buffer.from(base64, "base64");
  const length = Buffer.alloc(4);
  length.writeUInt32LE(decoder.length);
  return Buffer.concat([length, decoder, await packFrame(engine)]);
}
