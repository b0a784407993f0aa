import type { Limits, OutputChunk, RunOptions, RunResult, Workspace } from "sandglass";

/** A call that was not carried out, with text that tells the model why and what to try. */
export interface ToolError {
  error: string;
}

export interface ToolContext {
  /** Stops the call's run. `abortSignal` is the same, under the name that some frameworks use. */
  signal?: AbortSignal;
  abortSignal?: AbortSignal;
  /** Gets a run's output as it is written, up to the cap. */
  onOutput?: (chunk: Pick<OutputChunk, "stream" | "text">) => void;
}

export interface Tool<Output extends object = Record<string, unknown>> {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema. */
  readonly inputSchema: { type: "object"; properties: Record<string, object>; required: string[] };
  /** Resolves to JSON. It rejects only for the host's own mistakes and faults. */
  execute(input: unknown, context?: ToolContext): Promise<Output | ToolError>;
}

export interface ToolOptions {
  /** Asked before each valid call. Only `true` lets it go ahead, and a string is the reason that the model gets. */
  approve?: (call: { tool: string; input: Record<string, unknown> }) => boolean | string | Promise<boolean | string>;
  /** 16 000. About how much text one call returns. */
  maxOutputCharacters?: number;
  /** 4. How many pictures one call returns. Give 0 for a model that cannot see. */
  maxImages?: number;
}

/** A PNG, JPEG, GIF or WebP. Give it to the model as an image, and not as text: see `splitImages`. */
export interface Picture {
  mimeType: string;
  base64: string;
  /** If it is a file. */
  path?: string;
}

/** What a run displayed or drew. Each field is there only if there is something in it. */
export interface Shown {
  images?: Picture[];
  imagesLeftOut?: number;
  /** The text of those that are no pictures. */
  displays?: string[];
  displaysLeftOut?: number;
}

export interface RunOutput extends Pick<RunResult, "stdout" | "stderr" | "exitCode" | "stoppedBy"> {}

/** A file comes with `text` or `base64` if it fits under the cap. */
export interface Artifact {
  size: number;
  text?: string;
  base64?: string;
}

export interface CodeOutput extends RunOutput, Shown {
  artifacts: Record<string, Artifact>;
  /** How many more files there were, if they were too many to name. */
  artifactsLeftOut?: number;
}

export interface CodeToolOptions extends ToolOptions, Workspace, Limits, Pick<RunOptions, "env" | "deterministic"> {
  /** The limits may stand here or beside the other options. `timeoutMs` (120 000) caps what the model asks for. */
  limits?: Limits;
  /** Gets each run's whole result, with no cap. */
  onResult?: (result: RunResult) => void;
}

export type SandboxToolName =
  | "run"
  | "read_file"
  | "write_file"
  | "edit_file"
  | "list_files"
  | "search"
  | "changes"
  | "start_process"
  | "process_logs"
  | "stop_process"
  | "preview";

export interface SandboxToolOptions extends ToolOptions {
  /** The tools to make: all of them by default. */
  allow?: readonly SandboxToolName[];
  /** Where commands and relative paths start. The file tools refuse all that is outside it. */
  root?: string;
}
