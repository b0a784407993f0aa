import EventEmitter from "node:events";
import type { Key } from "node:readline";
import { StringDecoder } from "node:string_decoder";
import { monotonicMs } from "../core/clock.ts";
import { AbortError, invalidArgValue, nodeError } from "../core/errors.ts";
import { loadLazy } from "../core/lazy.ts";
import { type AnyFunction, validateString } from "../core/validate.ts";
import { iterateEvents } from "../events/waiting.ts";
import { validateArray, validateSignal } from "../util/validate.ts";
import type { LineEditor } from "./editor.ts";

type Output = NodeJS.WritableStream & { isTTY?: boolean; columns?: number };

export interface Options {
  input: NodeJS.ReadableStream;
  output?: Output | undefined;
  completer?: unknown;
  terminal?: boolean | undefined;
  prompt?: string;
  crlfDelay?: number;
  history?: string[];
  historySize?: number;
  removeHistoryDuplicates?: boolean;
  escapeCodeTimeout?: number;
  signal?: AbortSignal;
}

export type Arguments = [first: Options | Options["input"], output?: Output, completer?: unknown, terminal?: boolean];

/** Splits input into lines. On a terminal it has an editor, which takes the keys one by one. */
export class LineReader extends EventEmitter {
  readonly input: Options["input"];
  readonly output: Output | undefined;
  readonly terminal: boolean;
  readonly crlfDelay: number;
  readonly history: string[];
  readonly historySize: number;
  readonly removeHistoryDuplicates: boolean;
  readonly escapeCodeTimeout: number;
  completer: unknown;
  line = "";
  cursor = 0;
  declare paused?: boolean;
  declare closed?: boolean;
  readonly #decoder = new StringDecoder("utf8");
  #editor: LineEditor | undefined;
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
    const { history = [], historySize = 30, escapeCodeTimeout = 500 } = options;
    validateArray(history, "history");
    if (!(typeof historySize === "number" && historySize >= 0)) throw invalidArgValue("historySize", historySize);
    if (!Number.isFinite(escapeCodeTimeout)) throw invalidArgValue("input.escapeCodeTimeout", escapeCodeTimeout);
    this.completer = options.completer;
    this.history = history;
    this.historySize = historySize;
    this.escapeCodeTimeout = escapeCodeTimeout;
    this.removeHistoryDuplicates = Boolean(options.removeHistoryDuplicates);
    this.#prompt = options.prompt ?? "> ";
    this.#listen();
    if (options.signal?.aborted) process.nextTick((): void => this.close());
    else options.signal?.addEventListener("abort", (): void => this.close(), { once: true });
    this.input.resume();
  }

  get columns(): number {
    return this.output?.columns || Infinity;
  }

  setPrompt(prompt: string): void {
    this.#prompt = prompt;
  }

  getPrompt(): string {
    return this.#prompt;
  }

  prompt(keepsCursor?: boolean): void {
    if (this.paused) this.resume();
    if (!keepsCursor) this.cursor = 0;
    if (this.#editor && process.env.TERM !== "dumb") this.#editor.redraw();
    else this._writeToOutput(this.#prompt);
  }

  clearLine(): void {
    this.#editor?.newLine();
  }

  _refreshLine(): void {
    this.#editor?.redraw();
  }

  _getCursorPos(): { rows: number; cols: number } {
    return this.getCursorPos();
  }

  _setRawMode(isRaw: boolean): void {
    (this.input as NodeJS.ReadStream).setRawMode?.(isRaw);
  }

  /** Programs replace this to hide passwords. */
  _writeToOutput(text: string): void {
    validateString(text, "stringToWrite");
    this.output?.write(text);
  }

  write(data: string | Buffer, key?: Key): void {
    if (this.paused) this.resume();
    if (this.#editor) this.#editor.press(typeof data === "string" || !data ? data : this.#decoder.write(data), key);
    else if (data !== undefined && data !== null) this.#receive(data);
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
    if (this.terminal) this._setRawMode(false);
    this.closed = true;
    this.emit("close");
  }

  getCursorPos(): { rows: number; cols: number } {
    return loadLazy("readline/editor").positionAfter(this.#prompt + this.line.slice(0, this.cursor), this.columns);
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
      if (reader.#takeQuestion()) reader.#editor ? reader.clearLine() : reader._writeToOutput("\r\n");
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
      ...(this.terminal ? this.#startEditing() : { data: (data: string | Buffer): void => this.#receive(data) }),
      end: (): void => {
        if (this.#unfinished || this.line) this.emit("line", this.#unfinished || this.line);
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
    for (const line of lines) this.#deliver(line);
  }

  #deliver(line: string): void {
    if (this.#question) this.#takeQuestion()?.(line);
    else this.emit("line", line);
  }

  #startEditing(): object {
    const editor = new (loadLazy("readline/editor").LineEditor)(this, (line) => this.#deliver(line));
    const redraw = (): void => editor.redraw();
    this.#editor = editor;
    loadLazy("readline/keypress").emitKeypressEvents(this.input);
    this._setRawMode(true);
    this.output?.on?.("resize", redraw);
    this.once("close", () => this.output?.removeListener?.("resize", redraw));
    return { keypress: (text: string | undefined, key: Key): void => editor.press(text, key) };
  }
}
