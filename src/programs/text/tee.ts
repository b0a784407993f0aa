import { Signal, type Task } from "../../worker/syscalls.ts";
import { quoteIfNeeded, strerror } from "../kit/messages.ts";
import { type Tool, utility } from "../kit/tool.ts";

export const tee = utility(function* (tool: Tool): Task<void> {
  const options = tool.options("a|append i|ignore-interrupts");
  if (options.has("i")) tool.process.signals.set(Signal.INT, "ignore");
  const outputs = new Map([[tool.out, "standard output"]]);
  for (const name of options.operands) {
    try {
      outputs.set(tool.create(name, options.has("a")), name);
    } catch (error) {
      yield* tool.complain(`${quoteIfNeeded(name)}: ${strerror(error)}`);
    }
  }
  const reader = tool.open("-");
  for (let bytes = yield* reader.bytes(); bytes && outputs.size > 0; bytes = yield* reader.bytes()) {
    for (const [writer, name] of outputs) {
      try {
        yield* writer.writeBytes(bytes);
      } catch (error) {
        outputs.delete(writer);
        yield* tool.complain(`${quoteIfNeeded(name)}: ${strerror(error)}`);
      }
    }
  }
});
