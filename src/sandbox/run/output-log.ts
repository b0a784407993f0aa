import type { OutputBatch } from "../../protocol/messages.ts";
import type { OutputChunk, RunResult } from "../api/types.ts";

/** Where a run's output goes. */
export interface OutputSink {
  /** How much more a sound worker can send. */
  readonly room: number;
  append(batch: OutputBatch): void;
  /** How much text it has been given, for a sink that keeps any. */
  textLength?(): number;
  /** For a sink with a reader of its own: the run goes on only a little way until this resolves. */
  whenTaken?(): Promise<void> | undefined;
  close(end: "whole" | "cut"): void;
  summary(): Pick<RunResult, "stdout" | "stderr" | "output" | "truncated">;
}

/** Turns batches into chunks. A character that is split between writes comes out whole, with its last byte. */
export class ChunkDecoder {
  readonly #decoders = {
    stdout: new TextDecoder("utf-8", { ignoreBOM: true }),
    stderr: new TextDecoder("utf-8", { ignoreBOM: true }),
  };

  *decode(batch: OutputBatch): Generator<OutputChunk> {
    let at = 0;
    for (const length of batch.lengths) {
      const stream = length > 0 ? "stdout" : "stderr";
      const bytes = batch.bytes.subarray(at, at + Math.abs(length));
      at += bytes.length;
      yield { stream, bytes, text: this.#decoders[stream].decode(bytes, { stream: true }) };
    }
  }

  /** A replacement character for each stream that ended in the middle of one. */
  *finish(): Generator<OutputChunk> {
    for (const stream of ["stdout", "stderr"] as const) {
      const text = this.#decoders[stream].decode();
      if (text) yield { stream, bytes: new Uint8Array(0), text };
    }
  }
}

/** All of a run's output. It keeps batches, not chunks, so a million one-byte writes stay small. */
export class OutputLog implements OutputSink {
  room: number;
  readonly #text = { stdout: "", stderr: "", output: "" };
  readonly #batches: OutputBatch[] = [];
  readonly #decoder = new ChunkDecoder();
  readonly #readers: (() => void)[] = [];
  #end: "whole" | "cut" | undefined;

  constructor(maxBytes: number) {
    this.room = maxBytes;
  }

  summary(): ReturnType<OutputSink["summary"]> {
    return { ...this.#text, truncated: this.#end === "cut" };
  }

  textLength(): number {
    return this.#text.output.length;
  }

  append(batch: OutputBatch): void {
    this.#batches.push(batch);
    this.room -= batch.bytes.length;
    this.#record(this.#decoder.decode(batch));
  }

  /** Where the limit cut a character in two, the half is left out of the text. */
  close(end: "whole" | "cut"): void {
    this.#end = end;
    this.#record(end === "whole" ? this.#decoder.finish() : []);
  }

  #record(chunks: Iterable<OutputChunk>): void {
    const pieces = { stdout: [] as string[], stderr: [] as string[], output: [] as string[] };
    for (const { stream, text } of chunks) {
      pieces[stream].push(text);
      pieces.output.push(text);
    }
    for (const name of ["stdout", "stderr", "output"] as const) this.#text[name] += pieces[name].join("");
    for (const wake of this.#readers.splice(0)) wake();
  }

  /** Each reader gets everything, from the start. */
  async *chunks(): AsyncGenerator<OutputChunk> {
    const decoder = new ChunkDecoder();
    for (let next = 0; next < this.#batches.length || !this.#end; ) {
      const batch = this.#batches[next];
      if (batch) {
        next++;
        for (const chunk of decoder.decode(batch)) yield { ...chunk, bytes: chunk.bytes.slice() };
      } else await new Promise<void>((wake) => this.#readers.push(wake));
    }
    if (this.#end === "whole") yield* decoder.finish();
  }
}
