import { Buffer } from "node:buffer";
import { Readable } from "node:stream";
import { type Deferred, nextTick, whenReadable } from "../core/event-loop.ts";
import { system } from "../core/system.ts";
import { resuming } from "../stream/resuming.ts";

const CHUNK_BYTES = 65_536;

class StandardInput extends Readable {
  readonly fd = 0;
  #reader: Deferred | undefined;
  #isWanted = false;
  #keepsAlive = true;

  constructor() {
    super({ highWaterMark: CHUNK_BYTES });
    // Paused input must not keep the process waiting: that is how a readline program ends.
    this.on("pause", () => nextTick(() => this.readableFlowing || this.#stop()));
    this.on("resume", () => this.#isWanted && this._read());
  }

  override _read(): void {
    this.#isWanted = true;
    const isPaused = this.readableFlowing === false && this.listenerCount("readable") === 0;
    if (this.#reader?.run || isPaused) return;
    this.#reader = whenReadable(0, () => {
      this.#isWanted = false;
      const bytes = system.read(0, CHUNK_BYTES);
      resuming(
        () => this.push(bytes.length > 0 ? Buffer.from(bytes.buffer) : null),
        () => this.read(0),
      );
    });
    this.#reader.keepsAlive = this.#keepsAlive;
  }

  override _destroy(error: Error | null, callback: (error: Error | null) => void): void {
    this.#stop();
    callback(error);
  }

  override read(size?: number): unknown {
    // A reader that comes after a pause, such as `for await`, starts the input again.
    if (this.#isWanted && !this.destroyed && this.listenerCount("readable") > 0) this._read();
    return super.read(size);
  }

  #stop(): void {
    if (this.#reader) this.#reader.run = undefined;
  }

  #hold(keepsAlive: boolean): this {
    this.#keepsAlive = keepsAlive;
    if (this.#reader) this.#reader.keepsAlive = keepsAlive;
    return this;
  }

  ref(): this {
    return this.#hold(true);
  }

  unref(): this {
    return this.#hold(false);
  }
}

class TerminalInput extends StandardInput {
  readonly isTTY = true;
  isRaw = false;

  setRawMode(isRaw: boolean): this {
    this.isRaw = Boolean(isRaw);
    system.setRawMode(0, this.isRaw);
    return this;
  }
}

export const openStdin = (): Readable => (system.terminalSize(0) ? new TerminalInput() : new StandardInput());
