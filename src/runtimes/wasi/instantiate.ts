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
