import { host } from "#host";
import type { Thread, ThreadOptions } from "../../host/host.ts";
import { inSlices, nextTask, SLICE_MS, type Steps } from "../../pacing.ts";
import type { KernelCalls, KernelEvent } from "../../protocol/messages.ts";
import { hasJspi, settings } from "../options/settings.ts";
import { loadAsset } from "./asset-loader.ts";

export interface LinkListener {
  /** If it gives a promise, the next event waits for that. */
  onEvent(event: KernelEvent): Promise<void> | void;
  readonly onDeath: ThreadOptions["onDeath"];
}

/** A call's name and arguments, and the buffers that move with it. */
export interface Outgoing {
  readonly call: readonly unknown[];
  readonly buffers: Transferable[];
}

/** Work that makes calls. It yields each as it is ready, and nothing where it can only be paused. */
export type CallSteps = Generator<Outgoing | undefined, void, void>;

/** A thread and its two ports. Calls can be made at once: they wait in the port until the thread is up. */
export class KernelLink {
  readonly #calls: MessagePort;
  readonly #ports: readonly MessagePort[];
  readonly #listener: LinkListener;
  /** Events that wait while the page rests. A browser unpacks each only when its `data` is read, so that is paced too. */
  readonly #inbox: MessageEvent<KernelEvent>[] = [];
  readonly #outbox: (Outgoing | CallSteps)[] = [];
  /** The time spent on events since the last rest. */
  #workedMs = 0;
  #thread: Thread | undefined;
  #isNeeded = false;
  #isClosed = false;

  constructor(listener: LinkListener) {
    const calls = new MessageChannel();
    const events = new MessageChannel();
    this.#listener = listener;
    this.#calls = calls.port1;
    this.#ports = [calls.port1, events.port1];
    events.port1.onmessage = (message: MessageEvent<KernelEvent>): void => {
      if (this.#inbox.push(message) === 1) void this.#deliver();
    };
    // On Node, only a busy thread may keep the process alive.
    for (const port of this.#ports) (port as { unref?: () => void }).unref?.();
    const { onDeath } = listener;
    const script = loadAsset("kernel");
    const ports = { calls: calls.port2, events: events.port2 };
    const options = { script, isolation: settings.isolation, hasJspi: hasJspi(), ...ports, onDeath };
    const starting = options.hasJspi ? host.spawn(options) : host.spawnBlocking(options, loadAsset);
    starting.then((thread) => {
      this.#thread = thread;
      thread.keepAlive(this.#isNeeded);
      if (this.#isClosed) thread.terminate();
    }, onDeath);
  }

  get isUp(): boolean {
    return this.#thread !== undefined;
  }

  get isGone(): boolean {
    return this.#thread?.isGone() ?? false;
  }

  /** No call has a reply: answers come as events. */
  call<Name extends keyof KernelCalls>(name: Name, ...args: Parameters<KernelCalls[Name]>): void {
    this.handOver([], name, ...args);
  }

  /** A call whose buffers are moved to the worker. */
  handOver<Name extends keyof KernelCalls>(
    buffers: Transferable[],
    name: Name,
    ...args: Parameters<KernelCalls[Name]>
  ): void {
    const outgoing = { call: [name, ...args], buffers };
    // A ping asks whether the worker lives, which has no place among the rest.
    if (this.#outbox.length === 0 || name === "ping") this.#post(outgoing);
    else this.#outbox.push(outgoing);
  }

  /** For calls that may take long to make. Later ones wait behind them. What is soon made is sent before this returns. */
  callInSteps(steps: CallSteps): void {
    if (this.#outbox.push(steps) === 1) inSlices(this.#drain()).catch((error) => this.#failSending(error));
  }

  *#drain(): Steps<void> {
    for (let next = this.#outbox[0]; next && !this.#isClosed; next = this.#outbox[0]) {
      for (const outgoing of "call" in next ? [next] : next) {
        if (outgoing) this.#post(outgoing);
        yield;
      }
      this.#outbox.shift();
    }
  }

  #post({ call, buffers }: Outgoing): void {
    if (this.#isClosed) return;
    try {
      this.#calls.postMessage(call, buffers);
    } catch (error) {
      queueMicrotask(() => this.#failSending(error));
    }
    this.#thread?.wake();
  }

  #failSending(error: unknown): void {
    this.#listener.onDeath(`A call could not be sent to the worker: ${error}`);
  }

  keepAlive(isNeeded: boolean): void {
    this.#isNeeded = isNeeded;
    this.#thread?.keepAlive(isNeeded);
  }

  close(): void {
    this.#isClosed = true;
    this.#thread?.terminate();
    for (const port of this.#ports) port.close();
  }

  /** Node reads a port for as long as messages come, so without these rests a flood would starve its timers. */
  async #deliver(): Promise<void> {
    for (let message = this.#inbox[0]; message && !this.#isClosed; message = this.#inbox[0]) {
      const since = performance.now();
      try {
        const handling = this.#listener.onEvent(message.data);
        if (handling) await handling;
      } catch (error) {
        this.#listener.onDeath(`The page refused what the worker sent: ${error}`);
      }
      this.#workedMs += performance.now() - since;
      if (this.#workedMs > SLICE_MS) {
        await nextTask();
        this.#workedMs = 0;
      }
      this.#inbox.shift();
    }
  }
}
