import type { Loader, Process, Program, Task } from "../../worker/syscalls.ts";
import { Engine } from "./engine/engine.ts";

export default function* loadPython(loader: Loader): Task<Program> {
  const engine = yield* Engine.load(loader);
  return function* (process: Process): Task<never> {
    return yield* (yield* engine.open(process)).run();
  };
}
