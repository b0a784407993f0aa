import { FlagReader } from "./flag-reader.ts";
import type { Mailbox, Numbered, Receipt, Supply } from "./flags.ts";

// The kernel's end of a mailbox. See flags.ts for the scheme.

/** Testing the doorbell takes up to a millisecond, so a guest that computes is held up for it only this often. */
const BUSY_POLL_MS = 30;
const IDLE_POLL_MS = 8;
/** About as many as can be loaded in `IDLE_POLL_MS`. */
const WARMED_PER_POLL = 6;

/** A page with no special headers may make a shared memory, though it can share it with nobody. */
function sleeper(): (ms: number) => void {
  const cell = new Int32Array(new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true }).buffer);
  return (ms): void => void Atomics.wait(cell, 0, 0, ms);
}

/** Gives the kernel each of the page's calls once and in order, whichever way it comes. */
export default class Receiver {
  readonly #sender: MessagePort;
  readonly #deliver: (call: never) => void;
  readonly #sleep = sleeper();
  /** Set by the first message, which comes before any call that could start a guest. */
  #flags!: FlagReader;
  #last = 0;
  #isBlocked = false;
  #testedAt = 0;

  constructor(sender: MessagePort, deliver: (call: never) => void) {
    this.#sender = sender;
    this.#deliver = deliver;
    sender.onmessage = ({ data }: MessageEvent<Supply | Numbered>): void => {
      if ("flags" in data) {
        this.#flags = new FlagReader(data);
        this.#sendReceipt(this.#flags.issue(0));
      } else {
        this.#take([data]);
        this.#sendReceipt();
      }
    };
  }

  /** For a blocked thread. Delivers the calls that have come, first sleeping up to `waitMs` if there are none. */
  receive(waitMs: number): void {
    if (!this.#isBlocked) {
      this.#isBlocked = true;
      this.#testedAt = performance.now();
      this.#sendReceipt();
      // It fires once the thread is back in its event loop.
      setTimeout(() => {
        this.#isBlocked = false;
        this.#sendReceipt();
      });
    }
    if (waitMs > 0) this.#idle(waitMs);
    if (performance.now() - this.#testedAt < (waitMs > 0 ? IDLE_POLL_MS : BUSY_POLL_MS)) return;
    const calls = this.#flags.collect();
    if (calls) {
      this.#take(calls);
      this.#sendReceipt(this.#flags.issue(this.#last));
    }
    this.#testedAt = performance.now();
  }

  #idle(waitMs: number): void {
    const wakeAt = performance.now() + Math.min(waitMs, IDLE_POLL_MS);
    // A guest's short sleep must not end late for it.
    if (waitMs > 2 * IDLE_POLL_MS) this.#flags.warm(WARMED_PER_POLL);
    this.#sleep(wakeAt - performance.now());
  }

  #take(calls: readonly Numbered[]): void {
    for (const [number, call] of calls) {
      if (number <= this.#last) continue;
      this.#last = number;
      this.#deliver(call as never);
    }
  }

  #sendReceipt(mailbox?: Mailbox): void {
    this.#sender.postMessage({ last: this.#last, isBlocked: this.#isBlocked, mailbox } satisfies Receipt);
  }
}
