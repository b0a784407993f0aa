export { codeExecuteTool } from "./code-execute.ts";
export { sandboxTools } from "./sandbox-tools.ts";
export { splitImages } from "./split-images.ts";
export type {
  Artifact,
  CodeOutput,
  CodeToolOptions,
  Picture,
  SandboxToolName,
  SandboxToolOptions,
  Tool,
  ToolContext,
  ToolError,
} from "./types.ts";
