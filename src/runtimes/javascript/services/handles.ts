import type { ServiceContext } from "./service.ts";

/** Host objects that a guest refers to by number. Each counts against its memory limit until it is closed. */
export class Handles<Value> {
  readonly #context: ServiceContext;
  readonly #open = new Map<number, { value: Value; release: () => void }>();
  #lastId = 0;

  constructor(context: ServiceContext) {
    this.#context = context;
  }

  add(bytes: number, make: () => Value): number {
    const release = this.#context.hold(bytes);
    try {
      this.#open.set(++this.#lastId, { value: make(), release });
      return this.#lastId;
    } catch (error) {
      release();
      throw error;
    }
  }

  get(id: number): Value {
    const entry = this.#open.get(id);
    if (!entry) throw new TypeError("No such handle");
    return entry.value;
  }

  close(id: number): void {
    this.#open.get(id)?.release();
    this.#open.delete(id);
  }
}
