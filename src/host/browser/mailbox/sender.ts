import type { Greeting } from "../../../protocol/messages.ts";
import {
  LETTER_GLOBAL,
  type Letter,
  type Mailbox,
  type Numbered,
  type Receipt,
  SCRIPT_TYPE,
  type Supply,
} from "./flags.ts";
import { toText } from "./letter-text.ts";
import { MAILBOX_BITS, spellLetter, spellPostcard } from "./spelling.ts";

// A small worker between the page and one kernel, which is never blocked. See flags.ts for the scheme.

/** The most that one piece of mail lowers: every bit, and the doorbell. */
const MAILBOX_FLAGS = MAILBOX_BITS + 1;
/** Enough for the letter that brings them, and then for several postcards. */
const FULL_STOCK = 2 * MAILBOX_FLAGS;
const NOTHING = new Blob([";"], SCRIPT_TYPE);

const newFlags = (count: number): string[] => Array.from({ length: count }, () => URL.createObjectURL(NOTHING));

class Sender {
  readonly #kernel: MessagePort;
  /** The calls that the kernel has not said that it has. */
  #unconfirmed: Numbered[] = [];
  #lastNumber = 0;
  #lastPosted = 0;
  #isBlocked = false;
  /** Undefined while it holds mail. */
  #mailbox: Mailbox | undefined;
  #unreadLetter: string | undefined;

  constructor(page: MessagePort, kernel: MessagePort) {
    this.#kernel = kernel;
    // No spares yet: most workers never get mail, and their first run waits for these.
    kernel.postMessage({ flags: newFlags(MAILBOX_FLAGS) } satisfies Supply);
    kernel.onmessage = ({ data }: MessageEvent<Receipt>): void => this.#takeReceipt(data);
    page.onmessage = ({ data }: MessageEvent): void => {
      this.#unconfirmed.push([++this.#lastNumber, data]);
      // A turn later, so that calls made together share one letter.
      if (this.#isBlocked) setTimeout(() => this.#send());
      else this.#send();
    };
  }

  #takeReceipt({ last, isBlocked, mailbox }: Receipt): void {
    this.#unconfirmed = this.#unconfirmed.filter(([number]) => number > last);
    this.#isBlocked = isBlocked;
    if (mailbox) {
      this.#mailbox = mailbox;
      if (this.#unreadLetter) URL.revokeObjectURL(this.#unreadLetter);
      this.#unreadLetter = undefined;
    }
    this.#send();
  }

  #send(): void {
    if (!this.#isBlocked) {
      for (const call of this.#unconfirmed) if (call[0] > this.#lastPosted) this.#kernel.postMessage(call);
      this.#lastPosted = this.#lastNumber;
    } else if (this.#unconfirmed.length > 0 && this.#mailbox) this.#mail(this.#mailbox);
  }

  #mail({ doorbell, bits, after, spareCount }: Mailbox): void {
    const [first, second] = this.#unconfirmed;
    const postcard = first && !second ? spellPostcard(first, after) : undefined;
    // A postcard brings no new flags, so the stock must cover those that it lowers and the doorbell.
    const mail = postcard && postcard.filter(Boolean).length < spareCount ? postcard : this.#writeLetter(spareCount);
    for (const [at, isSet] of mail.entries()) {
      if (isSet) URL.revokeObjectURL(bits[at] as string);
    }
    URL.revokeObjectURL(doorbell);
    this.#mailbox = undefined;
  }

  #writeLetter(spareCount: number): boolean[] {
    const letter: Letter = { calls: this.#unconfirmed, flags: newFlags(FULL_STOCK - spareCount) };
    // As a string literal, so that nothing in a call is ever read as code.
    const literal = JSON.stringify(toText(letter));
    this.#unreadLetter = URL.createObjectURL(new Blob([`self.${LETTER_GLOBAL}=`, literal], SCRIPT_TYPE));
    return spellLetter(this.#unreadLetter);
  }
}

self.onmessage = ({ data: { calls, events } }: MessageEvent<Greeting>): void => {
  self.onmessage = null;
  new Sender(calls, events);
};
