import { LETTER_GLOBAL, type Letter, type Mailbox, type Numbered, type Supply } from "./flags.ts";
import { fromText } from "./letter-text.ts";
import { MAILBOX_BITS, readMail } from "./spelling.ts";

declare function importScripts(url: string): void;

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

function openLetter(url: string): Letter {
  importScripts(url);
  const text = Reflect.get(self, LETTER_GLOBAL);
  Reflect.deleteProperty(self, LETTER_GLOBAL);
  return fromText(text) as Letter;
}

/** Reads the flags, and replaces those that were lowered. */
export class FlagReader {
  readonly #spares: string[];
  #doorbell: string;
  readonly #bits: string[];
  /** The flags that have never been loaded. */
  readonly #cold: Set<string>;
  #after = 0;

  constructor({ flags }: Supply) {
    this.#spares = [...flags];
    this.#doorbell = this.#takeSpare();
    this.#bits = this.#spares.splice(0, MAILBOX_BITS);
    this.#cold = new Set(this.#bits);
  }

  /** For the sender, who may use it once. */
  issue(after: number): Mailbox {
    this.#after = after;
    return { doorbell: this.#doorbell, bits: this.#bits, after, spareCount: this.#spares.length };
  }

  /** WebKit caches a flag once it is loaded, and then tests it three times as fast. This spends idle time on that. */
  warm(count: number): void {
    for (const flag of this.#bits.filter((bit) => this.#cold.has(bit)).slice(0, count)) {
      isLowered(flag);
      this.#cold.delete(flag);
    }
  }

  /** The calls in the mailbox, if the doorbell has rung. */
  collect(): readonly Numbered[] | undefined {
    if (!isLowered(this.#doorbell)) return undefined;
    const lowered: number[] = [];
    let next = 0;
    const nextBit = (): boolean => {
      const at = next++;
      const flag = this.#bits[at] as string;
      const isSet = isLowered(flag);
      this.#cold.delete(flag);
      if (isSet) lowered.push(at);
      return isSet;
    };
    const mail = readMail(nextBit, this.#after, this.#doorbell);
    const { calls, flags } = typeof mail === "string" ? openLetter(mail) : { calls: [mail], flags: [] };
    // Only now, so that mail whose reading failed, as on a full stack, can be read again.
    this.#spares.push(...flags);
    this.#doorbell = this.#takeSpare();
    for (const at of lowered) {
      const flag = this.#takeSpare();
      this.#bits[at] = flag;
      this.#cold.add(flag);
    }
    return calls;
  }

  /** The sender sees to it that there is one. */
  #takeSpare(): string {
    return this.#spares.pop() as string;
  }
}
