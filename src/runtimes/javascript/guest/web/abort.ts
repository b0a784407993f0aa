import { validateInteger } from "../core/validate.ts";
import { targetStates } from "../events/introspection.ts";
import { illegalConstructor, validateArray, validateSignal } from "../util/validate.ts";
import { DOMException } from "./dom-exception.ts";
import { dispatchOf, Event } from "./event.ts";
import { defineHandler, EventTarget } from "./event-target.ts";
import { defineInterface } from "./interface.ts";

const PERMIT = Symbol();
let abortSignal: (signal: AbortSignal, reason: unknown) => void;

export class AbortSignal extends EventTarget {
  #aborted = false;
  #reason: unknown;
  /** Signals made by `any`, which abort after this one's listeners have run. */
  #followers: AbortSignal[] = [];

  static {
    abortSignal = (signal: AbortSignal, reason: unknown): void => signal.#abort(reason);
  }

  constructor(permit?: symbol) {
    if (permit !== PERMIT) throw illegalConstructor();
    super();
    Object.assign(targetStates.get(this) as object, { maxListeners: 0 });
  }

  static abort(reason?: unknown): AbortSignal {
    const signal = new AbortSignal(PERMIT);
    signal.#abort(reason);
    return signal;
  }

  static timeout(delay: unknown): AbortSignal {
    validateInteger(delay, "delay", 0, 2 ** 32 - 1);
    const signal = new AbortSignal(PERMIT);
    const expire = (): void =>
      signal.#abort(new DOMException("The operation was aborted due to timeout", "TimeoutError"));
    setTimeout(expire, delay).unref();
    return signal;
  }

  static any(sources: AbortSignal[]): AbortSignal {
    validateArray(sources, "signals");
    for (const [index, source] of sources.entries()) validateSignal((source as unknown) ?? null, `signals[${index}]`);
    const aborted = sources.find((source: AbortSignal): boolean => source.aborted);
    if (aborted) return AbortSignal.abort(aborted.reason);
    const signal = new AbortSignal(PERMIT);
    for (const source of sources) source.#followers.push(signal);
    return signal;
  }

  get aborted(): boolean {
    return this.#aborted;
  }

  get reason(): unknown {
    return this.#reason;
  }

  throwIfAborted(): void {
    if (this.#aborted) throw this.#reason;
  }

  #abort(reason: unknown): void {
    if (this.#aborted) return;
    this.#aborted = true;
    this.#reason = reason === undefined ? new DOMException("This operation was aborted", "AbortError") : reason;
    const event = new Event("abort");
    dispatchOf(event).isTrusted = true;
    this.dispatchEvent(event);
    for (const follower of this.#followers.splice(0)) follower.#abort(this.#reason);
  }
}

export class AbortController {
  readonly #signal = new AbortSignal(PERMIT);

  get signal(): AbortSignal {
    return this.#signal;
  }

  abort(reason?: unknown): void {
    abortSignal(this.#signal, reason);
  }
}

defineHandler(AbortSignal.prototype, "abort");
defineInterface(AbortSignal, ["aborted"]);
defineInterface(AbortController, ["signal"]);
