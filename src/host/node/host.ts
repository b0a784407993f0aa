import { availableParallelism, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import type { TransferListItem } from "node:worker_threads";
import { gunzip } from "node:zlib";
import type { Greeting } from "../../protocol/messages.ts";
import type { Host, Thread, ThreadOptions } from "../host.ts";
import { read, resolveFolder } from "./locations.ts";
import { startThread } from "./worker-thread.ts";

/** Outlasts each engine's own limit in every kind of recursion, so the guest gets an error that it can catch. */
const STACK_MB = 96;

async function spawn({ script, hasJspi, calls, events, onDeath }: ThreadOptions): Promise<Thread> {
  const callCount = new Int32Array(new SharedArrayBuffer(4));
  const worker = startThread(new TextDecoder().decode(await script), {
    workerData: { calls, events, hasJspi, callCount } satisfies Greeting,
    transferList: [calls, events] as unknown as TransferListItem[],
    resourceLimits: { stackSizeMb: STACK_MB },
  });
  worker.on("error", (error) => onDeath(`The worker failed: ${error}`));
  worker.on("exit", (code) => onDeath(`The worker exited with code ${code}`));
  return {
    wake(): void {
      Atomics.add(callCount, 0, 1);
      Atomics.notify(callCount, 0);
    },
    keepAlive: (isNeeded: boolean): void => (isNeeded ? worker.ref() : worker.unref()),
    isGone: (): boolean => false,
    terminate: (): void => void worker.terminate(),
  };
}

function dataFolder(): string {
  return process.env.XDG_DATA_HOME || process.env.LOCALAPPDATA || join(process.env.HOME || tmpdir(), ".local", "share");
}

export const host: Host = {
  hasFrames: false,
  hasDeepStack: true,
  // package.json's `engines` says which versions do.
  demandSupport(): void {},
  cores: availableParallelism,
  resolveFolder,
  read,
  // Loading the web streams and `Response` takes Node longer than starting a worker does.
  gunzip: async (bytes) => new Uint8Array(await promisify(gunzip)(bytes, { chunkSize: 2 ** 20 })),
  canPersist: (): boolean => true,
  storePlace: (name: string | undefined): string => resolve(name ?? join(dataFolder(), "sandglass")),
  openStore: async (place: string) => (await import("../../store/backends/folder.ts")).folderBackend(place),
  openFolder: async (place: unknown, makes: boolean) => (await import("./folder.ts")).openFolder(place, makes),
  spawn,
  spawnBlocking: spawn,
};
