import type { Patch } from "../fs/patch.ts";
import { Budget } from "../limits/budget.ts";
import { type Clock, realClock, virtualClock } from "./clock.ts";
import type { Exit, Post, RunSpec, WireError } from "./protocol.ts";
import { type FillRandom, fillSecurely, seededRandom } from "./random.ts";
import type { Replica } from "./replica.ts";
import { Input, OutputBuffer } from "./stdio.ts";

const BYTES_PER_MARKER = 8 * 1024 * 1024;
const MOST_MARKERS = 2;
/** Applying a changed inode takes the page about as long as copying this much. */
const BYTES_PER_INODE = 4096;

function weightOf({ changed, removed }: Patch): number {
  const edits = changed.flatMap((inode) => (inode.kind === "file" ? inode.edits : []));
  return edits.reduce((sum, { bytes }) => sum + bytes.length, (changed.length + removed.length) * BYTES_PER_INODE);
}

/** The kernel's side of a run: all that its processes share. */
export class Job {
  readonly id: number;
  readonly replica: Replica;
  readonly budget: Budget;
  readonly clock: Clock;
  readonly fillRandom: FillRandom;
  readonly input: Input;
  readonly output: OutputBuffer;
  /** True while the job can do nothing but wait. */
  blocked = false;
  /** Set by the running engine: bills the fuel that it has burnt but not yet reported. */
  settleFuel: () => void = () => {};
  /** Work that can wait until the result has been sent. */
  readonly cleanUps: (() => void)[] = [];
  /** Markers that the page has not yet answered. */
  markers = 0;
  #sentSinceMarker = 0;
  readonly #post: Post;

  constructor(id: number, spec: RunSpec, replica: Replica, post: Post) {
    const { deterministic } = spec;
    this.id = id;
    this.replica = replica;
    this.#post = post;
    this.budget = new Budget(spec.limits);
    this.clock = deterministic ? virtualClock(deterministic.now, this.budget, () => this.settleFuel()) : realClock();
    this.fillRandom = deterministic ? seededRandom(deterministic.seed) : fillSecurely;
    this.output = new OutputBuffer(this.budget);
    this.input = new Input(spec.stdin, () => {
      // Input that was asked for early would arrive at a moment that differs from run to run.
      if (deterministic && !this.blocked) return false;
      this.report();
      post({ type: "wants-input", run: id });
      return true;
    });
  }

  /** True if file changes are piling up faster than the page takes them, so that the job should wait. */
  get isAhead(): boolean {
    return this.markers >= MOST_MARKERS;
  }

  /** Sends new output and file changes. A job does so whenever it gives up the thread, so the changes are its own. */
  report(end?: { exit: Exit } | { error: WireError }): void {
    const patch = this.replica.takePatch();
    const output = this.output.take();
    if (!patch && !output && !end) return;
    const { spentMs: durationMs, fuelUsed, peakMemoryBytes } = this.budget;
    const usage = { durationMs, fuelUsed, peakMemoryBytes };
    this.#post({ type: "progress", run: this.id, usage, patch, output, ...end });
    this.#sentSinceMarker += patch ? weightOf(patch) : 0;
    if (end || this.#sentSinceMarker < BYTES_PER_MARKER) return;
    this.#sentSinceMarker = 0;
    this.markers++;
    this.#post({ type: "marker", run: this.id });
  }
}
