import { SandboxError } from "../errors.ts";
import { joinBytes } from "../fs/content.ts";
import type { OutputBatch } from "../worker/protocol.ts";
import type { OutputSink } from "./output-log.ts";

const MASK = "***";
/** A terminal shows what it has held back after this long, or a typed letter that starts a secret would never appear. */
const TERMINAL_HOLD_MS = 40;

const encoder = new TextEncoder();
const MASK_BYTES = encoder.encode(MASK);

/** Each value as it is, and as a URL or JSON would spell it. Longest first. */
function spellings(values: readonly string[]): string[] {
  const all = values.flatMap((value) => [
    value,
    encodeURIComponent(value.toWellFormed()),
    JSON.stringify(value).slice(1, -1),
  ]);
  return [...new Set(all)].filter(Boolean).sort((first, second) => second.length - first.length);
}

/** Masks one stream. It holds back an ending that may be the start of a secret. */
class StreamMask {
  readonly #secrets: readonly Uint8Array[];
  #held: Uint8Array = new Uint8Array(0);
  /** How much of what is held is inside a secret whose mask has been written. */
  #covered = 0;

  constructor(secrets: readonly Uint8Array[]) {
    this.#secrets = secrets;
  }

  take(more: Uint8Array, isLast: boolean): Uint8Array {
    const bytes = this.#held.length > 0 ? joinBytes([this.#held, more]) : more;
    const found: [start: number, end: number][] = [];
    let limit = bytes.length;
    for (const secret of this.#secrets) {
      for (
        let at = bytes.indexOf(secret[0] as number);
        at >= 0 && at < limit;
        at = bytes.indexOf(secret[0] as number, at + 1)
      ) {
        let length = 1;
        while (length < secret.length && bytes[at + length] === secret[length]) length++;
        if (length === secret.length) found.push([at, at + length]);
        else if (at + length === bytes.length && !isLast) limit = at;
      }
    }
    const pieces: Uint8Array[] = [];
    let done = this.#covered;
    for (const [start, end] of found.filter(([start]) => start < limit).sort(([first], [second]) => first - second)) {
      // Secrets that overlap share one mask.
      if (start >= done) pieces.push(bytes.subarray(done, start), MASK_BYTES);
      done = Math.max(done, end);
    }
    pieces.push(bytes.subarray(done, limit));
    [this.#held, this.#covered] = [bytes.slice(limit), Math.max(0, done - limit)];
    return joinBytes(pieces);
  }
}

/** Hides secrets from what guests write, also where one is split between writes. It guards against accidents only. */
export function masking(sink: OutputSink, values: readonly string[], isTerminal: boolean): OutputSink {
  const secrets = spellings(values).map((text) => encoder.encode(text));
  const masks = [new StreamMask(secrets), new StreamMask(secrets)] as const;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const pass = (pieces: [bytes: Uint8Array, sign: number][], isLast: boolean): void => {
    const masked = pieces
      .map(([bytes, sign]) => [masks[sign > 0 ? 0 : 1].take(bytes, isLast), sign] as const)
      .filter(([{ length }]) => length > 0);
    if (masked.length > 0)
      sink.append({
        bytes: joinBytes(masked.map(([bytes]) => bytes)),
        lengths: masked.map(([{ length }, sign]) => length * sign),
      });
  };
  const flush = (): void =>
    pass(
      [1, -1].map((sign) => [new Uint8Array(0), sign]),
      true,
    );
  const wrapper = {
    room: sink.room,
    append({ bytes, lengths }: OutputBatch): void {
      let at = 0;
      wrapper.room -= bytes.length;
      const pieces = lengths.map((length): [Uint8Array, number] => {
        at += Math.abs(length);
        return [bytes.subarray(at - Math.abs(length), at), Math.sign(length)];
      });
      pass(pieces, false);
      clearTimeout(timer);
      if (isTerminal) timer = setTimeout(flush, TERMINAL_HOLD_MS);
    },
    close(end: "whole" | "cut"): void {
      clearTimeout(timer);
      // Where the limit cut the output, what is held may be most of a secret.
      if (end === "whole") flush();
      sink.close(end);
    },
    summary: () => sink.summary(),
  };
  return wrapper;
}

export function maskText(text: string, values: readonly string[]): string {
  return spellings(values).reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
}

/** The same error, without the secrets that a path or a command may have put in it. */
export function maskError(error: unknown, values: readonly string[]): unknown {
  if (!(error instanceof SandboxError) || values.length === 0) return error;
  const [message, hint] = [maskText(error.message, values), maskText(error.hint, values)];
  return message === error.message && hint === error.hint ? error : new SandboxError(error.code, message, { hint });
}

/** The same methods, whose failures are masked. */
export function withMaskedErrors<Methods extends object>(methods: Methods, values: readonly string[]): Methods {
  const rethrow = (error: unknown): never => {
    throw maskError(error, values);
  };
  const wrap =
    (method: (...args: unknown[]) => unknown) =>
    (...args: unknown[]): unknown => {
      const result = method(...args);
      return result instanceof Promise ? result.catch(rethrow) : result;
    };
  return values.length === 0
    ? methods
    : (Object.fromEntries(Object.entries(methods).map(([name, method]) => [name, wrap(method)])) as Methods);
}
