import { Hook, MeterExport } from "../../../limits/meter-exports.ts";
import { promising, Suspending } from "../../../worker/syscalls.ts";
import { GuestMemory } from "./memory.ts";

type Evaluate = (thread: number, frame: number, throws: number) => number;

interface EngineExports {
  readonly [MeterExport.fuel]: WebAssembly.Global<"i32">;
  readonly [MeterExport.hooks]: WebAssembly.Table;
  readonly memory: WebAssembly.Memory;
  readonly evaluate: Evaluate;
  main(launchBytes: number, hasJspi: number): void;
  start(launchBytes: number, hasJspi: number): void;
  refuel(): void;
  wipe(from: number, to: number): void;
}

/** Answers the imports that imports.wat lists. */
export interface Driver {
  call(name: string, args: never[]): unknown;
  refuel(): number;
  pause(): Promise<void>;
  resume(): number;
  /** How much further the engine's stack in memory may grow, `depth` bytes down, before the host's is at risk. */
  grantStack(depth: number, wantedBytes: number): number;
}

/** One instance of CPython. Until it is linked, all of its state is in its memory or is set by `main`. */
export class Machine {
  readonly exports: EngineExports;
  readonly memory: GuestMemory;
  readonly main: (...args: Parameters<EngineExports["main"]>) => unknown;
  readonly start: Machine["main"];
  driver: Driver | undefined;
  /** Set once native code is linked in. Its table and its instances are then one process's, and it is never used again. */
  isLinked = false;
  readonly #evaluateOnNewStack: (...args: Parameters<Evaluate>) => unknown;

  constructor(module: WebAssembly.Module, canSuspend: boolean) {
    const instance = new WebAssembly.Instance(module, { host: this.#imports(module, canSuspend) });
    const exports = instance.exports as unknown as EngineExports;
    exports[MeterExport.hooks].set(Hook.refuel, exports.refuel);
    this.exports = exports;
    this.memory = new GuestMemory(exports.memory);
    this.main = canSuspend ? promising(exports.main) : exports.main;
    this.start = canSuspend ? promising(exports.start) : exports.start;
    this.#evaluateOnNewStack = canSuspend ? promising(exports.evaluate) : exports.evaluate;
  }

  #imports(module: WebAssembly.Module, canSuspend: boolean): WebAssembly.ModuleImports {
    const driver = (): Driver => this.driver as Driver;
    const suspending = (call: (...args: never[]) => unknown): WebAssembly.ImportValue =>
      canSuspend ? new Suspending(call) : call;
    const calls = WebAssembly.Module.imports(module).map(({ name }) => [
      name,
      (...args: never[]): unknown => driver().call(name, args),
    ]);
    return {
      ...Object.fromEntries(calls),
      refuel: (): number => driver().refuel(),
      resume: (): number => driver().resume(),
      grantStack: (depth: number, wantedBytes: number): number => driver().grantStack(depth, wantedBytes),
      pause: suspending(() => driver().pause()),
      evaluateOnNewStack: suspending((...args: Parameters<Evaluate>) => this.#evaluateOnNewStack(...args)),
    };
  }
}
