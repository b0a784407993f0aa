import type { Loader, Process, Program, Task } from "../../worker/syscalls.ts";
import { Engine } from "./engine/engine.ts";
import { rehearse } from "./rehearsal.ts";

export default function* loadPython(loader: Loader): Task<Program> {
  const engine = yield* Engine.load(loader);
  function* python(process: Process): Task<never> {
    return yield* (yield* engine.open(process)).run();
  }
  let needsRehearsal = !loader.hasDeepStack;
  return function* (process: Process): Task<never> {
    if (needsRehearsal) {
      needsRehearsal = false;
      yield* process.load(rehearse(process, python));
    }
    return yield* python(process);
  };
}
