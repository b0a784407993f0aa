import { measureStack } from "./headroom.ts";

const REUSED_MS = 5;

/** Measures the thread's stack for engines that recurse on it, and as seldom as it can. */
export class StackGauge {
  /** For an engine that starts with no other below it, by how much it wants. That never changes. */
  readonly #atStart = new Map<number, number>();
  /** By the depth at which they were taken. A loop that calls across one depth would otherwise measure on each turn. */
  readonly #recent = new Map<number, number>();
  #expiresAt = 0;

  room(depth: number, wantedBytes: number, isAlone: boolean): number {
    const now = performance.now();
    if (now >= this.#expiresAt || depth === 0) {
      this.#recent.clear();
      this.#expiresAt = now + REUSED_MS;
    }
    const [known, key] = isAlone && depth === 0 ? [this.#atStart, wantedBytes] : [this.#recent, depth];
    const room = known.get(key) ?? measureStack(wantedBytes);
    known.set(key, room);
    return room;
  }
}
