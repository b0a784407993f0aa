import { SandboxError } from "../../errors.ts";
import type { AssetName } from "../../protocol/messages.ts";
import type { Scheduler } from "../scheduling/scheduler.ts";
import type { Task } from "../scheduling/task.ts";
import type { WorkerHost } from "../worker-host.ts";
import type { Assets } from "./assets.ts";

const RETRY_MS = 25;
const MAX_RETRIES = 200;

function isShortOfMemory(error: unknown): boolean {
  return /out of memory|could not allocate/i.test(error instanceof Error ? error.message : String(error));
}

/** How a runtime gets its assets and makes modules and instances of them, with or without a process to run. */
export class Loader {
  readonly assets: Assets;
  /** Whether an engine's stack can be suspended, which decides how its imports are wrapped. */
  readonly hasJspi: boolean;
  /** Whether an engine can have all the stack that it wants: new ones from JSPI, or the large one of a Node thread. */
  readonly hasDeepStack: boolean;
  readonly #scheduler: Scheduler;

  constructor(host: WorkerHost, scheduler: Scheduler, assets: Assets) {
    this.assets = assets;
    this.hasJspi = host.hasJspi;
    this.hasDeepStack = host.hasJspi || host.hasDeepStack;
    this.#scheduler = scheduler;
  }

  compile(bytes: Uint8Array<ArrayBuffer>): Task<WebAssembly.Module> {
    return this.#scheduler.blocking.compile(this.#scheduler, bytes);
  }

  /** Compiles one of our own engines, which only the page's policy should be able to prevent. */
  *compileEngine(asset: AssetName | Uint8Array<ArrayBuffer>): Task<WebAssembly.Module> {
    const bytes = typeof asset === "string" ? yield* this.assets.load(asset) : asset;
    try {
      return yield* this.compile(bytes);
    } catch (error) {
      throw new SandboxError("unavailable", `Could not compile the runtime: ${(error as Error).message}`, {
        hint: "Allow 'wasm-unsafe-eval' in the script-src of the page's Content-Security-Policy.",
      });
    }
  }

  /** Makes something that holds a WebAssembly memory: at once if there is room for one, else when there is. */
  *withRoom<Made>(make: () => Made): Task<Made> {
    for (let retries = 0; retries <= MAX_RETRIES; retries++) {
      try {
        return make();
      } catch (error) {
        if (!isShortOfMemory(error)) throw error;
      }
      const retryAt = performance.now() + RETRY_MS;
      setTimeout(() => this.#scheduler.notify(), RETRY_MS * 2);
      yield { ready: (): boolean => performance.now() >= retryAt, on: "asset" };
    }
    throw new SandboxError("unavailable", "The host has no room for another program's memory.", {
      hint: "Run fewer programs at once, or give them a lower memoryBytes.",
    });
  }
}
