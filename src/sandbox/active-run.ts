import type { SandboxError } from "../errors.ts";
import type { Exit, RunSpec, Usage } from "../worker/protocol.ts";
import { ArtifactTracker, defineLazily } from "./artifacts.ts";
import type { Disk } from "./disk.ts";
import type { KernelLink } from "./kernel-link.ts";
import { LiveInput } from "./live-input.ts";
import { type PortListener, RunNetwork } from "./network/run-network.ts";
import { OutputLog, type OutputSink } from "./output-log.ts";
import { type Correspondent, knownRuntimes } from "./runtimes.ts";
import { maskError, masking } from "./secrets.ts";
import type { OutputChunk, Run, RunOptions, RunResult } from "./types.ts";

export interface RunWiring extends Pick<RunOptions, "stdin" | "signal"> {
  /** By default all of it is kept. */
  readonly output?: OutputSink;
  /** Called once a background run's first process exists. */
  readonly onStart?: () => void;
  readonly onPort?: PortListener;
  /** The result waits for this, and fails if it does. */
  readonly beforeResult?: () => Promise<void> | undefined;
}

const secretsOf = ({ env, secretNames = [] }: RunSpec): string[] => secretNames.map((name) => env[name] ?? "");

let lastId = 0;

/** The page's side of one run, from the queue to its result. */
export class ActiveRun {
  readonly id: number = ++lastId;
  readonly spec: RunSpec;
  readonly disk: Disk;
  readonly output: OutputSink;
  /** All of its output, unless that goes elsewhere. */
  readonly log: OutputLog;
  readonly network: RunNetwork;
  readonly onStart: (() => void) | undefined;
  readonly artifacts = new ArtifactTracker();
  readonly input: LiveInput | undefined;
  readonly result: Promise<RunResult>;
  usage: Usage = { durationMs: 0, fuelUsed: 0, peakMemoryBytes: 0 };
  /** Set by whoever holds the run: the queue, then a worker. */
  onStop: () => void = () => {};
  /** Calls the worker that has the run. */
  call: KernelLink["call"] = () => {};
  isStopping = false;
  /** The page's side of each optional runtime that has had mail. */
  readonly #correspondents = new Map<string, Correspondent>();
  /** The caller's own mistake, found while the run was going. */
  #mistake: SandboxError | undefined;
  #settle: ((end: Exit | SandboxError) => void) | undefined;

  constructor(spec: RunSpec, disk: Disk, { stdin, signal, output, onStart, onPort, beforeResult }: RunWiring) {
    const secrets = secretsOf(spec);
    this.log = new OutputLog(spec.limits.maxOutputBytes);
    this.output = secrets.length > 0 ? masking(output ?? this.log, secrets, !!spec.terminal) : (output ?? this.log);
    this.network = new RunNetwork(spec.allowed ?? [], onPort);
    this.onStart = onStart;
    this.spec = spec;
    this.disk = disk;
    this.input = spec.stdin === "live" ? new LiveInput(stdin as AsyncIterable<unknown>) : undefined;
    const onAbort = (): void => this.stop();
    this.isStopping = signal?.aborted ?? false;
    signal?.addEventListener("abort", onAbort);
    this.result = new Promise((resolve, reject) => {
      this.#settle = (end: Exit | SandboxError): void => {
        signal?.removeEventListener("abort", onAbort);
        this.input?.close();
        this.network.close();
        for (const correspondent of this.#correspondents.values()) correspondent.close();
        this.output.close(end instanceof Error || end.stoppedBy === "output" ? "cut" : "whole");
        if (end instanceof Error) reject(maskError(end, secrets));
        else {
          const result = this.#resultOf(end);
          resolve(beforeResult?.()?.then(() => result) ?? result);
        }
      };
    });
  }

  stop(mistake?: SandboxError): void {
    if (this.isStopping || !this.#settle) return;
    this.isStopping = true;
    this.#mistake = mistake;
    this.onStop();
  }

  /** Throws if the run has no such runtime. */
  hearMail(runtime: string, message: unknown): void {
    const parts = this.spec.runtimes?.some(({ id }) => id === runtime) ? knownRuntimes.get(runtime) : undefined;
    const reply = (answer: unknown): void => this.call("mail", this.id, answer);
    const correspondent = this.#correspondents.get(runtime) ?? parts?.connect?.(reply);
    if (!correspondent) throw new Error("A worker sent mail for a runtime that takes none.");
    this.#correspondents.set(runtime, correspondent);
    correspondent.hear(message);
  }

  end(end: Exit | SandboxError): void {
    const settle = this.#settle;
    this.#settle = undefined;
    settle?.(this.#mistake ?? end);
  }

  #resultOf({ exitCode, stoppedBy }: Exit): RunResult {
    const { artifacts } = this;
    const { tree } = this.disk;
    const result = {
      ok: exitCode === 0,
      exitCode,
      stoppedBy,
      timedOut: stoppedBy === "timeout",
      ...this.output.summary(),
      ...this.usage,
    };
    // Listing many files takes long enough to make a result late.
    defineLazily(result, "artifacts", () => artifacts.collect(tree));
    return result as RunResult;
  }
}

/** The public face of a run. `begin` may throw or take time, and either way the caller gets a promise. */
export function publicRun(begin: () => ActiveRun | Promise<ActiveRun>): Run {
  let active: ActiveRun | undefined;
  let isStopWanted = false;
  const started = new Promise<ActiveRun>((resolve) => {
    const begun = begin();
    if (begun instanceof ActiveRun) active = begun;
    resolve(begun);
  });
  const result = started.then((run) => {
    active = run;
    if (isStopWanted) run.stop();
    return run.result;
  });
  return Object.assign(result, {
    stop(): Promise<RunResult> {
      isStopWanted = true;
      active?.stop();
      return result;
    },
    async *[Symbol.asyncIterator](): AsyncGenerator<OutputChunk> {
      // The loop throws the error, so the promise need not also be reported as unhandled.
      result.catch(() => {});
      yield* (await started).log.chunks();
      await result;
    },
  });
}
