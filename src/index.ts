export { SandboxError } from "./errors.ts";
export type { Limits } from "./limits/limits.ts";
export { createSandbox, run } from "./sandbox/create.ts";
export type { FileInfo, FileMap, Files, Match } from "./sandbox/files-types.ts";
export { configure, preload } from "./sandbox/setup.ts";
export type {
  Capability,
  Command,
  Language,
  OutputChunk,
  Process,
  ProcessInfo,
  Run,
  RunOptions,
  RunResult,
  Sandbox,
  SandboxOptions,
  StartOptions,
  Terminal,
  Workspace,
} from "./sandbox/types.ts";
