import { SandboxError } from "../../errors.ts";
import type { Patch } from "../../fs/patch.ts";
import type { Tree } from "../../fs/tree.ts";
import { inSlices } from "../../pacing.ts";
import type { Exit, Usage } from "../../protocol/messages.ts";
import type { CellResult, RunResult } from "../api/types.ts";
import type { AuditLog } from "../audit/log.ts";
import { type AuditedRun, RunTrail } from "../audit/run-trail.ts";
import type { Exchange, ExchangeContext } from "../exchange/exchange.ts";
import type { Disk } from "../files/disk.ts";
import type { PortListener } from "../network/run-network.ts";
import type { Wiring } from "../options/run-spec.ts";
import type { Masker } from "../secrets/masker.ts";
import { ArtifactTracker, defineArtifacts } from "./artifacts.ts";
import { type InputSource, LiveInput } from "./live-input.ts";
import { OutputLog, type OutputSink } from "./output-log.ts";

/** What a sandbox lends to each of its runs. */
export interface RunContext {
  readonly disk: Disk;
  readonly audit?: AuditLog | undefined;
  readonly masker?: Masker | undefined;
  readonly onPort?: PortListener;
  /** A result waits for this. If the run changed files, it also fails when this does. */
  save?(): Promise<void> | undefined;
}

export interface RecordOptions extends Wiring {
  readonly isLive: boolean;
  readonly maxSteps: number;
  readonly maxDisplayBytes?: number;
  readonly maxOutputBytes: number;
  readonly audited: AuditedRun | undefined;
  /** By default all of it is kept, in `log`. */
  readonly output?: OutputSink | undefined;
  readonly isTerminal?: boolean;
  onAbort(): void;
}

/** What a cell's result has beyond a run's. */
export type CellFields = Pick<CellResult, "value" | "stateLost"> & { readonly truncated?: true };

/** Collects what one command or one cell does, and makes its result. */
export class RunRecord {
  readonly log: OutputLog;
  readonly output: OutputSink;
  readonly input: LiveInput | undefined;
  readonly trail: RunTrail | undefined;
  readonly result: Promise<RunResult>;
  usage: Usage = { durationMs: 0, fuelUsed: 0, peakMemoryBytes: 0 };
  /** Set once the guest has said anything beside its output. */
  exchange: Exchange | undefined;
  readonly #context: RunContext;
  readonly #options: RecordOptions;
  readonly #artifacts = new ArtifactTracker();
  #settle: ((result: Promise<RunResult>) => void) | undefined;

  constructor(context: RunContext, options: RecordOptions) {
    const { audit, masker } = context;
    this.#context = context;
    this.#options = options;
    this.log = new OutputLog(options.maxOutputBytes);
    const sink = options.output ?? this.log;
    this.output = masker?.sink(sink, options.isTerminal ?? false) ?? sink;
    this.input = options.isLive ? new LiveInput(options.stdin as InputSource) : undefined;
    this.trail = audit && options.audited && new RunTrail(audit, options.audited);
    this.result = new Promise((resolve) => {
      this.#settle = resolve;
    });
    options.signal?.addEventListener("abort", options.onAbort);
  }

  get hasEnded(): boolean {
    return !this.#settle;
  }

  /** Its part of what an exchange needs. */
  get exchangeContext(): Omit<ExchangeContext, "functionNames" | "tell" | "fail"> {
    const { onDisplay, events, maxSteps, maxOutputBytes, maxDisplayBytes = maxOutputBytes } = this.#options;
    const { masker } = this.#context;
    const outputLength = (): number => this.#outputLength;
    return { onDisplay, events, maxSteps, maxDisplayBytes, masker, trail: this.trail, outputLength };
  }

  get #outputLength(): number {
    return (this.#options.output ?? this.log).textLength?.() ?? 0;
  }

  /** If it gives a promise, the run's later events must wait for that, so that they are logged in order. */
  changed(before: Tree, after: Tree, patch: Patch): Promise<void> | undefined {
    this.#artifacts.record(before, patch);
    return this.trail && inSlices(this.trail.changed(before, after));
  }

  /** Only the first call counts. */
  end(end: Exit | SandboxError, cellFields?: CellFields): void {
    const settle = this.#settle;
    if (!settle) return;
    this.#settle = undefined;
    this.#options.signal?.removeEventListener("abort", this.#options.onAbort);
    this.input?.close();
    this.exchange?.close();
    const isError = end instanceof SandboxError;
    this.output.close(isError || end.stoppedBy === "output" ? "cut" : "whole");
    this.trail?.ended(end, this.usage);
    settle(isError ? Promise.reject(this.#context.masker?.error(end) ?? end) : this.#resultOf(end, cellFields));
  }

  async #resultOf({ exitCode, stoppedBy, cause }: Exit, cellFields: CellFields | undefined): Promise<RunResult> {
    const { disk, masker } = this.#context;
    const summary = this.output.summary();
    const result = {
      ok: exitCode === 0,
      exitCode,
      stoppedBy,
      timedOut: stoppedBy === "timeout",
      ...(cause !== undefined && { cause: masker?.text(cause) ?? cause }),
      ...summary,
      ...this.usage,
      displays: [],
      ...(this.#options.maxSteps > 0 && { trace: { steps: [], truncated: false } }),
      ...this.exchange?.fields(this.#outputLength - summary.output.length, exitCode === 0),
      ...cellFields,
    } as RunResult;
    const { hasChanges } = this.#artifacts;
    const [artifacts, saving] = await Promise.all([
      inSlices(this.#artifacts.collect(disk.tree)),
      Promise.allSettled([this.#context.save?.()]),
    ]);
    defineArtifacts(result, artifacts);
    // A run that changed nothing has lost nothing, even if an earlier change still cannot be saved.
    if (saving[0].status === "fulfilled" || !hasChanges) return result;
    const { reason } = saving[0];
    if (!(reason instanceof SandboxError)) throw reason;
    // A new error, since the runs that shared the save would otherwise share one result.
    throw new SandboxError(reason.code, reason.message, { hint: reason.hint, cause: reason.cause, result });
  }
}
