import { SandboxError } from "../../errors.ts";
import { copyBytes, invalid } from "../options/arguments.ts";

export type InputSource = AsyncIterable<unknown> | ReadableStream<unknown>;

export function isInputSource(value: unknown): value is InputSource {
  const source = value as Partial<AsyncIterable<unknown> & ReadableStream> | null | undefined;
  return typeof (source?.[Symbol.asyncIterator] ?? source?.getReader) === "function";
}

/** A stream is read through its reader, since it is not iterable before Safari 27. */
export function iteratorOf(source: InputSource): AsyncIterator<unknown> {
  if (!("getReader" in source)) return source[Symbol.asyncIterator]();
  const reader = source.getReader();
  return {
    next: () => reader.read() as Promise<IteratorResult<unknown>>,
    return: () => reader.cancel().then(() => ({ done: true, value: undefined })),
  };
}

/** Reads the caller's iterable only when the guest asks, so that a prompt is shown before its answer is wanted. */
export class LiveInput {
  readonly #source: InputSource;
  #iterator: AsyncIterator<unknown> | undefined;
  /** The first half of a surrogate pair, kept until the second comes. */
  #held = "";
  #isOver = false;

  constructor(source: InputSource) {
    this.#source = source;
  }

  /** Null at the end. */
  async next(isSecret: boolean): Promise<Uint8Array | null> {
    let step: IteratorResult<unknown>;
    try {
      this.#iterator ??= iteratorOf(this.#source);
      step = await this.#iterator.next({ isSecret });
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
