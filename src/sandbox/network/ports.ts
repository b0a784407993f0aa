import { notify } from "../api/notify.ts";
import { invalid } from "../options/arguments.ts";
import type { PortListener } from "./run-network.ts";

/** The ports that a sandbox's guests listen on. */
export class OpenPorts {
  readonly #open = new Set<number>();
  readonly #listeners = new Set<PortListener>();

  readonly note: PortListener = (event) => {
    if (event.open) this.#open.add(event.port);
    else this.#open.delete(event.port);
    // Later, so that a listener cannot run in the middle of the worker's event.
    for (const listener of this.#listeners) {
      queueMicrotask(() => this.#listeners.has(listener) && notify("An onPort", listener, { ...event }));
    }
  };

  has(port: number): boolean {
    return this.#open.has(port);
  }

  listen(listener: PortListener): () => void {
    if (typeof listener !== "function") throw invalid("listener", "a function", listener);
    const own: PortListener = (event) => listener(event);
    this.#listeners.add(own);
    return (): void => void this.#listeners.delete(own);
  }
}
