export { codeExecuteTool } from "./code-execute.ts";
export { sandboxTools } from "./sandbox-tools.ts";
export type {
  Artifact,
  CodeOutput,
  CodeToolOptions,
  SandboxToolName,
  SandboxToolOptions,
  Tool,
  ToolContext,
  ToolError,
} from "./types.ts";
