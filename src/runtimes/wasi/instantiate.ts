import { FuelTank } from "../../limits/fuel-tank.ts";
import { TANK_UNITS } from "../../limits/meter-exports.ts";
import type { Process, Task } from "../../worker/syscalls.ts";
import type { Executable } from "./compile.ts";
import { CannotStart } from "./ending.ts";

/** The cost model is an upper bound, and Go's programs burn the usual tank in some tens of microseconds. */
const TANK_SIZE = 4 * TANK_UNITS;

/** Makes an instance of a guest's module. That is on the clock, since a guest can start a large one again and again. */
export function* instantiate(
  process: Process,
  { module }: Executable,
  imports: WebAssembly.Imports,
): Task<WebAssembly.Instance> {
  try {
    return yield* process.loader.withRoom(() => new WebAssembly.Instance(module, imports));
  } catch (error) {
    if (error instanceof WebAssembly.LinkError) {
      throw new CannotStart(error.message.replace(/^WebAssembly\.Instance\(\): /, ""));
    }
    // No code has run yet, so there is only one kind of trap. Firefox does not name it.
    throw error instanceof WebAssembly.RuntimeError
      ? new CannotStart("a segment lies outside its memory or table")
      : error;
  }
}

/** From here on, the instance's fuel is the process's. */
export function openTank(process: Process, fuel: WebAssembly.Global<"i32">): FuelTank {
  const tank = new FuelTank(fuel, process.fuel, TANK_SIZE);
  process.settleFuel = (): void => tank.settle();
  return tank;
}
