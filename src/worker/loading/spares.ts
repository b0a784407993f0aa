import { abandonInstance } from "./instances.ts";

/** A run that needed much memory is often run again, and fresh pages cost it several times what clearing does. */
const LARGEST_KEPT_BYTES = 160 * 2 ** 20;
/** After this only one instance stays, since a phone ends a tab that holds much. */
const KEPT_MS = 3000;
/** Each later run would pay for clearing all of it. */
const MIN_SHARE_USED = 1 / 2;

/** One engine's instances that no process has: one of the usual size, and for a moment more, and one that has grown. */
export class Spares<Machine> {
  readonly #usualBytes: number;
  readonly #maxUsual: number;
  readonly #usual: Machine[] = [];
  #trimTimer: ReturnType<typeof setTimeout> | undefined;
  #large: { machine: Machine; bytes: number; timer: ReturnType<typeof setTimeout> } | undefined;

  constructor(usualBytes: number, maxUsual: number) {
    this.#usualBytes = usualBytes;
    this.#maxUsual = maxUsual;
  }

  /** A guest that broke its engine could use all of an instance's memory, so none gets more than its limit. */
  take(memoryBytes: number): Machine | undefined {
    const large = this.#large;
    if (!large || large.bytes > memoryBytes) return this.#usual.pop();
    clearTimeout(large.timer);
    this.#large = undefined;
    return large.machine;
  }

  /** True if it is kept, and must now be cleared. */
  keep(machine: Machine, bytes: number, usedBytes: number): boolean {
    const isUsual = bytes <= this.#usualBytes;
    if (isUsual && this.#usual.length < this.#maxUsual) {
      this.#usual.push(machine);
      clearTimeout(this.#trimTimer);
      if (this.#usual.length > 1) this.#trimTimer = setTimeout(() => this.#trim(), KEPT_MS);
      return true;
    }
    if (isUsual || this.#large || bytes > LARGEST_KEPT_BYTES || usedBytes < bytes * MIN_SHARE_USED) {
      abandonInstance();
      return false;
    }
    const expire = (): void => {
      this.#large = undefined;
      abandonInstance();
    };
    this.#large = { machine, bytes, timer: setTimeout(expire, KEPT_MS) };
    return true;
  }

  #trim(): void {
    for (const _ of this.#usual.splice(1)) abandonInstance();
  }
}
