import type { OutputBatch } from "../../protocol/messages.ts";
import type { OutputChunk, Process } from "../api/types.ts";
import { invalid } from "../options/arguments.ts";
import { ChunkDecoder, type OutputSink } from "../run/output-log.ts";

interface Entry extends Pick<OutputChunk, "stream"> {
  text: string;
  bytes: number;
  /** Where it starts, in UTF-16 units since the process was first started. */
  at: number;
}

/** Small writes are joined up to this size, so that a million of them stay small. */
const ENTRY_BYTES = 4096;

const [encoder, decoder] = [new TextEncoder(), new TextDecoder("utf-8", { ignoreBOM: true })];

/** The newest output of a background process, over all its restarts. */
export class ProcessLog {
  #entries: Entry[] = [];
  #first = 0;
  #bytes = 0;
  #end = 0;
  readonly #maxBytes: number;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  /** Takes the output of one run. */
  open(onText: (chunk: OutputChunk) => void): OutputSink {
    const chunks = new ChunkDecoder();
    const start = this.#end;
    const add = (decoded: Iterable<OutputChunk>): void => {
      for (const chunk of decoded) {
        this.#add(chunk);
        onText(chunk);
      }
      this.#trim();
    };
    return {
      room: Number.POSITIVE_INFINITY,
      textLength: (): number => this.#end - start,
      append: (batch: OutputBatch): void => add(chunks.decode(batch)),
      close: (): void => add(chunks.finish()),
      summary: () => ({
        stdout: this.#textFrom(start, "stdout"),
        stderr: this.#textFrom(start, "stderr"),
        output: this.#textFrom(start),
        truncated: start < this.#start,
      }),
    };
  }

  read(cursor: unknown = "0"): Awaited<ReturnType<Process["logs"]>> {
    const from = typeof cursor === "string" && /^\d+$/.test(cursor) ? Number(cursor) : Number.NaN;
    if (!(from <= this.#end)) throw invalid("after", "a nextCursor that this process's logs() gave", cursor);
    return { text: this.#textFrom(from), nextCursor: String(this.#end), truncated: from < this.#start };
  }

  get #start(): number {
    return this.#entries[this.#first]?.at ?? this.#end;
  }

  #textFrom(from: number, stream?: Entry["stream"]): string {
    const pieces: string[] = [];
    for (let index = this.#entries.length - 1; index >= this.#first; index--) {
      const entry = this.#entries[index] as Entry;
      if (entry.at + entry.text.length <= from) break;
      if (entry.stream === (stream ?? entry.stream)) pieces.push(entry.text.slice(Math.max(0, from - entry.at)));
    }
    return pieces.reverse().join("");
  }

  #add({ stream, text, bytes }: OutputChunk): void {
    const last = this.#entries.length > this.#first ? this.#entries.at(-1) : undefined;
    if (last?.stream === stream && last.bytes < ENTRY_BYTES) {
      last.text += text;
      last.bytes += bytes.length;
    } else this.#entries.push({ stream, text, bytes: bytes.length, at: this.#end });
    this.#bytes += bytes.length;
    this.#end += text.length;
  }

  #trim(): void {
    while (this.#bytes > this.#maxBytes) {
      const oldest = this.#entries[this.#first] as Entry;
      const kept = Math.max(0, oldest.bytes - (this.#bytes - this.#maxBytes));
      this.#bytes -= oldest.bytes - kept;
      if (kept === 0) this.#first++;
      else this.#keepEnd(oldest, kept);
    }
    if (this.#first * 2 > this.#entries.length) [this.#entries, this.#first] = [this.#entries.slice(this.#first), 0];
  }

  /** No character is cut in two. */
  #keepEnd(entry: Entry, bytes: number): void {
    const tail = encoder.encode(entry.text.slice(-bytes)).subarray(-bytes);
    const whole = tail.findIndex((byte) => (byte & 0xc0) !== 0x80);
    const { length } = whole < 0 ? "" : decoder.decode(tail.subarray(whole));
    entry.at += entry.text.length - length;
    entry.text = entry.text.slice(entry.text.length - length);
    entry.bytes = bytes;
  }
}
