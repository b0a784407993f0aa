import { type Remote, transfer, wrap } from "comlink";
import { host } from "#host";
import { SandboxError } from "../../errors.ts";
import type { Thread } from "../../host/host.ts";
import type { SideWorkerCalls } from "../../host/serve-side-worker.ts";
import type { LoadableName, OffloadAnswer } from "../../protocol/messages.ts";
import { hasJspi, settings } from "../options/settings.ts";
import { loadAsset, type PackageAsset } from "../pool/asset-loader.ts";
import { knownRuntimes } from "../run/runtimes.ts";

/** After an optional runtime's id, it names the script that the runtime has for side workers. */
export const OF_RUNTIME = "#side";

function loadScript(script: LoadableName): Promise<Uint8Array<ArrayBuffer>> {
  const runtime = knownRuntimes.get(script.slice(0, -OF_RUNTIME.length));
  return runtime ? runtime.load(OF_RUNTIME.slice(1)) : loadAsset(script as PackageAsset);
}

/** One side worker. It lives where the kernel's workers do, so in a browser it is inside the frame. */
export class SideWorker {
  readonly #isolation = settings.isolation;
  readonly #port: MessagePort;
  readonly #remote: Remote<SideWorkerCalls>;
  readonly #scripts = new Set<LoadableName>();
  readonly #started: Promise<void>;
  #thread: Thread | undefined;
  #death: SandboxError | undefined;
  /** Fails the call that is under way, which comlink would otherwise wait on for ever. */
  #onDeath: ((error: SandboxError) => void) | undefined;

  constructor() {
    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    this.#remote = wrap(port1);
    // On Node, only a busy thread may keep the process alive.
    (port1 as { unref?: () => void }).unref?.();
    const onDeath = (cause: string | SandboxError): void => this.end(cause);
    const events = new MessageChannel().port2;
    const options = { isolation: this.#isolation, hasJspi: hasJspi(), calls: port2, events, onDeath };
    this.#started = host.spawn({ ...options, script: loadAsset("side-worker") }).then((thread) => {
      this.#thread = thread;
      if (this.#death) thread.terminate();
    }, onDeath);
  }

  get isUsable(): boolean {
    return !this.#death && !this.#thread?.isGone() && this.#isolation === settings.isolation;
  }

  async load(script: LoadableName): Promise<void> {
    if (this.#scripts.has(script)) return;
    try {
      const [source] = await Promise.all([loadScript(script), this.#started]);
      await this.#await(() => this.#remote.load(script, transfer(source, [source.buffer])));
      this.#scripts.add(script);
    } catch (error) {
      this.end(error instanceof SandboxError ? error : String(error));
      throw error;
    }
  }

  call(script: LoadableName, args: readonly unknown[]): Promise<OffloadAnswer> {
    return this.#await<OffloadAnswer>(() => this.#remote.call(script, args));
  }

  end(cause: string | SandboxError): void {
    this.#death ??=
      typeof cause === "string"
        ? new SandboxError("unavailable", `A compiler's worker ended. ${cause}.`, { hint: "Try again." })
        : cause;
    this.#onDeath?.(this.#death);
    this.#thread?.terminate();
    this.#port.close();
  }

  async #await<Result>(request: () => Promise<Result>): Promise<Result> {
    if (this.#death) throw this.#death;
    this.#thread?.keepAlive(true);
    try {
      return await new Promise((resolve, reject) => {
        this.#onDeath = reject;
        request().then(resolve, reject);
      });
    } finally {
      this.#thread?.keepAlive(false);
    }
  }
}
