import type { Loader, Process, Program, Task } from "../../worker/syscalls.ts";
import { Engine } from "./engine/engine.ts";
import { GuestDriver } from "./guest-driver.ts";

export default function* loadPython(loader: Loader): Task<Program> {
  const engine = yield* Engine.load(loader);
  return function* (process: Process): Task<never> {
    const machine = engine.takeIdle(process.memory.available) ?? (yield* process.load(engine.create(loader)));
    // Resetting takes longer than a short run does, so the result goes out first.
    process.cleanUps.push(() => engine.release(machine));
    return yield* new GuestDriver(machine, engine.library, process).run();
  };
}
