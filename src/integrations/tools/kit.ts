import { type Sandbox, SandboxError } from "sandglass";
import type * as z from "zod/mini";
import { type Definition, defineTool, refusal } from "./define.ts";
import type { Root } from "./root.ts";
import type { SandboxToolName, Tool, ToolError, ToolOptions } from "./types.ts";

/** What the tools of one sandbox share. */
export interface Kit {
  readonly box: Sandbox;
  readonly root: Root;
  readonly cap: number;
  readonly options: ToolOptions;
}

/** No other argument would help with these. */
const HOST_FAULTS = ["closed", "unavailable", "corrupt", "locked"];
/** The API's own hints name its functions, which a model cannot call. */
const HINTS: Partial<Record<SandboxError["code"], string>> = {
  file_not_found: "Use list_files to see what is there.",
  is_directory: "Use list_files for a folder.",
  edit_not_found: "Read the file again, and copy the text exactly, with its indentation.",
  edit_not_unique: "Add neighbouring lines to find, until it occurs once.",
  port_not_ready: "Start the server with start_process, and read process_logs if it fails.",
};

export function sandboxTool<Shape extends z.core.$ZodShape>(
  { options }: Kit,
  definition: Definition<Shape, Record<string, unknown>> & { name: SandboxToolName },
): Tool {
  const explain = (error: unknown): ToolError => {
    if (!(error instanceof SandboxError) || HOST_FAULTS.includes(error.code)) throw error;
    return refusal(`${error.message} ${HINTS[error.code] ?? error.hint}`);
  };
  const perform: typeof definition.perform = (input, context) => definition.perform(input, context).catch(explain);
  return defineTool({ ...definition, perform }, options);
}
