import EventEmitter from "node:events";
import { StringDecoder } from "node:string_decoder";
import { monotonicMs } from "../core/clock.ts";
import { AbortError, invalidArgValue, nodeError } from "../core/errors.ts";
import { type AnyFunction, validateString } from "../core/validate.ts";
import { iterateEvents } from "../events/waiting.ts";
import { displayWidth } from "../inspect/width.ts";
import { validateSignal } from "../util/validate.ts";

type Output = NodeJS.WritableStream & { isTTY?: boolean; columns?: number };

export interface Options {
  input: NodeJS.ReadableStream;
  output?: Output | undefined;
  completer?: unknown;
  terminal?: boolean | undefined;
  prompt?: string;
  crlfDelay?: number;
  history?: string[];
  signal?: AbortSignal;
}

export type Arguments = [first: Options | Options["input"], output?: Output, completer?: unknown, terminal?: boolean];

/** Splits input into lines. It never edits them: on a terminal, that is left to the terminal. */
export class LineReader extends EventEmitter {
  readonly input: Options["input"];
  readonly output: Output | undefined;
  readonly terminal: boolean;
  readonly crlfDelay: number;
  readonly history: string[];
  line = "";
  cursor = 0;
  declare paused?: boolean;
  declare closed?: boolean;
  readonly #decoder = new StringDecoder("utf8");
  #prompt: string;
  #unfinished = "";
  /** When a chunk last ended in "\r", whose "\n" may start the next. */
  #returnSeenAt = -Infinity;
  #question: { answer: AnyFunction; outerPrompt: string } | undefined;
  #lines: AsyncIterableIterator<unknown> | undefined;

  constructor(...[first, output, completer, terminal]: Arguments) {
    super();
    const options = (first as Options)?.input
      ? (first as Options)
      : ({ input: first, output, completer, terminal } as Options);
    if (options.completer !== undefined && typeof options.completer !== "function") {
      throw invalidArgValue("completer", options.completer);
    }
    validateSignal(options.signal, "options.signal");
    this.input = options.input;
    this.output = options.output;
    this.terminal = Boolean(options.terminal ?? options.output?.isTTY);
    this.crlfDelay = Math.max(options.crlfDelay ?? 0, 100);
    this.history = options.history ?? [];
    this.#prompt = options.prompt ?? "> ";
    this.#listen();
    if (options.signal?.aborted) process.nextTick((): void => this.close());
    else options.signal?.addEventListener("abort", (): void => this.close(), { once: true });
    this.input.resume();
  }

  get columns(): number {
    return this.output?.columns ?? Infinity;
  }

  setPrompt(prompt: string): void {
    this.#prompt = prompt;
  }

  getPrompt(): string {
    return this.#prompt;
  }

  prompt(): void {
    if (this.paused) this.resume();
    this._writeToOutput(this.#prompt);
  }

  /** Programs replace this to hide passwords. */
  _writeToOutput(text: string): void {
    validateString(text, "stringToWrite");
    this.output?.write(text);
  }

  write(data: string | Buffer): void {
    if (this.paused) this.resume();
    if (data !== undefined && data !== null) this.#receive(data);
  }

  pause(): this | undefined {
    if (this.paused) return undefined;
    this.input.pause();
    this.paused = true;
    this.emit("pause");
    return this;
  }

  resume(): this | undefined {
    if (!this.paused) return undefined;
    this.input.resume();
    this.paused = false;
    this.emit("resume");
    return this;
  }

  close(): void {
    if (this.closed) return;
    this.pause();
    this.closed = true;
    this.emit("close");
  }

  getCursorPos(): { rows: number; cols: number } {
    const lines = this.#prompt.split("\n");
    return { cols: displayWidth(lines.at(-1) as string), rows: lines.length - 1 };
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<unknown> {
    const options = { close: ["close"], highWaterMark: 1024 };
    this.#lines ??= iterateEvents(this as never, "line", options, (args: unknown[]): unknown => args[0]);
    return this.#lines;
  }

  /** Shows `query` and gives the next line to `answer`, unless `signal` aborts first. */
  static ask(reader: LineReader, query: string, answer: AnyFunction, signal?: AbortSignal, fail?: AnyFunction): void {
    validateSignal(signal, "options.signal");
    if (signal?.aborted) {
      fail?.(new AbortError(signal.reason));
      return;
    }
    if (reader.closed) throw nodeError(Error, "ERR_USE_AFTER_CLOSE", "readline was closed");
    const cancel = (): void => {
      if (reader.#takeQuestion()) reader._writeToOutput("\r\n");
      fail?.(new AbortError(signal?.reason));
    };
    signal?.addEventListener("abort", cancel, { once: true });
    const finish = (line: unknown): void => {
      signal?.removeEventListener("abort", cancel);
      answer(line);
    };
    if (!reader.#question) {
      reader.#question = { answer: finish, outerPrompt: reader.#prompt };
      reader.#prompt = query;
    }
    reader.prompt();
  }

  #takeQuestion(): AnyFunction | undefined {
    const question = this.#question;
    if (!question) return undefined;
    this.#question = undefined;
    this.#prompt = question.outerPrompt;
    return question.answer;
  }

  #listen(): void {
    const listeners = {
      error: (error: unknown): unknown => this.emit("error", error),
      data: (data: string | Buffer): void => this.#receive(data),
      end: (): void => {
        if (this.#unfinished) this.emit("line", this.#unfinished);
        this.close();
      },
    };
    for (const [name, listener] of Object.entries(listeners)) this.input.on(name, listener);
    this.once("close", (): void => {
      for (const [name, listener] of Object.entries(listeners)) this.input.removeListener(name, listener);
    });
  }

  #receive(data: string | Buffer): void {
    let text = this.#decoder.write(data);
    if (!text) return;
    const followsReturn = this.#returnSeenAt >= 0 && monotonicMs() - this.#returnSeenAt <= this.crlfDelay;
    if (followsReturn && text.startsWith("\n")) text = text.slice(1);
    this.#returnSeenAt = text.endsWith("\r") ? monotonicMs() : -Infinity;
    const lines = text.split(text.includes("\r") ? /\r\n?|\n/ : "\n");
    lines[0] = this.#unfinished + lines[0];
    this.#unfinished = lines.pop() as string;
    for (const line of lines) {
      if (this.#question) this.#takeQuestion()?.(line);
      else this.emit("line", line);
    }
  }
}
