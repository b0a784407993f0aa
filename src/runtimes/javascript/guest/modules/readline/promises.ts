import { invalidArgType } from "../../core/errors.ts";
import { type AnyFunction, validateInteger } from "../../core/validate.ts";
import { codes } from "../../readline/cursor.ts";
import { type Arguments, LineReader } from "../../readline/interface.ts";

class Interface extends LineReader {
  question(query: string, options?: { signal?: AbortSignal }): Promise<unknown> {
    return new Promise((resolve: AnyFunction, reject: AnyFunction): void =>
      LineReader.ask(this, query, resolve, options?.signal, reject),
    );
  }
}

/** Cursor movements, gathered until they are committed. */
class Readline {
  readonly #output: NodeJS.WritableStream;
  readonly #autoCommit: boolean;
  #pending = "";

  constructor(output: NodeJS.WritableStream, options?: { autoCommit?: boolean }) {
    if (typeof output?.write !== "function") throw invalidArgType("stream", "an instance of Writable", output);
    this.#output = output;
    this.#autoCommit = Boolean(options?.autoCommit);
  }

  cursorTo(x: number, y?: number): this {
    validateInteger(x, "x");
    if (y !== undefined && y !== null) validateInteger(y, "y");
    return this.#add(codes.cursorTo(x, y));
  }

  moveCursor(dx: number, dy: number): this {
    validateInteger(dx, "dx");
    validateInteger(dy, "dy");
    return this.#add(codes.moveCursor(dx, dy));
  }

  clearLine(direction: number): this {
    validateInteger(direction, "dir", -1, 1);
    return this.#add(codes.clearLine(direction));
  }

  clearScreenDown(): this {
    return this.#add(codes.clearScreenDown());
  }

  commit(): Promise<unknown> {
    const pending = this.#pending;
    this.#pending = "";
    return new Promise((resolve: AnyFunction): unknown => this.#output.write(pending, resolve));
  }

  rollback(): this {
    this.#pending = "";
    return this;
  }

  #add(code: string): this {
    if (this.#autoCommit) process.nextTick((): unknown => this.#output.write(code));
    else this.#pending += code;
    return this;
  }
}

export default { Interface, Readline, createInterface: (...args: Arguments): Interface => new Interface(...args) };
