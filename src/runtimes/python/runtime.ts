import type { Process, System } from "../../worker/process.ts";
import { Engine } from "./engine/engine.ts";
import { GuestDriver } from "./guest-driver.ts";

let loading: Promise<Engine> | undefined;
let engine: Engine;

/** A failure is not kept, so that a later run can try again. */
async function load(system: System): Promise<void> {
  loading ??= Engine.load(system);
  try {
    engine = await loading;
  } catch (error) {
    loading = undefined;
    throw error;
  }
}

/** Ends by throwing: `Exited`, or whatever stopped the process. */
async function run(process: Process): Promise<never> {
  const machine = await process.load(engine.acquire());
  // Resetting takes longer than a short run does, so the result goes out first.
  process.job.cleanUps.push(() => engine.release(machine));
  return new GuestDriver(machine, engine.library, process).run();
}

export default { load, run };
