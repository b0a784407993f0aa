import { SandboxError } from "../../errors.ts";
import { joinBytes } from "../../fs/content.ts";
import type { OutputBatch } from "../../protocol/messages.ts";
import type { OutputSink } from "../run/output-log.ts";
import { SecretFinder } from "./finder.ts";

/** A terminal shows what it has held back after this long, or a typed letter that starts a secret would never appear. */
const TERMINAL_HOLD_MS = 40;
const NO_BYTES = new Uint8Array(0);

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const MASK = encoder.encode("***");

/** Masks one stream. It holds back an ending that may be the start of a secret. */
class StreamMask {
  readonly #finder: SecretFinder;
  #held: Uint8Array = NO_BYTES;
  /** How much of what is held is inside a secret whose mask has been written. */
  #covered = 0;

  constructor(finder: SecretFinder) {
    this.#finder = finder;
  }

  take(more: Uint8Array, isLast: boolean): Uint8Array {
    const bytes = this.#held.length > 0 ? joinBytes([this.#held, more]) : more;
    const { matches, openAt } = this.#finder.find(bytes, isLast);
    const pieces: Uint8Array[] = [];
    let done = this.#covered;
    for (const [start, end] of matches) {
      // Secrets that overlap share one mask.
      if (start >= done) pieces.push(bytes.subarray(done, start), MASK);
      done = Math.max(done, end);
    }
    pieces.push(bytes.subarray(done, openAt));
    this.#held = bytes.slice(openAt);
    this.#covered = Math.max(0, done - openAt);
    return pieces.length === 1 ? (pieces[0] as Uint8Array) : joinBytes(pieces);
  }
}

class MaskedSink implements OutputSink {
  room: number;
  readonly #sink: OutputSink;
  readonly #stdout: StreamMask;
  readonly #stderr: StreamMask;
  readonly #isTerminal: boolean;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(sink: OutputSink, finder: SecretFinder, isTerminal: boolean) {
    this.room = sink.room;
    this.#sink = sink;
    this.#stdout = new StreamMask(finder);
    this.#stderr = new StreamMask(finder);
    this.#isTerminal = isTerminal;
  }

  append({ bytes, lengths }: OutputBatch): void {
    let end = 0;
    this.room -= bytes.length;
    const pieces = lengths.map((length): [Uint8Array, number] => {
      const start = end;
      end += Math.abs(length);
      return [(length > 0 ? this.#stdout : this.#stderr).take(bytes.subarray(start, end), false), Math.sign(length)];
    });
    this.#pass(pieces);
    clearTimeout(this.#timer);
    if (this.#isTerminal) this.#timer = setTimeout(() => this.#flush(), TERMINAL_HOLD_MS);
  }

  close(end: "whole" | "cut"): void {
    clearTimeout(this.#timer);
    // Where the limit cut the output, what is held may be most of a secret.
    if (end === "whole") this.#flush();
    this.#sink.close(end);
  }

  summary(): ReturnType<OutputSink["summary"]> {
    return this.#sink.summary();
  }

  #flush(): void {
    this.#pass([
      [this.#stdout.take(NO_BYTES, true), 1],
      [this.#stderr.take(NO_BYTES, true), -1],
    ]);
  }

  #pass(pieces: [bytes: Uint8Array, sign: number][]): void {
    const filled = pieces.filter(([{ length }]) => length > 0);
    if (filled.length === 0) return;
    this.#sink.append({
      bytes: joinBytes(filled.map(([bytes]) => bytes)),
      lengths: filled.map(([{ length }, sign]) => length * sign),
    });
  }
}

/** Hides a sandbox's secrets. It guards against accidents only, and loads only for a sandbox that has some. */
export class Masker {
  readonly #finder: SecretFinder;

  constructor(values: readonly string[]) {
    this.#finder = new SecretFinder(values);
  }

  /** Text that `isCut` loses an ending that may be the start of a secret. */
  text(text: string, isCut = false): string {
    return decoder.decode(new StreamMask(this.#finder).take(encoder.encode(text), !isCut));
  }

  /** Also masks a secret that is split between writes. */
  sink(sink: OutputSink, isTerminal: boolean): OutputSink {
    return new MaskedSink(sink, this.#finder, isTerminal);
  }

  /** The same error, without the secrets that a path or a command may have put in it. */
  error<Failure>(error: Failure): Failure | SandboxError {
    if (!(error instanceof SandboxError)) return error;
    const message = this.text(error.message);
    const hint = this.text(error.hint);
    return message === error.message && hint === error.hint ? error : new SandboxError(error.code, message, { hint });
  }
}
