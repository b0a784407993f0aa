import { type Bundle, isDisplay } from "../../protocol/exchange.ts";
import type { Display } from "../api/exchange-types.ts";
import { notify } from "../api/notify.ts";
import type { ExchangeContext } from "./exchange.ts";
import { maskedBundle } from "./masking.ts";

const sizeOf = ({ data }: Display): number =>
  Object.entries(data).reduce((sum, [type, content]) => sum + type.length + content.length, 0);

/** A run's displays, with only the last of each id. That one has the place of the first. */
export class DisplayList {
  readonly #context: ExchangeContext;
  /** By id, or by a number for one that has none. */
  readonly #kept = new Map<string | number, { display: Display; size: number }>();
  #count = 0;
  #size = 0;

  constructor(context: ExchangeContext) {
    this.#context = context;
  }

  get all(): Display[] {
    return Array.from(this.#kept.values(), ({ display }) => display);
  }

  add(data: Bundle, id: string | undefined): void {
    if (!isDisplay(data, id)) throw new Error("A worker sent a bad display.");
    const { masker, onDisplay, outputLength, maxDisplayBytes } = this.#context;
    const key = id ?? this.#count++;
    const before = this.#kept.get(key);
    const outputOffset = before?.display.outputOffset ?? outputLength();
    // As the guest wrote it, since a mask may be longer than its secret.
    const size = sizeOf({ data, outputOffset });
    const display: Display = {
      data: masker ? maskedBundle(data, masker) : data,
      ...(id !== undefined && { id: masker?.text(id) ?? id }),
      outputOffset,
    };
    this.#kept.set(key, { display, size });
    this.#size += size - (before?.size ?? 0);
    // The kernel stops a run before it gets here. A background process has no such limit, and keeps its newest.
    for (const [oldest, kept] of this.#kept) {
      if (this.#size <= maxDisplayBytes) break;
      this.#kept.delete(oldest);
      this.#size -= kept.size;
    }
    // Later, so that the listener cannot run in the middle of the worker's event, and with a copy of its own.
    if (onDisplay) queueMicrotask(() => notify("An onDisplay", onDisplay, { ...display, data: { ...display.data } }));
  }
}
