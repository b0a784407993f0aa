import type { SandboxErrorCode } from "../errors.ts";
import type { FileOperation } from "../fs/operations.ts";
import type { Patch } from "../fs/patch.ts";
import type { Allowed } from "../http/allow-list.ts";
import type { Header } from "../http/message.ts";
import type { Audience, FromGuest, ToGuest } from "./exchange.ts";
import type { Language } from "./languages.ts";
import type { DiskRules, Limits, StopReason } from "./limits.ts";

// All that passes between the page and a worker. The page calls; the worker answers only with events.

export type AssetName =
  | "control"
  | "quickjs"
  | "node-core"
  | "node-library"
  | "node-system"
  | "commonjs-lexer"
  | "tier"
  | "tier-support"
  | "crypto"
  | "keys"
  | "zlib"
  | "brotli"
  | "brotli-engine"
  | "watch"
  | "cells"
  | "sucrase"
  | "typescript"
  | "gateway"
  | "preview"
  | "side-worker"
  | "mailbox-sender"
  | "mailbox-receiver"
  | "python"
  | "python-host"
  | "python-image"
  | "python-library"
  | "python-modules"
  | "python-sources"
  | "python-page"
  | "python-extensions"
  | "python-supplement"
  | "jq"
  | "wasi"
  | `shell-${string}`;
/** Also a file of an optional runtime, after that runtime's id. */
export type LoadableName = AssetName | `${string}#${string}`;

/** The first message to a worker. */
export interface Greeting {
  readonly calls: MessagePort;
  readonly events: MessagePort;
  /** The page decides, so that the two agree. */
  readonly hasJspi: boolean;
  /** On Node: a counter that the page raises after each call, to wake a blocked thread. */
  readonly callCount?: Int32Array;
  /** In a browser without JSPI: the script that reads `calls`, also while the thread is blocked. */
  readonly receiver?: Uint8Array<ArrayBuffer>;
}

export interface WireError {
  readonly code: SandboxErrorCode;
  readonly message: string;
  readonly hint: string;
}

/** Brings a worker's copy of a sandbox's files up to date. */
export interface ReplicaUpdate {
  readonly patch: Patch;
  /** For a new replica: the related one whose last update `patch` starts from, else the initial tree. */
  readonly relative?: number;
  readonly rules: DiskRules;
}

export interface TerminalSize {
  readonly cols: number;
  readonly rows: number;
}

/** An optional runtime. Its asset "script" exports a `RuntimeScript`. */
export interface RuntimeSpec {
  readonly name: string;
  /** Differs with where its files come from. */
  readonly id: string;
  /** The programs that it adds to /usr/bin. */
  readonly commands: readonly string[];
  /** Whether it is offered the modules that the kernel cannot run. */
  readonly takesModules?: boolean;
}

/** One cell of an interpreter. `cwd` and `env` hold for this cell alone. */
export interface CellSpec {
  readonly code: string;
  /** What its traces call it. */
  readonly name: string;
  readonly language: Language;
  readonly cwd: string | undefined;
  readonly env: Readonly<Record<string, string>>;
  readonly stdin: Stdin;
  readonly limits: Required<Limits>;
  readonly audience: Audience;
  /** For `Interpreter.call`: `code` gives a function, and this is the text of its arguments. */
  readonly callArguments: string | undefined;
}

/** All of it, or "live" if the page gives it a piece at a time. */
export type Stdin = Uint8Array | "live";

/** What every kind of job has. */
export interface JobSettings {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  readonly allowed: readonly Allowed[];
  /** Of variables in `env`. */
  readonly secretNames: readonly string[];
  readonly runtimes: readonly RuntimeSpec[];
  readonly functionNames: readonly string[];
  readonly audience: Audience;
  readonly limits: Required<Limits>;
  readonly deterministic?: { readonly seed: number; readonly now: number };
}

export interface CommandLine {
  readonly argv: readonly string[];
  /** A file in `cwd` that only this run can open. */
  readonly snippet?: { readonly name: string; readonly code: string };
}

export interface CommandSpec extends JobSettings, CommandLine {
  readonly kind: "command";
  readonly stdin: Stdin;
  readonly isBackground: boolean;
}

/** The three standard streams are one terminal. */
export interface TerminalSpec extends JobSettings, CommandLine {
  readonly kind: "terminal";
  readonly size: TerminalSize;
}

/** One process that runs cell after cell. */
export interface InterpreterSpec extends JobSettings {
  readonly kind: "interpreter";
  readonly argv: readonly string[];
  readonly firstCell: CellSpec;
}

/** No guest: it joins live stdin and stdout to a port of the sandbox. */
export interface RelaySpec extends JobSettings {
  readonly kind: "relay";
  readonly port: number;
}

export type RunSpec = CommandSpec | TerminalSpec | InterpreterSpec | RelaySpec;

/** Nobody waits for such a job's end, and it may have none. The worker says when it has started. */
export const isBackground = (spec: RunSpec): boolean => spec.kind !== "command" || spec.isBackground;

export interface OutboundRequest {
  readonly url: string;
  readonly method: string;
  readonly headers: readonly Header[];
  readonly body: Uint8Array;
}

/** The head, and then pieces of the body, of which the last is empty. */
export type ResponsePart =
  | { readonly status: number; readonly statusText: string; readonly headers: readonly Header[] }
  | { readonly data: Uint8Array }
  | { readonly failure: string };

/** How much of a response's body the page sends ahead of the guest's reading. */
export const RESPONSE_WINDOW_BYTES: number = 2 ** 20;

/** "running" comes first, once a side worker has taken the call. Only the time from then on is the guest's. */
export type OffloadAnswer =
  | { readonly state: "running" }
  | { readonly state: "returned"; readonly value: unknown }
  | { readonly state: "threw"; readonly name: string; readonly message: string }
  | { readonly state: "unavailable"; readonly error: WireError };

/** Of a job that a worker starts for itself. No run of the page's has this number. */
export const ERRAND_ID = -1;

export interface StartRequest {
  readonly run: number;
  readonly spec: RunSpec;
  readonly replica: number;
  readonly update?: ReplicaUpdate;
  /** Replicas that the page no longer needs, once `update` is applied. */
  readonly forget: readonly number[];
}

export interface KernelCalls {
  /** Bytes of the next start's patch, sent ahead of it. */
  stage(group: readonly Uint8Array[]): void;
  start(request: StartRequest): void;
  stop(run: number): void;
  /** For an interpreter whose last cell has ended. */
  cell(run: number, cell: CellSpec): void;
  /** Null is the end of the input. */
  feed(run: number, bytes: Uint8Array | null): void;
  /** Parts come unasked, until `RESPONSE_WINDOW_BYTES` of them are unread. */
  respond(run: number, id: number, part: ResponsePart): void;
  offloaded(run: number, id: number, answer: OffloadAnswer): void;
  tell(run: number, message: ToGuest): void;
  /** Keys typed at a run's terminal. */
  type(run: number, keys: Uint8Array): void;
  resize(run: number, size: TerminalSize): void;
  /** The answer to a "marker" event: the page has dealt with all that came before it. */
  caughtUp(run: number): void;
  /** If it succeeds, the page makes the same change at the same `now`, so no bytes need come back. */
  operate(replica: number, id: number, operation: FileOperation, now: number): void;
  forget(replicas: readonly number[]): void;
  provide(asset: LoadableName, content: Uint8Array | WireError): void;
  /** From the page's side of an optional runtime. */
  mail(run: number, message: unknown): void;
  /** Runs the asset `control`, which exposes `KernelControl` with comlink. */
  serveControl(script: Uint8Array<ArrayBuffer>): void;
  /** One of comlink's requests. Its reply is a "control" event. */
  control(message: unknown): void;
  ping(): void;
}

/** The requests that have a reply, and no place in the order of a run's events. */
export interface KernelControl {
  /** Loads runtimes ahead of their first run. Gives the error, if that fails. */
  warm(languages: readonly Language[], runtimes: readonly RuntimeSpec[]): Promise<WireError | undefined>;
}

/** Writes in order. `lengths` cuts `bytes` into pieces: positive for stdout, negative for stderr. */
export interface OutputBatch {
  readonly bytes: Uint8Array;
  readonly lengths: readonly number[];
}

export interface Usage {
  readonly durationMs: number;
  readonly fuelUsed: number;
  readonly peakMemoryBytes: number;
}

export interface Exit {
  readonly exitCode: number | null;
  readonly stoppedBy: StopReason | null;
  /** With "crash": what went wrong. */
  readonly cause?: string;
}

/** For the audit log. A fleeting file was made and removed between two patches. */
export type Note =
  | { readonly kind: "child"; readonly pid: number; readonly argv: readonly string[]; readonly exitCode: number | null }
  | { readonly kind: "refused"; readonly host: string; readonly port: number; readonly reason: string }
  | { readonly kind: "fleeting"; readonly path: string }
  | { readonly kind: "dropped"; readonly count: number };

/** The end of a run, or with `isCell` of one cell, whose process lives on. */
export interface End {
  readonly exit?: Exit;
  readonly error?: WireError;
  readonly isCell?: boolean;
  readonly value?: string | null;
  readonly isValueCut?: boolean;
}

export type KernelEvent =
  // Output and file changes share one message, so "saved" never arrives before the file does.
  | ({ type: "progress"; run: number; usage: Usage; patch?: Patch; output?: OutputBatch; notes?: Note[] } & End)
  /** Bytes of the patch in the next "progress" event. See fs/staged-patch.ts. */
  | { type: "stage"; run: number; group: readonly Uint8Array[] }
  | { type: "started"; run: number }
  | { type: "wants-input"; run: number; isSecret: boolean }
  | { type: "says"; run: number; message: FromGuest }
  | { type: "port"; run: number; port: number; open: boolean }
  | { type: "request"; run: number; id: number; request: OutboundRequest }
  /** The guest has read this much more of a response. */
  | { type: "read"; run: number; id: number; bytes: number }
  | { type: "cancel"; run: number; id: number }
  /** Asks for a script asset's export to be called on a side worker. */
  | { type: "offload"; run: number; id: number; script: LoadableName; args: readonly unknown[] }
  | { type: "cancel-offload"; run: number; id: number }
  | { type: "marker"; run: number }
  /** Without JSPI: the run is in a long wait, so its worker is using no core. */
  | { type: "resting"; run: number; resting: boolean }
  /** The answer to `operate`, in its place among the runs' patches. */
  | { type: "done"; id: number; error?: WireError }
  | { type: "control"; message: unknown }
  | { type: "fault"; message: string }
  | { type: "wants-asset"; asset: LoadableName }
  | { type: "mail"; run: number; runtime: string; message: unknown }
  /** `quietMs` warns of trusted work during which the worker cannot answer. */
  | { type: "alive"; quietMs: number };

export type Post = (event: KernelEvent) => void;
