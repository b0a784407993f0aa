import type { Process } from "../../worker/process.ts";
import { CannotStart } from "./ending.ts";

/** Makes an instance of a guest's module. */
export async function instantiate(
  _process: Process,
  module: WebAssembly.Module,
  imports: WebAssembly.Imports,
): Promise<WebAssembly.Instance> {
  try {
    return new WebAssembly.Instance(module, imports);
  } catch (error) {
    if (error instanceof WebAssembly.LinkError || error instanceof WebAssembly.RuntimeError) {
      throw new CannotStart(error.message.replace(/^WebAssembly\.Instance\(\): /, ""));
    }
    throw error;
  }
}
