import { SandboxError } from "../errors.ts";
import { copyBytes, invalid } from "./arguments.ts";

/** Reads the caller's iterable only when the guest asks, so that a prompt is shown before its answer is wanted. */
export class LiveInput {
  readonly #source: AsyncIterable<unknown>;
  #iterator: AsyncIterator<unknown> | undefined;
  /** The first half of a surrogate pair, kept until the second comes. */
  #held = "";
  #isOver = false;

  constructor(source: AsyncIterable<unknown>) {
    this.#source = source;
  }

  /** Null at the end. */
  async next(): Promise<Uint8Array | null> {
    let step: IteratorResult<unknown>;
    try {
      this.#iterator ??= this.#source[Symbol.asyncIterator]();
      step = await this.#iterator.next();
    } catch (cause) {
      this.#isOver = true;
      const reason = cause instanceof Error ? cause.message : String(cause);
      throw new SandboxError("invalid_argument", `stdin failed: ${reason}`, { hint: "See this error's cause.", cause });
    }
    this.#isOver ||= step.done === true;
    if (step.done) return null;
    const bytes = copyBytes(typeof step.value === "string" ? this.#wholeCharacters(step.value) : step.value);
    if (!bytes) throw invalid("Each piece of stdin", "a string or a Uint8Array", step.value);
    return bytes;
  }

  #wholeCharacters(piece: string): string {
    const text = this.#held + piece;
    this.#held = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : "";
    return text.slice(0, text.length - this.#held.length);
  }

  /** Not awaited: a generator that is waiting for a key would answer only after that key. */
  close(): void {
    if (this.#isOver) return;
    this.#isOver = true;
    Promise.resolve()
      .then(() => this.#iterator?.return?.())
      .catch(() => {});
  }
}
