import { FuelTank } from "../../limits/fuel-tank.ts";
import { withRoom } from "../../worker/instances.ts";
import type { Process } from "../../worker/process.ts";
import type { Task } from "../../worker/task.ts";
import { CannotStart } from "./ending.ts";

/** Makes an instance of a guest's module, off the clock. */
export function* instantiate(
  process: Process,
  module: WebAssembly.Module,
  imports: WebAssembly.Imports,
): Task<WebAssembly.Instance> {
  try {
    return yield* process.load(withRoom(process.system, () => new WebAssembly.Instance(module, imports)));
  } catch (error) {
    if (!(error instanceof WebAssembly.LinkError || error instanceof WebAssembly.RuntimeError)) throw error;
    throw new CannotStart(error.message.replace(/^WebAssembly\.Instance\(\): /, ""));
  }
}

/** From here on, the instance's fuel is the process's. */
export function openTank(process: Process, fuel: WebAssembly.Global<"i32">): FuelTank {
  const tank = new FuelTank(fuel, process.job.budget);
  process.settleFuel = (): void => tank.settle();
  return tank;
}
