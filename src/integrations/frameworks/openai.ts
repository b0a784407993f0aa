import { type Tool as AgentTool, tool } from "@openai/agents";
import type { Sandbox } from "sandglass";
import * as plain from "sandglass/tools";

function fitted({ name, description, inputSchema, execute }: plain.Tool<object>): AgentTool {
  return tool({
    name,
    description,
    // Strict schemas cannot have optional fields. The tool checks its own arguments.
    strict: false,
    parameters: { ...inputSchema, additionalProperties: true },
    async execute(input, _context, details) {
      const { json, images } = plain.splitImages(await execute(input, { signal: details?.signal }));
      if (images.length === 0) return json;
      const parts = images.map(({ mimeType, base64 }) => ({
        type: "image",
        image: { mediaType: mimeType, data: base64 },
      }));
      return [{ type: "text", text: JSON.stringify(json) }, ...parts];
    },
  });
}

/** For `tools: [codeExecuteTool()]`. */
export function codeExecuteTool(options?: plain.CodeToolOptions): AgentTool {
  return fitted(plain.codeExecuteTool(options));
}

/** For `tools: sandboxTools(box)`. */
export function sandboxTools(box: Sandbox, options?: plain.SandboxToolOptions): AgentTool[] {
  return plain.sandboxTools(box, options).map(fitted);
}
