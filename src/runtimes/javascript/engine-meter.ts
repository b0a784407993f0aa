import { FuelTank } from "../../limits/fuel-tank.ts";
import { MeterExport } from "../../limits/meter-exports.ts";
import type { Process } from "../../worker/syscalls.ts";
import { Context, HEAP_BASE, HEAP_END_POINTER, MAXIMUM_PAGES, PAGE_BYTES, Runtime } from "./engine/layout.ts";
import { STACK_SEGMENT_BYTES } from "./engine/machine.ts";
import type { Realm } from "./engine/realm.ts";

/** The interpreter polls at each call and jump. This is about the instructions between two polls. */
const UNITS_PER_POLL = 100;
/** The engine resets its countdown to this just before it calls us. We always grant less, so it stands for zero. */
const ENGINE_COUNTDOWN = 10_000;

/** The most bytecode that may run between two checks of the limits: some tens of milliseconds. */
const MAX_UNCHECKED_BYTECODE = 10_000_000;
/** Below this, a function cannot shorten the countdown. */
const SHORT_FUNCTION_BYTES = MAX_UNCHECKED_BYTECODE / ENGINE_COUNTDOWN;

const DEEP_STACK_BYTES = 4 * 1024 * 1024;
/** Runs out before a browser worker's own stack does. */
const SHALLOW_STACK_BYTES = 96 * 1024;

/** Holds one engine instance to its process's fuel, memory and stack. */
export class EngineMeter {
  readonly #realm: Realm;
  readonly #process: Process;
  readonly #tank: FuelTank;
  /** Each context counts its own polls down. This holds where each stood when it was last billed. */
  readonly #countdowns = new Map<number, number>();
  #heapEnd = HEAP_BASE;

  constructor(realm: Realm, process: Process) {
    const { machine, heap, runtime } = realm;
    const { hasJspi, hasDeepStack } = process.loader;
    this.#realm = realm;
    this.#process = process;
    this.#tank = new FuelTank(machine.exports[MeterExport.fuel], process.fuel);
    this.limitHeap();
    machine.exports.longestFunction.value = SHORT_FUNCTION_BYTES;
    this.watchContext(realm.context);
    if (!this.growHeap(heap.word(HEAP_END_POINTER))) throw process.outOfMemory();
    const stackBytes = hasJspi || hasDeepStack ? DEEP_STACK_BYTES : SHALLOW_STACK_BYTES;
    heap.setWord(runtime + Runtime.stackLimit, HEAP_BASE - stackBytes);
    machine.exports.newStackBelow.value = hasJspi ? HEAP_BASE - STACK_SEGMENT_BYTES : 0;
  }

  /** Again for each cell, whose limit is its own. */
  limitHeap(): void {
    const allowed = this.#process.memory.available + this.#heapEnd - HEAP_BASE;
    this.#realm.machine.exports.heapLimit.value = Math.min(allowed, MAXIMUM_PAGES * PAGE_BYTES - HEAP_BASE);
  }

  watchContext(context: number): void {
    this.#grantPolls(context, ENGINE_COUNTDOWN - 1);
  }

  #grantPolls(context: number, most: number): void {
    const affordable = Math.floor(this.#process.fuel.nextTank() / UNITS_PER_POLL) + 1;
    const timely = Math.ceil(MAX_UNCHECKED_BYTECODE / this.#realm.machine.exports.longestFunction.value);
    const polls = Math.min(most, affordable, timely);
    this.#countdowns.set(context, polls);
    this.#realm.heap.setWord(context + Context.pollCountdown, polls);
  }

  /** Bills all the fuel burnt so far. Throws if that passes the limit. */
  settle(): void {
    let polls = 0;
    for (const [context, before] of this.#countdowns) {
      const left = this.#realm.heap.word(context + Context.pollCountdown) % ENGINE_COUNTDOWN;
      polls += Math.max(0, before - left);
      this.#countdowns.set(context, left);
    }
    this.#process.fuel.burn(polls * UNITS_PER_POLL);
    this.#tank.settle();
  }

  refuel(): void {
    this.settle();
    this.#tank.refill();
    // A countdown that is under way is never lengthened: only its end can enforce a `vm` timeout.
    for (const [context, left] of this.#countdowns) this.#grantPolls(context, left || ENGINE_COUNTDOWN - 1);
  }

  growHeap(end: number): boolean {
    const { heap, machine } = this.#realm;
    const grow = (maxBytes: number): boolean => heap.reach(end, this.#heapEnd + maxBytes);
    if (!this.#process.memory.claimGrowth(Math.max(0, end - this.#heapEnd), grow)) return false;
    this.#heapEnd = Math.max(end, this.#heapEnd);
    machine.exports.heapPages.value = Math.floor(this.#heapEnd / PAGE_BYTES);
    return true;
  }
}
