/** A callback that waits for a time. */
export interface Alarm {
  /** The real time before which it never fires. */
  readonly dueMs: number;
  /** When it would be due on a machine that computes in no time. This decides the order. */
  readonly idealMs: number;
  readonly sequence: number;
  readonly fire: () => void;
  keepsAlive: boolean;
  /** Its place in the heap, or -1. */
  index: number;
}

const isBefore = (a: Alarm, b: Alarm): boolean =>
  a.idealMs === b.idealMs ? a.sequence < b.sequence : a.idealMs < b.idealMs;

/** A binary heap, from which an alarm can also be taken out of turn. */
export class TimerQueue {
  readonly #heap: Alarm[] = [];

  get first(): Alarm | undefined {
    return this.#heap[0];
  }

  add(alarm: Alarm): void {
    this.#settle(alarm, this.#heap.push(alarm) - 1);
  }

  remove(alarm: Alarm): void {
    const last = this.#heap.pop() as Alarm;
    if (last !== alarm) this.#settle(last, alarm.index);
    alarm.index = -1;
  }

  /** Moves the alarm up or down from `start` to where it belongs. */
  #settle(alarm: Alarm, start: number): void {
    const heap = this.#heap;
    let at = start;
    for (;;) {
      const left = heap[2 * at + 1];
      const right = heap[2 * at + 2];
      const parent = at > 0 ? heap[(at - 1) >> 1] : undefined;
      const child = left && right && isBefore(right, left) ? right : left;
      const other = parent && isBefore(alarm, parent) ? parent : child && isBefore(child, alarm) ? child : undefined;
      if (!other) break;
      heap[at] = other;
      const vacated = other.index;
      other.index = at;
      at = vacated;
    }
    heap[at] = alarm;
    alarm.index = at;
  }
}
