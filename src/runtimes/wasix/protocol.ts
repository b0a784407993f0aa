import type { WireError } from "../../protocol/messages.ts";

// A WASIX program runs in three places. Its process in the kernel holds its files, streams and clock. The SDK runs in
// a worker of its own, with one more for each thread. The page starts and ends that worker, and carries the messages.

/** The folders that a program shares with the sandbox. The SDK knows each by its index. */
export const MOUNTS: readonly string[] = ["/workspace", "/tmp", "/home"];
export const CHUNK_BYTES = 65_536;

export interface WasixProgram {
  readonly module: Uint8Array;
  readonly argv: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly cwd: string;
  readonly memoryBytes: number;
  readonly maxThreads: number;
}

export interface FileCall {
  readonly mount: number;
  readonly method: string;
  readonly args: readonly unknown[];
}

export type FileAnswer = { readonly value: unknown } | { readonly code: string };

/** From the kernel. */
export type Order =
  | { readonly type: "launch"; readonly launch: WasixProgram }
  | { readonly type: "answer"; readonly id: number; readonly answer: FileAnswer }
  /** Null is the end. The next is sent only after "fed". */
  | { readonly type: "input"; readonly bytes: Uint8Array | null }
  /** The last output of that stream has been passed on, so the next may come. */
  | { readonly type: "taken"; readonly fd: 1 | 2 }
  | { readonly type: "stop" };

/** To the kernel. */
export type Report =
  | { readonly type: "started" }
  | { readonly type: "file"; readonly id: number; readonly call: FileCall }
  | { readonly type: "output"; readonly fd: 1 | 2; readonly bytes: Uint8Array }
  | { readonly type: "fed" }
  | { readonly type: "exit"; readonly code: number }
  | { readonly type: "too-many-threads" }
  /** An import that the SDK lacks, for which it would only exit with a code. */
  | { readonly type: "unlinked"; readonly name: string }
  /** The program cannot start, or the SDK gave way under it. */
  | { readonly type: "failed"; readonly message: string }
  /** The host's fault, and not the program's. */
  | { readonly type: "error"; readonly error: WireError };

/** Each of a run's WASIX processes has its own mail. */
export type Mail<Message> = Message & { readonly pid: number };

/** A thread waits on `buffer`, where the page puts the kernel's answer. */
export interface FileRequest {
  readonly type: "file-request";
  readonly call: FileCall;
  readonly buffer: SharedArrayBuffer;
}

/** What each of the SDK's workers needs before anything else. */
export interface Setup {
  readonly script: string;
  /** The SDK's JavaScript, and its WebAssembly. */
  readonly glue: string;
  readonly core: WebAssembly.Module;
  readonly memoryBytes: number;
}

/** The first message to a worker. The first worker then exposes a `Supervisor` with comlink. */
export interface Greeting {
  readonly setup: Setup;
  readonly isSupervisor?: boolean;
}

/** How the page controls a program. The SDK's threads also send it reports and file requests, which have no reply. */
export interface Supervisor {
  start(program: WasixProgram): Promise<void>;
  /** Null is the end, for both. */
  read(fd: 1 | 2): Promise<Uint8Array | null>;
  write(bytes: Uint8Array | null): Promise<void>;
  /** Gives the exit code. */
  wait(): Promise<number>;
}

/** The SDK's messages go on with a trace of the host's own stack. */
export function summaryOf(error: unknown): string {
  const [line = ""] = (error instanceof Error ? error.message : String(error)).split("\n");
  return line.replace(/^command execution failed: (RuntimeError: )?(js: )?/, "").slice(0, 300);
}

/** What the supervisor's worker sends: one of comlink's replies, or else something unasked. */
export type FromSupervisor = { readonly type: "reply"; readonly message: unknown } | Report | FileRequest;

export interface Port {
  post(message: unknown): void;
  listen(listener: (message: never) => void): void;
}

export interface Thread extends Port {
  terminate(): void;
}

export type Spawn = (script: string, onError: (message: string) => void) => Thread;

/** What differs between a browser and Node, on the page. */
export interface WasixHost {
  readonly script: string;
  readonly spawn: Spawn;
  canShareMemory(): boolean;
}

/** The same, in a worker. */
export interface ThreadHost {
  readonly parent: Port;
  readonly spawn: Spawn;
  /** An address from which this source can be imported. */
  urlOf(source: string): string;
}
