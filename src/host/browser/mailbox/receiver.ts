import { LETTER_GLOBAL, type Letter, type Mailbox, type Numbered, type Receipt, urlFrom } from "./flags.ts";
import { fromText } from "./letter-text.ts";

// The kernel's end of a mailbox. See flags.ts for the scheme.

declare function importScripts(url: string): void;

/** Testing the doorbell takes up to a millisecond, so a guest that computes is held up for it only this often. */
const BUSY_POLL_MS = 30;
const IDLE_POLL_MS = 8;

function isLowered(flag: string): boolean {
  try {
    importScripts(flag);
    return false;
  } catch (error) {
    // Anything else, such as a full stack, says nothing of the flag.
    if (error instanceof DOMException || error instanceof TypeError) return true;
    throw error;
  }
}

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
  #mailbox: Mailbox | undefined;
  #last = 0;
  #letters = 0;
  #isBlocked = false;
  #testedAt = 0;

  constructor(sender: MessagePort, deliver: (call: never) => void) {
    this.#sender = sender;
    this.#deliver = deliver;
    sender.onmessage = ({ data }: MessageEvent<Mailbox | Numbered>): void => {
      if ("doorbell" in data) this.#mailbox = data;
      else this.#take([data]);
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
    if (waitMs > 0) this.#sleep(Math.min(waitMs, IDLE_POLL_MS));
    if (performance.now() - this.#testedAt < (waitMs > 0 ? IDLE_POLL_MS : BUSY_POLL_MS)) return;
    const { doorbell, bits } = this.#mailbox as Mailbox;
    if (isLowered(doorbell)) this.#read(urlFrom(bits.map(isLowered), doorbell));
    this.#testedAt = performance.now();
  }

  #read(url: string): void {
    importScripts(url);
    const { calls, next } = fromText(Reflect.get(self, LETTER_GLOBAL)) as Letter;
    Reflect.deleteProperty(self, LETTER_GLOBAL);
    this.#mailbox = next;
    this.#letters++;
    this.#take(calls);
  }

  #take(calls: readonly Numbered[]): void {
    for (const [number, call] of calls) {
      if (number <= this.#last) continue;
      this.#last = number;
      this.#deliver(call as never);
    }
    this.#sendReceipt();
  }

  #sendReceipt(): void {
    this.#sender.postMessage({
      last: this.#last,
      isBlocked: this.#isBlocked,
      letters: this.#letters,
    } satisfies Receipt);
  }
}
