import { LETTER_GLOBAL, type Mailbox, type Numbered, SCRIPT_TYPE } from "./flags.ts";
import { fromText } from "./letter-text.ts";
import { MAILBOX_BITS, readMail } from "./spelling.ts";

declare function importScripts(url: string): void;

const NOTHING = new Blob([";"], SCRIPT_TYPE);
const newFlag = (): string => URL.createObjectURL(NOTHING);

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

function openLetter(url: string): readonly Numbered[] {
  importScripts(url);
  const text = Reflect.get(self, LETTER_GLOBAL);
  Reflect.deleteProperty(self, LETTER_GLOBAL);
  return fromText(text) as Numbered[];
}

/** Makes and reads the receiver's flags. */
export class FlagReader {
  #doorbell = newFlag();
  readonly #bits = Array.from({ length: MAILBOX_BITS }, newFlag);
  /** The flags that have never been loaded. */
  readonly #cold = new Set(this.#bits);
  #after = 0;

  /** For the sender, who may use it once. */
  issue(after: number): Mailbox {
    this.#after = after;
    return { doorbell: this.#doorbell, bits: this.#bits, after };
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
    const calls = typeof mail === "string" ? openLetter(mail) : [mail];
    // Only now, so that mail whose reading failed, as on a full stack, can be read again.
    this.#doorbell = newFlag();
    for (const at of lowered) {
      const flag = newFlag();
      this.#bits[at] = flag;
      this.#cold.add(flag);
    }
    return calls;
  }
}
