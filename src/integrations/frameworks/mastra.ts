import { createTool, type Tool as MastraTool } from "@mastra/core/tools";
import type { Sandbox } from "sandglass";
import * as plain from "sandglass/tools";

function fitted({ name, description, inputSchema, execute }: plain.Tool<object>): MastraTool {
  return createTool({
    id: name,
    description,
    inputSchema,
    async execute(input, { abortSignal, writer } = {} as never): Promise<object> {
      // Mastra's writer takes one write at a time.
      let written: Promise<unknown> = Promise.resolve();
      const onOutput: plain.ToolContext["onOutput"] = (chunk): void => {
        written = written.then(() => writer?.write(chunk)).catch(() => {});
      };
      const result = await execute(input, { signal: abortSignal, onOutput });
      await written;
      return result;
    },
  }) as MastraTool;
}

/** For `tools: { code_execute_sandbox: codeExecuteTool() }`. */
export function codeExecuteTool(options?: plain.CodeToolOptions): MastraTool {
  return fitted(plain.codeExecuteTool(options));
}

/** For `tools: sandboxTools(box)`. */
export function sandboxTools(box: Sandbox, options?: plain.SandboxToolOptions): Record<string, MastraTool> {
  return Object.fromEntries(plain.sandboxTools(box, options).map((each) => [each.name, fitted(each)]));
}
