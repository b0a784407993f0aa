import { nodeError } from "../core/errors.ts";
import { queueIo } from "../core/event-loop.ts";
import { validateFunction } from "../core/validate.ts";
import { missingArgs } from "../util/validate.ts";
import type { Dirent } from "./stats.ts";

type Callback = (error: unknown, entry?: unknown) => void;

function deliver<Result>(work: () => Result, callback: Callback | undefined): Promise<Result> | undefined {
  if (callback !== undefined) validateFunction(callback, "callback");
  const result = new Promise<void>(queueIo).then(work);
  if (!callback) return result;
  result.then(
    (value): void => queueIo((): void => callback(null, value)),
    (error): void => queueIo((): void => callback(error)),
  );
  return undefined;
}

/** Lists the folder as it was when opened. */
export class Dir {
  readonly #path: string;
  #remaining: Dirent[] | undefined;

  constructor(path: string, entries: Dirent[]) {
    if (path === undefined) throw missingArgs("handle");
    this.#path = path;
    this.#remaining = entries.reverse();
  }

  get path(): string {
    return this.#path;
  }

  readSync(): Dirent | null {
    return this.#entries().pop() ?? null;
  }

  closeSync(): void {
    this.#entries();
    this.#remaining = undefined;
  }

  read(callback?: Callback): Promise<Dirent | null> | undefined {
    return deliver((): Dirent | null => this.readSync(), callback);
  }

  close(callback?: Callback): Promise<void> | undefined {
    return deliver((): void => this.closeSync(), callback);
  }

  async *entries(): AsyncGenerator<Dirent> {
    try {
      for (let entry = await this.read(); entry; entry = await this.read()) yield entry;
    } finally {
      await this.close();
    }
  }

  [Symbol.asyncIterator](): AsyncGenerator<Dirent> {
    return this.entries();
  }

  #entries(): Dirent[] {
    if (!this.#remaining) throw nodeError(Error, "ERR_DIR_CLOSED", "Directory handle was closed");
    return this.#remaining;
  }
}
