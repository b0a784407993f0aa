import type { Greeting } from "../../../protocol/messages.ts";
import { bitsOf, LETTER_GLOBAL, type Letter, type Mailbox, type Numbered, type Receipt, UUID_BITS } from "./flags.ts";
import { toText } from "./letter-text.ts";

// A small worker between the page and one kernel, which is never blocked. See flags.ts for the scheme.

const SCRIPT = { type: "text/javascript" };
const NOTHING = new Blob([";"], SCRIPT);

function newMailbox(): Mailbox {
  const flag = (): string => URL.createObjectURL(NOTHING);
  return { doorbell: flag(), bits: Array.from({ length: UUID_BITS }, flag) };
}

class Sender {
  readonly #kernel: MessagePort;
  /** The calls that the kernel has not said that it has. */
  #unconfirmed: Numbered[] = [];
  #lastNumber = 0;
  #lastPosted = 0;
  #isBlocked = false;
  #mailbox = newMailbox();
  /** The kernel knows of only one mailbox, so a letter waits until the one before it has been read. */
  #lettersSent = 0;
  #lettersRead = 0;
  /** The last letter, and the flags that are left of its mailbox. */
  #spent: readonly string[] = [];

  constructor(page: MessagePort, kernel: MessagePort) {
    this.#kernel = kernel;
    kernel.postMessage(this.#mailbox);
    kernel.onmessage = ({ data }: MessageEvent<Receipt>): void => this.#takeReceipt(data);
    page.onmessage = ({ data }: MessageEvent): void => {
      this.#unconfirmed.push([++this.#lastNumber, data]);
      // A turn later, so that calls made together share one letter.
      if (this.#isBlocked) setTimeout(() => this.#send());
      else this.#send();
    };
  }

  #takeReceipt({ last, isBlocked, letters }: Receipt): void {
    this.#unconfirmed = this.#unconfirmed.filter(([number]) => number > last);
    this.#isBlocked = isBlocked;
    this.#lettersRead = letters;
    if (letters === this.#lettersSent) {
      for (const url of this.#spent) URL.revokeObjectURL(url);
      this.#spent = [];
    }
    this.#send();
  }

  #send(): void {
    if (!this.#isBlocked) {
      for (const call of this.#unconfirmed) if (call[0] > this.#lastPosted) this.#kernel.postMessage(call);
      this.#lastPosted = this.#lastNumber;
    } else if (this.#unconfirmed.length > 0 && this.#lettersRead === this.#lettersSent) this.#sendLetter();
  }

  #sendLetter(): void {
    const { doorbell, bits } = this.#mailbox;
    const letter: Letter = { calls: this.#unconfirmed, next: newMailbox() };
    // As a string literal, so that nothing in a call is ever read as code.
    const url = URL.createObjectURL(new Blob([`self.${LETTER_GLOBAL}=`, JSON.stringify(toText(letter))], SCRIPT));
    for (const [at, isSet] of bitsOf(url).entries()) if (isSet) URL.revokeObjectURL(bits[at] as string);
    URL.revokeObjectURL(doorbell);
    this.#mailbox = letter.next;
    this.#lettersSent++;
    this.#spent = [url, ...bits];
  }
}

self.onmessage = ({ data: { calls, events } }: MessageEvent<Greeting>): void => {
  self.onmessage = null;
  new Sender(calls, events);
};
