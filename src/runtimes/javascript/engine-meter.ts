import { FuelTank } from "../../limits/fuel-tank.ts";
import { MeterExport, TANK_UNITS } from "../../limits/meter-exports.ts";
import type { Process } from "../../worker/syscalls.ts";
import { Context, HEAP_BASE, HEAP_END_POINTER, MAXIMUM_PAGES, PAGE_BYTES, Runtime } from "./engine/layout.ts";
import { STACK_SEGMENT_BYTES } from "./engine/machine.ts";
import type { Realm } from "./engine/realm.ts";

/** The interpreter polls at each call and jump. This is about the instructions between two polls. */
const UNITS_PER_POLL = 100;
/** The cost model is an upper bound, and the parser and patterns burn the usual tank in some tens of microseconds. */
const TANK_SIZE = 4 * TANK_UNITS;
/** The engine resets its countdown to this just before it calls us. We always grant less, so it stands for zero. */
const ENGINE_COUNTDOWN = 10_000;

/** The most bytecode that may run between two checks of the limits: some tens of milliseconds. */
const MAX_UNCHECKED_BYTECODE = 10_000_000;
/** Below this, a function cannot shorten the countdown. */
const SHORT_FUNCTION_BYTES = MAX_UNCHECKED_BYTECODE / ENGINE_COUNTDOWN;

const DEEP_STACK_BYTES = 4 * 1024 * 1024;
/** The engine checks only its stack in memory. Each byte of that takes up to this many of the host's. */
const HOST_BYTES_PER_BYTE = 6;
/** The most that is granted on one measurement, which is also how far the engine's C code can recurse by itself. */
const MAX_GRANT_BYTES = 320 * 1024;
/** With less than this, the end is near and is not looked for again. */
const MIN_GRANT_BYTES = 8 * 1024;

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
    this.#tank = new FuelTank(machine.exports[MeterExport.fuel], process.fuel, TANK_SIZE);
    this.limitHeap();
    machine.exports.longestFunction.value = SHORT_FUNCTION_BYTES;
    this.watchContext(realm.context);
    if (!this.growHeap(heap.word(HEAP_END_POINTER))) throw process.outOfMemory();
    heap.setWord(runtime + Runtime.stackLimit, HEAP_BASE - DEEP_STACK_BYTES);
    machine.exports.newStackBelow.value = hasJspi ? HEAP_BASE - STACK_SEGMENT_BYTES : 0;
    if (!hasDeepStack) this.#grantStack(HEAP_BASE);
  }

  /** In a browser without JSPI: makes a call that has used a quarter of the last grant, on a new one. */
  callDeeper<Result>(call: () => Result): Result {
    const { machine, heap, runtime } = this.#realm;
    const { newStackBelow, stackPointer } = machine.exports;
    const limit = heap.word(runtime + Runtime.stackLimit);
    const boundary = newStackBelow.value;
    this.#grantStack(stackPointer.value);
    const result = call();
    heap.setWord(runtime + Runtime.stackLimit, limit);
    newStackBelow.value = boundary;
    return result;
  }

  /**
   * Lets the engine go as far below `top` as is safe whatever it does there. Most code takes much less of the host's
   * stack than that, so measuring again on the way down lets it use nearly all, and still end in its own RangeError.
   */
  #grantStack(top: number): void {
    const { machine, heap, runtime } = this.#realm;
    const room = this.#process.stackRoom(HEAP_BASE - top, MAX_GRANT_BYTES * HOST_BYTES_PER_BYTE);
    const bytes = Math.max(MIN_GRANT_BYTES, Math.floor(room / HOST_BYTES_PER_BYTE));
    const limit = Math.max(top - bytes, HEAP_BASE - DEEP_STACK_BYTES);
    heap.setWord(runtime + Runtime.stackLimit, limit);
    machine.exports.newStackBelow.value = bytes > MIN_GRANT_BYTES ? top - (bytes >> 2) : 0;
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
