import { readFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import type { Page } from "playwright";
import { type Benchmark, PEERS, type Sample } from "./benchmark.ts";

// A first visit, from a host that gzips what it serves, over one link of 20 Mbit/s with a round trip of 20 ms.

const BYTES_PER_MS = 20_000_000 / 8 / 1000;
const ROUND_TRIP_MS = 20;
const PIECE_BYTES = 16_384;
const TYPES: Readonly<Record<string, string>> = {
  "": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".json": "application/json",
  ".wasm": "application/wasm",
};

const OURS = `const { run } = await import("/dist/index.js");
  done((await run({ language: "python", code: "print(1)" })).stdout);`;
const PYODIDE = `const worker = new Worker("${PEERS}/pyodide.js", { type: "module" });
  worker.onmessage = ({ data }) => done(data);
  worker.postMessage("print(1)");`;

const gzipped = new Map<string, Uint8Array>();

/** Loads a page with this script. Gives the time from its navigation to the output, and all that was sent for it. */
async function visit(page: Page, script: string): Promise<{ ms: number; kb: number }> {
  const html = `<!doctype html><link rel="icon" href="data:,"><script type="module">
    const done = (output) => { globalThis.outcome = { output, ms: performance.now() } }; ${script}</script>`;
  let sent = 0;
  let freeAt = 0;
  const answer = async (path: string, response: ServerResponse): Promise<void> => {
    const type = TYPES[extname(path)];
    if (type && path !== "/" && !gzipped.has(path)) gzipped.set(path, gzipSync(readFileSync(`.${path}`), { level: 9 }));
    const body = path === "/" ? gzipSync(html) : (gzipped.get(path) ?? readFileSync(`.${path}`));
    await sleep(ROUND_TRIP_MS);
    response.writeHead(200, type ? { "content-type": type, "content-encoding": "gzip" } : {});
    // An idle link saves nothing up. A busy one makes up for a timer that was late.
    freeAt = Math.max(freeAt, performance.now());
    for (let at = 0; at < body.length; at += PIECE_BYTES) {
      const piece = body.subarray(at, at + PIECE_BYTES);
      freeAt += piece.length / BYTES_PER_MS;
      sent += piece.length;
      if (freeAt > performance.now()) await sleep(freeAt - performance.now());
      response.write(piece);
    }
    response.end();
  };
  const server = createServer((request, response) => answer(request.url ?? "/", response));
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  try {
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
    const { output, ms } = (await (
      await page.waitForFunction("globalThis.outcome", null, { polling: 100 })
    ).jsonValue()) as { output: string; ms: number };
    if (output !== "1\n") throw new Error(`It printed ${JSON.stringify(output)}`);
    return { ms, kb: sent / 1000 };
  } finally {
    server.close().closeAllConnections();
  }
}

const measuring =
  (script: string, what: "ms" | "kb"): Sample =>
  async (page) =>
    (await visit(page, script))[what];

// As sizes, so that each has a new page and no other time is added. The first also fills the host's gzip cache.
export const slowLinkBenchmarks: Benchmark[] = [
  {
    name: "Size, KB: a Python hello world in all",
    peerName: "Pyodide",
    isSize: true,
    rounds: 1,
    ours: measuring(OURS, "kb"),
    peer: measuring(PYODIDE, "kb"),
  },
  {
    name: "Python: first output at 20 Mbit/s",
    peerName: "loadPyodide",
    isSize: true,
    rounds: 5,
    ours: measuring(OURS, "ms"),
    peer: measuring(PYODIDE, "ms"),
  },
];
