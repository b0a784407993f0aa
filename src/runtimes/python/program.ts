import { type Loader, Loading, type Process, type Program, type Task } from "../../worker/syscalls.ts";
import type loadPython from "./runtime.ts";

// All of Python that is in the kernel's own script. The rest is an asset, which pages without Python never fetch.

let runtime: Loading<Program> | undefined;

export function warmPython(loader: Loader): Task<Program> {
  runtime ??= new Loading(function* (): Task<Program> {
    for (const name of ["python", "python-image", "python-library"] as const) loader.assets.request(name);
    return yield* (yield* loader.assets.script<typeof loadPython>("python-host"))(loader);
  });
  return runtime.result();
}

/** The `python3` program. */
export function* python(process: Process): Task<number> {
  const loading = warmPython(process.loader);
  return yield* (yield* runtime?.isDone ? loading : process.load(loading))(process);
}
