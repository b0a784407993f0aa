import * as errors from "../../errors.ts";
import * as errno from "../../fs/errno.ts";
import * as inodeFile from "../../worker/files/inode-file.ts";
import * as instances from "../../worker/instances.ts";
import type { Process, System } from "../../worker/process.ts";
import * as processes from "../../worker/process.ts";
import * as scheduler from "../../worker/scheduler.ts";
import type PythonRuntime from "./runtime.ts";

// All of Python that is in the kernel's own script. The rest is an asset, which pages without Python never fetch.

/** Copies would have their own state and fail `instanceof`, so scripts/build/python.ts has the asset use these. */
const KERNEL_MODULES = { ...errors, ...errno, ...inodeFile, ...instances, ...processes, ...scheduler };

let runtime: typeof PythonRuntime | undefined;

export async function warmPython(system: System): Promise<typeof PythonRuntime> {
  const { assets } = system;
  for (const name of ["python", "python-image", "python-library"] as const) assets.request(name);
  const source = await assets.load("python-host");
  Object.assign(globalThis, { sandglassKernel: KERNEL_MODULES });
  const loaded = assets.evaluate<typeof PythonRuntime>("python-host", source);
  await loaded.load(system);
  runtime = loaded;
  return loaded;
}

/** The `python3` program. */
export async function python(process: Process): Promise<number> {
  return (runtime ?? (await process.load(warmPython(process.system)))).run(process);
}
