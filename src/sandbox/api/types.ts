import type { Language } from "../../protocol/languages.ts";
import type { Limits, StopReason } from "../../protocol/limits.ts";
import type { SnapshotInfo } from "../../store/snapshot-info.ts";
import type { FileMap, Files } from "../files/types.ts";
import type { Preview, PreviewOptions } from "../network/preview-types.ts";
import type { Data, Display, DisplayEvent, HostFunction, TraceStep } from "./exchange-types.ts";

export type { Language, SnapshotInfo };

/**
 * A shell line, an argv that no shell reads, or a snippet. A snippet runs as `main.<ext>` in the cwd, a file that only
 * this run can open: it replaces nothing and is no artifact. Only Python lists it.
 */
export type Command = string | readonly string[] | { language: Language; code: string };

export interface RunOptions extends Limits {
  /** `/workspace`, which is also where relative paths start. */
  cwd?: string;
  env?: Record<string, string>;
  /**
   * Text or bytes are followed by end of file. An iterable or a stream is live input: reads block until it yields.
   * An iterator's `next` gets `{ isSecret }`, which is true for a password.
   */
  stdin?: string | Uint8Array | AsyncIterable<string | Uint8Array> | ReadableStream<string | Uint8Array>;
  signal?: AbortSignal;
  /** Virtual clock and seeded randomness: the same input gives the same output and the same `fuelUsed`. */
  deterministic?: boolean | { seed?: number; now?: number };
  /** Hears every display as it is made. With it, a turtle draws at its own speed, and without it at once. */
  onDisplay?: (display: Display) => void;
  /** Keys and clicks for a turtle's screen, read from when the program listens. Their end closes the screen. */
  events?: AsyncIterable<DisplayEvent> | ReadableStream<DisplayEvent>;
  /** Python only. Records the first `maxSteps` (1,000) steps of the user's own code; the program runs on. */
  trace?: boolean | { maxSteps?: number };
  /** True. False keeps sleeps and timers out of `timeoutMs`, for a run that someone is watching and can stop. */
  countSleep?: boolean;
}

/** Starts at once. Await it, iterate it, or both. */
export interface Run extends Promise<RunResult>, AsyncIterable<OutputChunk> {
  stop(): Promise<RunResult>;
  /** What it has used so far. While it computes, this is renewed about ten times a second. */
  usage(): Pick<RunResult, "durationMs" | "fuelUsed" | "peakMemoryBytes">;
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
  /** With "crash": what went wrong. */
  cause?: string;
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
  /** In order, with only the last of each id. */
  displays: Display[];
  trace?: { steps: TraceStep[]; truncated: boolean };
}

export interface Workspace {
  /** A snapshot's id or tag, or the bytes of `export()`, or any .tar, .tar.gz or .zip (unpacked in `/workspace`). */
  from?: string | Uint8Array;
  files?: FileMap;
  /** Paths that guests can read but not change. */
  readOnly?: readonly string[];
  /** 256 MiB. */
  diskBytes?: number;
  /** 100 000. */
  maxFiles?: number;
  /** "none". An entry is a host with an optional port, or `*.domain`. */
  network?: "none" | { allow: readonly string[] };
  /** Environment variables whose values are masked in output, errors and logs, and are never stored. */
  secrets?: Record<string, string>;
  labels?: Record<string, string>;
  /** Optional runtimes: `clang()` from `sandglass/clang`, `web()` from `sandglass/web`, and so on. */
  runtimes?: readonly Runtime[];
  /** Functions of the page that guests may call, and the only ones. Waiting for one counts toward `timeoutMs`. */
  functions?: Record<string, HostFunction>;
  /** `localStore()`. Opened only once a key or a snapshot needs it. */
  store?: Store;
  /** Gets every event, also those that the log has no room for. */
  onAudit?: (event: AuditEvent) => void;
}

export interface AuditEvent {
  at: number;
  sandboxId: string;
  labels: Record<string, string>;
  type: "run" | "file" | "network" | "snapshot" | "lifecycle";
  /** JSON, of which `action` says what happened. */
  detail: Record<string, unknown>;
}

export interface SandboxOptions extends Workspace {
  /**
   * The same key gives the same sandbox back, also after a reload. `from`, `files`, `labels` and `lifetimeMs` apply
   * when it is first made; all other options come from each open and are never stored. Handles in one page share
   * the sandbox until the last one closes, and an open with a different policy throws `locked`.
   */
  key?: string;
  /** Runs once, when the sandbox is first made. If it throws, nothing is kept. */
  setup?: (box: Sandbox) => Promise<unknown>;
  env?: Record<string, string>;
  /** Defaults for each run. */
  limits?: Limits;
  /** Pauses the sandbox after this long without a call. */
  idleTimeoutMs?: number;
  /** Destroys it this long after it was made. */
  lifetimeMs?: number;
}

export interface SandboxFilter {
  key?: string;
  labels?: Record<string, string>;
  store?: Store;
}

export interface SandboxInfo {
  id: string;
  key?: string;
  labels: Record<string, string>;
  createdAt: number;
  usedAt: number;
}

declare const brand: unique symbol;

/** Only this package makes them. */
export interface Runtime {
  readonly [brand]: true;
  readonly name: string;
}

/** Only this package makes them. Keys and tags belong to one store: give each tenant its own name. */
export interface Store {
  readonly [brand]: true;
  readonly snapshots: {
    /** Oldest first. */
    list(): Promise<SnapshotInfo[]>;
    /** Moves the tag if it is taken. */
    tag(idOrTag: string, tag: string): Promise<void>;
    /** With all of its tags. */
    delete(idOrTag: string): Promise<void>;
    export(idOrTag: string): Promise<Uint8Array>;
    /** The limits have a sandbox's defaults. */
    import(
      archive: Uint8Array,
      options?: { tag?: string; diskBytes?: number; maxFiles?: number },
    ): Promise<SnapshotInfo>;
  };
}

export interface Sandbox extends AsyncDisposable {
  readonly id: string;
  /** False when `key` found an existing one. */
  readonly created: boolean;
  readonly state: "running" | "paused" | "closed";
  /** What works on this host. Asking for anything else throws `unsupported`. */
  readonly capabilities: ReadonlySet<Capability>;
  readonly files: Files;
  /** What a run gets unless it is given its own. */
  readonly limits: Readonly<Required<Limits>>;

  /** Each run is a fresh process; only files carry over. Runs may overlap. */
  run(command: Command, options?: RunOptions): Run;
  /** Each value becomes one quoted word; an array becomes several. */
  $(strings: TemplateStringsArray, ...values: unknown[]): Run;
  /** Notebook-style cells that keep their variables, in JavaScript, TypeScript or Python. */
  interpreter(language: Language): Promise<Interpreter>;
  /** An interactive shell with echo, line editing and Ctrl-C, to wire to xterm.js. */
  terminal(options: TerminalOptions): Promise<Terminal>;

  /** A background process, with no time limit unless one is given. Resolves once it is ready. */
  start(command: Command, options?: StartOptions): Promise<Process>;
  process(name: string): Process;
  processes(): Promise<ProcessInfo[]>;
  /** Returns the function that stops listening. */
  onPort(listener: (event: { port: number; open: boolean }) => void): () => void;
  /** A request to a server that a guest runs. */
  fetch(port: number, path?: string, init?: RequestInit): Promise<Response>;
  /** A URL that shows that server in an `<iframe>` of this page. */
  preview(port: number, options?: PreviewOptions): Promise<Preview>;

  /** Saves every file outside `/tmp` and `/dev` in the store. Processes are not saved. */
  snapshot(options?: { tag?: string }): Promise<SnapshotInfo>;
  /** Stops the runs, then replaces every file. A damaged archive changes nothing. */
  restore(from: string | Uint8Array): Promise<void>;
  /** An independent copy with no key, in constant time. */
  fork(): Promise<Sandbox>;
  /** Every file outside `/tmp` and `/dev` as a .tar.gz, times left out. Within a release, equal files give equal bytes. */
  export(): Promise<Uint8Array>;
  /** Stops the processes and gives up the worker. The next call resumes by itself. */
  pause(): Promise<void>;
  resume(): Promise<void>;

  /**
   * The text with this sandbox's secrets masked, as they are in output. Use it on what you read from its files. Mask
   * before you cut, or pass `isCut`, which also drops an ending that may be the start of a secret.
   */
  mask(text: string, options?: { isCut?: boolean }): string;
  /** Oldest first. If any have been dropped, the first event says how many. */
  audit(): Promise<AuditEvent[]>;
  /** Disposing calls `close()` when there is a key, else `destroy()`. */
  close(): Promise<void>;
  destroy(): Promise<void>;
}

/** "suspend": running guests take turns, as an endless pipe between two engines needs. */
export type Capability = "suspend" | "live-stdin" | "sync-subprocess" | "deep-stack" | "preview" | "persistence";

export interface TerminalOptions extends Pick<RunOptions, "cwd" | "env" | "onDisplay"> {
  cols: number;
  rows: number;
  /** Runs in place of the shell, and the terminal ends with it. */
  command?: Command;
}

export interface Interpreter extends AsyncDisposable {
  /** Cells take turns. Limits, `stdin`, `cwd` and `env` hold for the one cell. */
  run(code: string, options?: RunOptions): CellRun;
  /** Calls a function that a cell defined, as a cell is run. The name may have dots in it. */
  call(name: string, args?: readonly Data[], options?: RunOptions): CellRun;
  close(): Promise<void>;
}

export interface CellRun extends Promise<CellResult>, AsyncIterable<OutputChunk> {
  stop(): Promise<CellResult>;
  usage: Run["usage"];
}

export interface CellResult extends RunResult {
  /** The last expression, as that language's REPL prints it. */
  value: string | null;
  /** True if variables are gone: this cell ended the process, or something had since the last one. */
  stateLost: boolean;
  /** What the function of `call` gave. Absent if it threw or was stopped. */
  returned?: Data;
}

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
  /** A port that it will listen on, or a line that it will write to either stream. */
  ready?: { port: number } | { log: RegExp };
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
