import { SandboxError } from "../../errors.ts";
import { fetchBytes } from "../fetch-bytes.ts";
import type { Host, Thread, ThreadOptions } from "../host.ts";
import { demandSupportedBrowser } from "./floor.ts";
import { openFrame } from "./frame.ts";
import { resolveFolder } from "./locations.ts";
import { startWorker } from "./start-worker.ts";

function workerBlocked(isFramed: boolean): SandboxError {
  const policy =
    "Allow `worker-src blob:` and `script-src blob: 'wasm-unsafe-eval'` in the page's Content-Security-Policy.";
  return new SandboxError("unavailable", "Could not start a worker: the browser or the page's policy blocks it.", {
    hint: isFramed ? `${policy} If it is the frame that fails, call configure({ isolation: "worker" }).` : policy,
  });
}

async function spawn(options: ThreadOptions): Promise<Thread> {
  const { isolation, hasJspi, calls, events, onDeath } = options;
  const opening = isolation === "worker" ? undefined : openFrame();
  const [frame, source, receiver] = await Promise.all([opening, options.script, options.receiver]);
  const { port1: control, port2 } = new MessageChannel();
  control.onmessage = ({ data: fault }: MessageEvent<string | null>): void =>
    onDeath(fault ? `The worker failed: ${fault}` : workerBlocked(!!frame));
  const order = { script: source, greeting: { calls, events, hasJspi, receiver }, control: port2 };
  if (frame) frame.port.postMessage(order, [calls, events, port2]);
  else startWorker(order);
  return {
    wake(): void {},
    keepAlive(): void {},
    isGone: (): boolean => frame?.isGone() ?? false,
    terminate: (): void => control.postMessage("terminate"),
  };
}

/** The page's calls go through a second worker, which passes them on by message or else by mailbox. */
const spawnBlocking: Host["spawnBlocking"] = async (options, load) => {
  const { port1, port2 } = new MessageChannel();
  const starting = [
    spawn({ ...options, script: load("mailbox-sender"), events: port1 }),
    spawn({ ...options, receiver: load("mailbox-receiver"), calls: port2 }),
  ] as const;
  const terminate = (): void => {
    for (const thread of starting)
      thread.then(
        (started) => started.terminate(),
        () => {},
      );
  };
  const [, kernel] = await Promise.all(starting).catch((error: unknown) => {
    terminate();
    throw error;
  });
  return { ...kernel, terminate };
};

export const host: Host = {
  hasFrames: true,
  hasDeepStack: false,
  demandSupport: demandSupportedBrowser,
  cores: (): number => navigator.hardwareConcurrency || 2,
  resolveFolder,
  read: fetchBytes,
  async gunzip(bytes) {
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Uint8Array(await new Response(stream).arrayBuffer());
  },
  // A frame with no origin has both, and may use neither.
  canPersist: (): boolean => "indexedDB" in globalThis && "locks" in navigator && globalThis.origin !== "null",
  storePlace: (name: string | undefined): string => (name === undefined ? "sandglass" : `sandglass:${name}`),
  openStore: async (place: string) => (await import("../../store/backends/indexed-db.ts")).indexedDbBackend(place),
  openFolder: async (place: unknown) => (await import("./folder.ts")).openFolder(place),
  spawn,
  spawnBlocking,
};
