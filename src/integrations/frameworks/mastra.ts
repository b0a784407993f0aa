import { createTool, type Tool as MastraTool } from "@mastra/core/tools";
import type { Sandbox } from "sandglass";
import * as plain from "sandglass/tools";

/**
 * The tool checks its own arguments. Mastra's check would tell the model only "invalid", as it does for any tool that has a
 * `toModelOutput`. So this is a Standard Schema that accepts anything, and for early versions a plain JSON Schema too.
 */
function uncheckedSchema<Schema extends object>(schema: Schema): Schema {
  const copy = (): Schema => structuredClone(schema);
  const standard = {
    version: 1,
    vendor: "sandglass",
    validate: (value: unknown): object => ({ value }),
    jsonSchema: { input: copy, output: copy },
  };
  return Object.defineProperty(copy(), "~standard", { value: standard });
}

function fitted({ name, description, inputSchema, execute }: plain.Tool<object>): MastraTool {
  return createTool({
    id: name,
    description,
    inputSchema: uncheckedSchema(inputSchema),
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
    toModelOutput(result: unknown): object {
      const { json, images } = plain.splitImages(result as object);
      if (images.length === 0) return { type: "json", value: json };
      const parts = images.map(({ mimeType, base64 }) => ({ type: "media", mediaType: mimeType, data: base64 }));
      return { type: "content", value: [{ type: "text", text: JSON.stringify(json) }, ...parts] };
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
