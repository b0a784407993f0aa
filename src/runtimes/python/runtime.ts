import type { Process, Program, System } from "../../worker/process/process.ts";
import type { Task } from "../../worker/scheduling/task.ts";
import { Engine } from "./engine/engine.ts";
import { GuestDriver } from "./guest-driver.ts";

export default function* loadPython(system: System): Task<Program> {
  const engine = yield* Engine.load(system);
  return function* (process: Process): Task<never> {
    const machine = engine.takeIdle(process.memory.available) ?? (yield* process.load(engine.create(system)));
    // Resetting takes longer than a short run does, so the result goes out first.
    process.cleanUps.push(() => engine.release(machine));
    return yield* new GuestDriver(machine, engine.library, process).run();
  };
}
