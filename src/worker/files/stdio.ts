import { ErrnoError } from "../../fs/errno.ts";
import type { Budget } from "../../limits/budget.ts";
import type { OutputBatch } from "../../protocol/messages.ts";
import { done, type Task } from "../scheduling/task.ts";
import { type OpenFile, pipeStat, type Stat } from "./open-file.ts";

const NOTHING = new Uint8Array(0);
/** The page decodes and masks a batch in one go, which must not take it long. */
const MAX_BATCH_BYTES = 64 * 1024;

/** A run's standard input: given whole, or asked of the page a piece at a time. */
export class Input implements OpenFile {
  isLive = false;
  #pending: Uint8Array = NOTHING;
  #ended = true;
  #asked = false;
  readonly #ask: () => boolean;

  /** `ask` returns whether it did ask. */
  constructor(source: Uint8Array | "live", ask: () => boolean) {
    this.#ask = ask;
    this.reset(source);
  }

  reset(source: Uint8Array | "live"): void {
    this.isLive = source === "live";
    this.#ended = !this.isLive;
    this.#asked = false;
    this.#pending = source === "live" ? NOTHING : source;
  }

  feed(bytes: Uint8Array | null): void {
    this.#asked = false;
    if (bytes) this.#pending = bytes;
    else this.#ended = true;
  }

  readable(): boolean {
    if (this.#pending.length > 0 || this.#ended) return true;
    this.#asked ||= this.#ask();
    return false;
  }

  *read(into: Uint8Array, position: number | null): Task<number> {
    if (position !== null) throw new ErrnoError("ESPIPE");
    while (into.length > 0 && !this.readable()) yield { ready: (): boolean => this.readable(), on: "input" };
    const piece = this.#pending.subarray(0, into.length);
    into.set(piece);
    this.#pending = this.#pending.subarray(piece.length);
    return piece.length;
  }

  peek(): Uint8Array {
    return this.#pending;
  }

  write(): Task<number> {
    throw new ErrnoError("EBADF");
  }

  stat(): Stat {
    return pipeStat();
  }

  close(): void {}
}

/** What a run has written and the page has not yet been sent. */
export class OutputBuffer {
  #bytes = NOTHING;
  #used = 0;
  #lengths: number[] = [];
  readonly #budget: Budget;

  constructor(budget: Budget) {
    this.#budget = budget;
  }

  get isEmpty(): boolean {
    return this.#used === 0;
  }

  /** Keeps what fits under the output limit, and stops the run if that is not all. */
  write(stream: "stdout" | "stderr", bytes: Uint8Array): void {
    const length = this.#budget.takeOutput(bytes.length);
    this.append(stream, length < bytes.length ? bytes.subarray(0, length) : bytes);
    if (length < bytes.length) throw this.#budget.stop("output");
  }

  /** Outside the limit, so not for a guest's bytes. */
  append(stream: "stdout" | "stderr", bytes: Uint8Array): void {
    if (bytes.length === 0) return;
    const sign = stream === "stdout" ? 1 : -1;
    if (this.#used + bytes.length > this.#bytes.length) {
      const larger = new Uint8Array(Math.max(this.#bytes.length * 2, this.#used + bytes.length));
      larger.set(this.#bytes);
      this.#bytes = larger;
    }
    this.#bytes.set(bytes, this.#used);
    this.#used += bytes.length;
    const continues = Math.sign(this.#lengths.at(-1) ?? 0) === sign;
    this.#lengths.push((continues ? (this.#lengths.pop() ?? 0) : 0) + sign * bytes.length);
  }

  take(): OutputBatch[] {
    const batches: { bytes: Uint8Array; lengths: number[] }[] = [];
    let at = 0;
    for (const length of this.#lengths) {
      for (const end = at + Math.abs(length); at < end; ) {
        const filled = at % MAX_BATCH_BYTES;
        if (filled === 0) {
          batches.push({ bytes: this.#bytes.slice(at, Math.min(at + MAX_BATCH_BYTES, this.#used)), lengths: [] });
        }
        const count = Math.min(end - at, MAX_BATCH_BYTES - filled);
        batches.at(-1)?.lengths.push(count * Math.sign(length));
        at += count;
      }
    }
    this.#used = 0;
    this.#lengths = [];
    return batches;
  }

  open(stream: "stdout" | "stderr"): OpenFile {
    return {
      read(): Task<number> {
        throw new ErrnoError("EBADF");
      },
      write: (bytes: Uint8Array, position: number | null): Task<number> => {
        if (position !== null) throw new ErrnoError("ESPIPE");
        this.write(stream, bytes);
        return done(bytes.length);
      },
      stat: pipeStat,
      readable: (): boolean => true,
      close(): void {},
    };
  }
}
