import { defineLazy, loadBuiltin, loadLazy } from "../core/lazy.ts";
import type { AnyFunction } from "../core/validate.ts";
import { clearLine, clearScreenDown, cursorTo, moveCursor } from "../readline/cursor.ts";
import { type Arguments, LineReader } from "../readline/interface.ts";
import { promisify } from "../util/functions.ts";

type QuestionOptions = { signal?: AbortSignal };

class Interface extends LineReader {
  question(query: string, options?: QuestionOptions | AnyFunction, callback?: AnyFunction): void {
    const answer = typeof options === "function" ? options : callback;
    if (typeof answer === "function") LineReader.ask(this, query, answer, (options as QuestionOptions)?.signal);
  }
}

Object.assign(Interface.prototype.question, {
  [promisify.custom]: function question(this: Interface, query: string, options?: QuestionOptions): Promise<unknown> {
    return new Promise((resolve: AnyFunction, reject: AnyFunction): void =>
      LineReader.ask(this, query, resolve, options?.signal, reject),
    );
  },
});

const readline = {
  Interface,
  clearLine,
  clearScreenDown,
  createInterface: (...args: Arguments): Interface => new Interface(...args),
  cursorTo,
  emitKeypressEvents: (stream: NodeJS.ReadableStream): unknown =>
    loadLazy("readline/keypress").emitKeypressEvents(stream),
  moveCursor,
};
defineLazy(readline, "promises", (): unknown => loadBuiltin("readline/promises"), true);

export default readline;
