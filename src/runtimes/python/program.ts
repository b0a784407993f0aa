import { Loading } from "../../worker/loading/loading.ts";
import type { Process, Program, System } from "../../worker/process/process.ts";
import type { Task } from "../../worker/scheduling/task.ts";
import type loadPython from "./runtime.ts";

// All of Python that is in the kernel's own script. The rest is an asset, which pages without Python never fetch.

let runtime: Loading<Program> | undefined;

export function warmPython(system: System): Task<Program> {
  runtime ??= new Loading(function* (): Task<Program> {
    for (const name of ["python", "python-image", "python-library"] as const) system.assets.request(name);
    return yield* (yield* system.assets.script<typeof loadPython>("python-host"))(system);
  });
  return runtime.result();
}

/** The `python3` program. */
export function* python(process: Process): Task<number> {
  const loading = warmPython(process.system);
  return yield* (yield* runtime?.isDone ? loading : process.load(loading))(process);
}
