import type { SandboxError } from "../../errors.ts";
import { type Exit, type InterpreterSpec, isBackground, type RunSpec } from "../../protocol/messages.ts";
import type { RunResult } from "../api/types.ts";
import type { PortListener } from "../network/run-network.ts";
import type { Wiring } from "../options/run-spec.ts";
import type { OutputLog, OutputSink } from "./output-log.ts";
import { RemoteJob } from "./remote-job.ts";
import { type RunContext, RunRecord } from "./run-record.ts";

export interface JobWiring extends Wiring {
  /** How much of its displays the result keeps, if not all that the output limit allows. */
  readonly maxDisplayBytes?: number;
  /** By default all of it is kept, in `log`. */
  readonly output?: OutputSink;
  /** Called once a background job's first process exists. */
  readonly onStart?: (() => void) | undefined;
  readonly onPort?: PortListener;
}

type OneResultSpec = Exclude<RunSpec, InterpreterSpec>;

/** A job with one result: a run, a background process or a relay. */
export class CommandJob extends RemoteJob<OneResultSpec> {
  readonly record: RunRecord;
  readonly #onStart: JobWiring["onStart"];

  constructor(given: OneResultSpec, context: RunContext, { onStart, onPort, ...wiring }: JobWiring) {
    super(given, context, onPort);
    const spec = this.spec;
    this.#onStart = onStart;
    this.record = new RunRecord(context, {
      ...wiring,
      maxSteps: spec.audience.maxSteps,
      isLive: spec.kind === "relay" || (spec.kind === "command" && spec.stdin === "live"),
      isTerminal: spec.kind === "terminal",
      maxOutputBytes: spec.limits.maxOutputBytes,
      audited:
        spec.kind === "relay"
          ? undefined
          : { action: "run", argv: spec.argv, code: spec.snippet?.code, cwd: spec.cwd, logsStart: isBackground(spec) },
      onAbort: () => this.stop(),
    });
    if (wiring.signal?.aborted) this.stop();
  }

  get timeoutMs(): number {
    return this.spec.limits.timeoutMs;
  }

  get log(): OutputLog {
    return this.record.log;
  }

  get result(): Promise<RunResult> {
    return this.record.result;
  }

  override onStarted(): void {
    this.#onStart?.();
  }

  protected settle(end: Exit | SandboxError): void {
    this.record.end(end);
  }
}
