import { FuelTank } from "../../limits/fuel-tank.ts";
import { MeterExport } from "../../limits/meter-exports.ts";
import type { Process } from "../../worker/process.ts";
import { Context, HEAP_BASE, HEAP_END_POINTER, MAXIMUM_PAGES, PAGE_BYTES, Runtime } from "./engine/layout.ts";
import { STACK_SEGMENT_BYTES } from "./engine/machine.ts";
import type { Realm } from "./engine/realm.ts";

/** The interpreter polls at each call and jump. This is about the instructions between two polls. */
const UNITS_PER_POLL = 100;
/** The engine resets its countdown to this just before it calls us. We grant less, which tells the two apart. */
const ENGINE_COUNTDOWN = 10_000;

const DEEP_STACK_BYTES = 4 * 1024 * 1024;
/** Runs out before a browser worker's own stack does. */
const SHALLOW_STACK_BYTES = 192 * 1024;

/** Holds one engine instance to its process's fuel, memory and stack. */
export class EngineMeter {
  readonly #realm: Realm;
  readonly #process: Process;
  readonly #tank: FuelTank;
  #pollsGranted = 0;
  #heapEnd = HEAP_BASE;

  constructor(realm: Realm, process: Process) {
    const { machine, heap, runtime } = realm;
    const { blocking, hasDeepStack } = process.system.host;
    this.#realm = realm;
    this.#process = process;
    this.#tank = new FuelTank(machine.exports[MeterExport.fuel], process.job.budget);
    machine.exports.heapLimit.value = Math.min(process.memory.available, MAXIMUM_PAGES * PAGE_BYTES - HEAP_BASE);
    this.#grantPolls();
    if (!this.growHeap(heap.word(HEAP_END_POINTER))) throw process.job.budget.stop("memory");
    const stackBytes = blocking === "suspend" || hasDeepStack ? DEEP_STACK_BYTES : SHALLOW_STACK_BYTES;
    heap.setWord(runtime + Runtime.stackLimit, HEAP_BASE - stackBytes);
    machine.exports.newStackBelow.value = blocking === "suspend" ? HEAP_BASE - STACK_SEGMENT_BYTES : 0;
  }

  get #countdown(): number {
    return this.#realm.context + Context.pollCountdown;
  }

  #grantPolls(): void {
    const affordable = Math.floor(this.#process.job.budget.nextTank() / UNITS_PER_POLL) + 1;
    this.#pollsGranted = Math.min(affordable, ENGINE_COUNTDOWN - 1);
    this.#realm.heap.setWord(this.#countdown, this.#pollsGranted);
  }

  /** Bills all the fuel burnt so far. Throws if that passes the limit. */
  settle(): void {
    const left = this.#realm.heap.word(this.#countdown);
    const polls = Math.max(0, this.#pollsGranted - left);
    this.#pollsGranted -= polls;
    this.#process.job.budget.burn(polls * UNITS_PER_POLL);
    this.#tank.settle();
  }

  refuel(): void {
    this.settle();
    this.#tank.refill();
  }

  /** The interpreter's countdown has run out, or that of a regular expression or of a `vm` context. */
  interrupt(): void {
    const { heap } = this.#realm;
    if (heap.word(this.#countdown) === ENGINE_COUNTDOWN) heap.setWord(this.#countdown, 0);
    else this.#process.job.budget.burn(ENGINE_COUNTDOWN * UNITS_PER_POLL);
    this.refuel();
    this.#grantPolls();
  }

  growHeap(end: number): boolean {
    const { heap, machine } = this.#realm;
    const { memory, job } = this.#process;
    const most = this.#heapEnd + memory.available;
    if (!memory.claim(Math.max(0, end - this.#heapEnd))) return false;
    if (!heap.reach(end, most)) {
      memory.release(end - this.#heapEnd);
      job.budget.refusedBy = "memory";
      return false;
    }
    this.#heapEnd = Math.max(end, this.#heapEnd);
    machine.exports.heapPages.value = Math.floor(this.#heapEnd / PAGE_BYTES);
    return true;
  }
}
