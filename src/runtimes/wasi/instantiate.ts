import { withRoom } from "../../worker/instances.ts";
import type { Process } from "../../worker/process.ts";
import { CannotStart } from "./ending.ts";

/** Makes an instance of a guest's module, off the clock. */
export async function instantiate(
  process: Process,
  module: WebAssembly.Module,
  imports: WebAssembly.Imports,
): Promise<WebAssembly.Instance> {
  const { budget } = process.job;
  budget.pauseTimer();
  try {
    return await process.load(withRoom(() => new WebAssembly.Instance(module, imports)));
  } catch (error) {
    if (!(error instanceof WebAssembly.LinkError || error instanceof WebAssembly.RuntimeError)) throw error;
    throw new CannotStart(error.message.replace(/^WebAssembly\.Instance\(\): /, ""));
  } finally {
    budget.startTimer();
  }
}
