import type { Limits, StopReason } from "../limits/limits.ts";
import type { FileMap, Files } from "./files-types.ts";

/**
 * A shell line, an argv that no shell reads, or a snippet. A snippet runs as `main.<ext>` in the cwd, a file that only
 * its own process can open: it replaces nothing and is in no listing or artifact.
 */
export type Command = string | readonly string[] | { language: Language; code: string };
/** Usual aliases (js, node, ts, py, sh, any letter case) are accepted at run time. */
export type Language = "javascript" | "typescript" | "python" | "bash";

export interface RunOptions extends Limits {
  /** `/workspace`, which is also where relative paths start. */
  cwd?: string;
  env?: Record<string, string>;
  /** Text or bytes are followed by end of file. An iterable is live input: reads block until it yields. */
  stdin?: string | Uint8Array | AsyncIterable<string | Uint8Array>;
  signal?: AbortSignal;
  /** Virtual clock and seeded randomness: the same input gives the same output and the same `fuelUsed`. */
  deterministic?: boolean | { seed?: number; now?: number };
}

/** Starts at once. Await it, iterate it, or both. */
export interface Run extends Promise<RunResult>, AsyncIterable<OutputChunk> {
  stop(): Promise<RunResult>;
}

export interface OutputChunk {
  stream: "stdout" | "stderr";
  text: string;
  bytes: Uint8Array;
}

/** Whatever a guest does ends as a result, never as a thrown error. */
export interface RunResult {
  ok: boolean;
  /** Null when the run was stopped. */
  exitCode: number | null;
  /** Why it was stopped; else, beside a failing exit code, the limit that last refused a request. */
  stoppedBy: StopReason | null;
  timedOut: boolean;
  stdout: string;
  stderr: string;
  /** Both streams, in the order written. */
  output: string;
  truncated: boolean;
  /** The time that counted toward `timeoutMs`. */
  durationMs: number;
  fuelUsed: number;
  peakMemoryBytes: number;
  /** Files under `/workspace` that the run added or changed, by relative path. Copied when first read. */
  artifacts: Record<string, Uint8Array>;
}

export interface Workspace {
  /** The bytes of `export()`, or any .tar or .tar.gz (unpacked in `/workspace`). */
  from?: Uint8Array;
  files?: FileMap;
  /** 256 MiB. */
  diskBytes?: number;
  /** 100 000. */
  maxFiles?: number;
  network?: "none";
}

export interface SandboxOptions extends Workspace {
  env?: Record<string, string>;
  /** Defaults for each run. */
  limits?: Limits;
}

export interface Sandbox extends AsyncDisposable {
  readonly id: string;
  readonly state: "running" | "closed";
  /** What works on this host. Asking for anything else throws `unsupported`. */
  readonly capabilities: ReadonlySet<Capability>;
  readonly files: Files;

  /** Each run is a fresh process; only files carry over. Runs may overlap. */
  run(command: Command, options?: RunOptions): Run;
  /** Each value becomes one quoted word; an array becomes several. */
  $(strings: TemplateStringsArray, ...values: unknown[]): Run;
  /** An interactive shell with echo, line editing and Ctrl-C, to wire to xterm.js. */
  terminal(size: { cols: number; rows: number }): Promise<Terminal>;

  /** A background process, with no time limit unless one is given. Resolves once it is ready. */
  start(command: Command, options?: StartOptions): Promise<Process>;
  process(name: string): Process;
  processes(): Promise<ProcessInfo[]>;

  /** Stops the runs, then replaces every file. A damaged archive changes nothing. */
  restore(from: Uint8Array): Promise<void>;
  /** An independent copy, in constant time. */
  fork(): Promise<Sandbox>;
  /** Every file outside `/tmp` and `/dev` as a .tar.gz, times left out. Within a release, equal files give equal bytes. */
  export(): Promise<Uint8Array>;
  /** Stops the runs and lets go of the files. */
  close(): Promise<void>;
  destroy(): Promise<void>;
}

/** "suspend": running guests take turns, as an endless pipe between two engines needs. */
export type Capability = "suspend" | "live-stdin" | "sync-subprocess" | "deep-stack";

export interface Terminal {
  write(keys: string): void;
  /** The first listener also gets what was shown before it. Returns the function that stops listening. */
  onData(listener: (text: string) => void): () => void;
  resize(cols: number, rows: number): void;
  close(): Promise<void>;
  /** The shell's exit code, or null if it was stopped. */
  readonly exited: Promise<number | null>;
}

export interface StartOptions extends RunOptions {
  name?: string;
  /** A line of either stream to wait for. */
  ready?: { log: RegExp };
  /** 30 000. */
  readyTimeoutMs?: number;
}

export interface ProcessInfo {
  name: string;
  /** "exited" is an exit with 0, or `stop()`. */
  status: "starting" | "running" | "exited" | "failed";
  ports: number[];
  exitCode: number | null;
}

export interface Process {
  readonly name: string;
  /** Logs keep the newest `maxOutputBytes`. `truncated` tells that some text after the cursor is gone. */
  logs(options?: { after?: string }): Promise<{ text: string; nextCursor: string; truncated: boolean }>;
  wait(): Promise<RunResult>;
  stop(): Promise<void>;
  restart(): Promise<void>;
}

export interface Configuration {
  /** Where the package's assets are served, when not beside its script. */
  assetsUrl?: string | URL;
  /** "frame" in a browser. "worker" leaves the frame out, for pages whose own policy forbids it. */
  isolation?: "frame" | "worker";
  workers?: number;
}
