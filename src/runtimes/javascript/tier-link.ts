import { SandboxError } from "../../errors.ts";
import { Loading, type Process, type Task } from "../../worker/syscalls.ts";
import type { Invocation } from "./command-line.ts";
import { Bytecode, FunctionCode, HAS_DEBUG_FLAG, JsObject, WARM_HEAT } from "./engine/layout.ts";
import type { Machine } from "./engine/machine.ts";
import type Tier from "./tier/tier.ts";
import type { TierMode } from "./tier/tier.ts";

// All of the second tier that is in the kernel's own script: when to load the rest.

/** About 25 ms of the interpreter's work. Loading and starting the compiler takes longer than a shorter program does. */
const FIRST_FUEL = 100_000_000;

/** V8's flags for the same purposes. */
const FLAGS: Readonly<Record<string, TierMode | "off">> = {
  jitless: "off",
  "always-turbofan": "eager",
  "always-sparkplug": "immediate",
};

let support: Loading<WebAssembly.Module> | undefined;

export class TierLink {
  readonly #machine: Machine;
  readonly #process: Process;
  readonly #firstFuel: number;
  #mode: TierMode | "off";
  #tier: Tier | undefined;

  constructor(machine: Machine, process: Process, settings: Invocation["settings"]) {
    const flags = settings.map(([name]) => name);
    this.#machine = machine;
    this.#process = process;
    this.#mode = FLAGS[flags.findLast((flag) => Object.hasOwn(FLAGS, flag)) ?? ""] ?? "usual";
    this.#firstFuel = process.usage.fuelUsed + FIRST_FUEL;
    machine.exports.eagerHeat.value = this.#mode === "usual" || this.#mode === "off" ? -1 : 0;
  }

  /** Answers the engine's `tierUp`: see engine/patches/second-tier.wat. Every choice here goes by counts. */
  *tierUp(callee: number, offset: number, depth: number): Task<number> {
    const { heap, isNested } = this.#machine;
    const bytecode = heap.word(callee + JsObject.data);
    if (offset >= 0) {
      this.#tier?.compile(bytecode, offset, depth);
      return 0;
    }
    const isLibrary = (heap.view.getUint8(bytecode + Bytecode.flags) & HAS_DEBUG_FLAG) === 0;
    const isWarm = heap.view.getUint16(bytecode + FunctionCode.heat, true) > WARM_HEAT;
    const isDue = this.#mode === "usual" ? this.#process.usage.fuelUsed >= this.#firstFuel : isWarm || !isLibrary;
    // Nothing can wait for an asset inside another of the host's calls.
    if (isDue && !isNested && !this.#tier && this.#mode !== "off") yield* this.#load(this.#mode);
    if (isDue && this.#tier) return this.#tier.watch(bytecode);
    heap.view.setUint16(bytecode + FunctionCode.heat, 1, true);
    return 0;
  }

  *#load(mode: TierMode): Task<void> {
    const process = this.#process;
    const { loader } = process;
    support ??= new Loading(() => loader.compileEngine("tier-support"));
    try {
      loader.assets.request("tier-support");
      const LoadedTier = yield* process.script<typeof Tier>("tier");
      const module = yield* support.isDone ? support.result() : process.load(support.result());
      this.#machine.hasCompiled = true;
      this.#tier = new LoadedTier(this.#machine, process, module, mode);
    } catch (error) {
      // Offline, the interpreter gives the same output. It burns other fuel, which a deterministic run must not.
      if (!(error instanceof SandboxError) || process.clock.skipTo) throw error;
      this.#mode = "off";
    }
  }
}
