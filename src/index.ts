export { SandboxError } from "./errors.ts";
export type { Limits } from "./protocol/limits.ts";
export { createSandbox, run } from "./sandbox/api/create.ts";
export type * from "./sandbox/api/exchange-types.ts";
export { configure, preload } from "./sandbox/api/setup.ts";
export { localStore, memoryStore } from "./sandbox/api/store.ts";
export type {
  AuditEvent,
  Capability,
  CellResult,
  CellRun,
  Command,
  Interpreter,
  Language,
  OutputChunk,
  Process,
  ProcessInfo,
  Run,
  RunOptions,
  RunResult,
  Runtime,
  Sandbox,
  SandboxFilter,
  SandboxInfo,
  SandboxOptions,
  SnapshotInfo,
  StartOptions,
  Store,
  Terminal,
  TerminalOptions,
  Workspace,
} from "./sandbox/api/types.ts";
export type {
  Changes,
  ChangesOptions,
  FileEvent,
  FileInfo,
  FileMap,
  Files,
  Match,
  SearchOptions,
} from "./sandbox/files/types.ts";
export { listSandboxes, reapSandboxes } from "./sandbox/lifecycle/listing.ts";
export { packageHosts } from "./sandbox/network/package-hosts.ts";
export type * from "./sandbox/network/preview-types.ts";
