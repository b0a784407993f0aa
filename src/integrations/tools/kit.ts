import { type Sandbox, SandboxError } from "sandglass";
import type * as z from "zod/mini";
import { type Definition, defineTool, refusal } from "./define.ts";
import { outputOf } from "./output.ts";
import type { Root } from "./root.ts";
import type { SandboxToolName, Tool, ToolError, ToolOptions } from "./types.ts";

/** What the tools of one sandbox share. */
export interface Kit {
  readonly box: Sandbox;
  readonly root: Root;
  readonly cap: number;
  readonly maxImages: number;
  readonly options: ToolOptions;
}

/** No other argument would help with these. */
const HOST_FAULTS = ["closed", "unavailable", "corrupt", "locked"];
/** Fields that hold nothing of a guest's or were checked already, and that would stop working if a short secret were masked in them. */
const OWN_FIELDS: ReadonlySet<string> = new Set(["cursor", "url", "type", "status", "stoppedBy", "mimeType", "base64"]);
/** The API's own hints name its functions, which a model cannot call. */
const HINTS: Partial<Record<SandboxError["code"], string>> = {
  file_not_found: "Use list_files to see what is there.",
  is_directory: "Use list_files for a folder.",
  edit_not_found: "Read the file again, and copy the text exactly, with its indentation.",
  edit_not_unique: "Add neighbouring lines to find, until it occurs once.",
  port_not_ready: "Start the server with start_process, and read process_logs if it fails.",
};

/** Masks every string in a tool's answer. A tool that cuts text must mask it first, since half a secret goes unseen. */
function masked(box: Sandbox, answer: unknown): unknown {
  if (typeof answer === "string") return box.mask(answer);
  if (Array.isArray(answer)) return answer.map((item) => masked(box, item));
  if (typeof answer !== "object" || answer === null) return answer;
  const mask = ([name, value]: [string, unknown]): [string, unknown] => [
    name,
    OWN_FIELDS.has(name) ? value : masked(box, value),
  ];
  return Object.fromEntries(Object.entries(answer).map(mask));
}

export function sandboxTool<Shape extends z.core.$ZodShape>(
  { box, cap, options }: Kit,
  definition: Definition<Shape, Record<string, unknown>> & { name: SandboxToolName },
): Tool {
  const explain = (error: unknown): ToolError => {
    if (!(error instanceof SandboxError) || HOST_FAULTS.includes(error.code)) throw error;
    const text = box.mask(`${error.message} ${HINTS[error.code] ?? error.hint}`);
    return { ...refusal(text), ...(error.result && outputOf(error.result, cap)) };
  };
  const perform: typeof definition.perform = (input, context) =>
    definition.perform(input, context).then((answer) => masked(box, answer) as typeof answer, explain);
  return defineTool({ ...definition, perform }, options);
}
