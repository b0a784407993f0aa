import type { LoadableName, Post, WireError } from "../../protocol/messages.ts";
import { fromWire } from "../../protocol/wire-error.ts";
import type { Task } from "../scheduling/task.ts";
import type { WorkerHost } from "../worker-host.ts";

/** One request to the page. */
interface Delivery {
  content?: Uint8Array<ArrayBuffer> | WireError;
}

/** Where a script asset leaves its exports. */
interface AssetScope {
  sandglassAsset?: unknown;
}

/** The package's large parts. A worker has no network, so the page fetches them. */
export class Assets {
  readonly #host: WorkerHost;
  readonly #post: Post;
  readonly #deliveries = new Map<LoadableName, Delivery>();
  readonly #scripts = new Map<LoadableName, unknown>();

  constructor(host: WorkerHost, post: Post) {
    this.#host = host;
    this.#post = post;
  }

  /** Asks the page, unless that is done already. A failure is not kept, so that a later run can try again. */
  request(name: LoadableName): Delivery {
    let delivery = this.#deliveries.get(name);
    if (!delivery) {
      delivery = {};
      this.#deliveries.set(name, delivery);
      this.#post({ type: "wants-asset", asset: name });
    }
    return delivery;
  }

  provide(name: LoadableName, content: Uint8Array | WireError): void {
    const delivery = this.#deliveries.get(name);
    if (!delivery) return;
    if (!(content instanceof Uint8Array)) this.#deliveries.delete(name);
    delivery.content = content as Delivery["content"];
  }

  *load(name: LoadableName): Task<Uint8Array<ArrayBuffer>> {
    const delivery = this.request(name);
    while (!delivery.content) yield { ready: (): boolean => delivery.content !== undefined, on: "asset" };
    if (delivery.content instanceof Uint8Array) return delivery.content;
    throw fromWire(delivery.content);
  }

  /** Lets go of a large asset that has served its purpose. */
  forget(name: LoadableName): void {
    this.#deliveries.delete(name);
  }

  /** The exports of a script asset, if it has been run. */
  exportsOf<Exports>(name: LoadableName): Exports | undefined {
    return this.#scripts.get(name) as Exports | undefined;
  }

  /** Loads a script asset and runs it, once. */
  *script<Exports>(name: LoadableName): Task<Exports> {
    const source = yield* this.load(name);
    if (!this.#scripts.has(name)) this.#scripts.set(name, this.evaluate(source));
    return this.#scripts.get(name) as Exports;
  }

  /** Runs the source of a script asset, and gives its exports. */
  evaluate<Exports>(source: Uint8Array<ArrayBuffer>): Exports {
    this.#host.evaluateScript(source);
    return (globalThis as AssetScope).sandglassAsset as Exports;
  }
}
