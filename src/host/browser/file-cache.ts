import type { FileCache } from "../file-cache.ts";

const NAME = "sandglass-downloads";
/** The cache takes only addresses as keys. Nothing is ever fetched from this one. */
const keyOf = (hash: string): string => `https://sandglass.invalid/${hash}`;

// A page that is served over plain HTTP has no `caches`, and one with no origin may not use them.
export const fileCache: FileCache = {
  async read(hash) {
    try {
      const response = await (await caches.open(NAME)).match(keyOf(hash));
      return response && new Uint8Array(await response.arrayBuffer());
    } catch {
      return undefined;
    }
  },
  async write(hash, bytes) {
    try {
      await (await caches.open(NAME)).put(keyOf(hash), new Response(bytes));
    } catch {
      // The file is fetched again next time.
    }
  },
};
