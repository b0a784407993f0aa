import type { SandboxError } from "../errors.ts";
import type { CellSpec, End, Exit, RunSpec, Usage } from "../worker/protocol.ts";
import { ArtifactTracker, defineLazily } from "./artifacts.ts";
import { RunTrail } from "./audit/run-trail.ts";
import type { Disk } from "./disk.ts";
import type { KernelLink } from "./kernel-link.ts";
import { LiveInput } from "./live-input.ts";
import { type PortListener, RunNetwork } from "./network/run-network.ts";
import { OutputLog, type OutputSink } from "./output-log.ts";
import { type Correspondent, knownRuntimes } from "./runtimes.ts";
import { maskError, masking, maskText } from "./secrets.ts";
import type { CellResult, OutputChunk, Run, RunOptions, RunResult } from "./types.ts";

export interface RunWiring extends Pick<RunOptions, "stdin" | "signal"> {
  /** By default all of it is kept. */
  readonly output?: OutputSink;
  /** Called once a background run's first process exists. */
  readonly onStart?: () => void;
  readonly onPort?: PortListener;
  /** The result waits for this, and fails if it does. */
  readonly beforeResult?: () => Promise<void> | undefined;
  /** Makes the run an interpreter's process, with this as its first cell. */
  readonly cell?: ActiveRun;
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
  readonly trail: RunTrail | undefined;
  /** For an interpreter's process: the cell that it is running, which gets its output, input and changes. */
  cell: ActiveRun | undefined;
  /** Set by the worker that has an interpreter's process. */
  onCell: (cell: CellSpec) => void = () => {};
  /** For a cell: what its result has beyond a run's. */
  extras: (Pick<CellResult, "value" | "stateLost"> & { truncated?: true }) | undefined;
  /** The page's side of each optional runtime that has had mail. */
  readonly #correspondents = new Map<string, Correspondent>();
  /** The caller's own mistake, found while the run was going. */
  #mistake: SandboxError | undefined;
  #settle: ((end: Exit | SandboxError) => void) | undefined;

  constructor(spec: RunSpec, disk: Disk, { stdin, signal, output, onStart, onPort, beforeResult, cell }: RunWiring) {
    const secrets = secretsOf(spec);
    this.log = new OutputLog(spec.limits.maxOutputBytes);
    this.output = secrets.length > 0 ? masking(output ?? this.log, secrets, !!spec.terminal) : (output ?? this.log);
    this.trail = disk.audit && !cell && spec.relayPort === undefined ? new RunTrail(disk.audit, spec) : undefined;
    this.network = new RunNetwork(spec.allowed ?? [], onPort, () => this.current.trail);
    if (cell) this.#adopt(cell);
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
        this.trail?.ended(end, this.usage);
        if (this.cell?.extras) this.cell.extras.stateLost = true;
        this.cell?.end(end);
        if (end instanceof Error) reject(maskError(end, secrets));
        else {
          const result = this.#resultOf(end);
          resolve(beforeResult?.()?.then(() => result) ?? result);
        }
      };
    });
  }

  get hasEnded(): boolean {
    return !this.#settle;
  }

  get current(): ActiveRun {
    return this.cell ?? this;
  }

  /** True for an interpreter between cells, of which nothing is expected. */
  get isParked(): boolean {
    return this.spec.cell !== undefined && !this.cell && !this.isStopping;
  }

  runCell(cell: ActiveRun): void {
    this.#adopt(cell);
    this.onCell(cell.spec.cell as CellSpec);
  }

  /** Ends the cell, and leaves the process. */
  endCell(end: Exit | SandboxError, { value, isValueCut }: End): void {
    const { cell } = this;
    // A stop that came too late for the cell still costs the state.
    if (cell?.extras) {
      const text = typeof value === "string" ? maskText(value, secretsOf(this.spec)) : null;
      const stateLost = cell.extras.stateLost || this.isStopping;
      cell.extras = { value: text, stateLost, ...(isValueCut && { truncated: true }) };
    }
    this.cell = undefined;
    cell?.end(end);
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

  #adopt(cell: ActiveRun): void {
    this.cell = cell;
    cell.onStop = (): void => this.stop();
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
      ...this.extras,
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
