import { SandboxError } from "../../errors.ts";
import type { CommandSpec } from "../../protocol/messages.ts";
import type { ProcessInfo, RunResult } from "../api/types.ts";
import type { Wiring } from "../options/run-spec.ts";
import { afterAwake } from "../pool/awake-timer.ts";
import { CommandJob, type JobWiring } from "../run/command-job.ts";
import type { JobHost } from "../run/job-host.ts";
import { ProcessLog } from "./log.ts";
import { lineMatcher } from "./readiness.ts";

const LAST_WORDS = 1000;

export interface Recipe {
  readonly name: string;
  readonly spec: CommandSpec;
  readonly options: Wiring;
  readonly readyBy: number | RegExp | undefined;
  readonly readyTimeoutMs: number;
}

/** A command that can be started again and again under one name and one log. */
export class BackgroundProcess {
  readonly log: ProcessLog;
  readonly #recipe: Recipe;
  readonly #host: JobHost;
  #run!: CommandJob;
  #status: ProcessInfo["status"] = "starting";
  #exitCode: number | null = null;
  #restarting: Promise<void> | undefined;

  constructor(recipe: Recipe, host: JobHost) {
    this.#recipe = recipe;
    this.#host = host;
    this.log = new ProcessLog(recipe.spec.limits.maxOutputBytes);
  }

  get info(): ProcessInfo {
    return {
      name: this.#recipe.name,
      status: this.#status,
      ports: [...this.#run.network.ports].sort((first, second) => first - second),
      exitCode: this.#exitCode,
    };
  }

  get isLive(): boolean {
    return this.#status === "starting" || this.#status === "running";
  }

  /** Resolves once it is ready. If it never is, it is stopped. */
  async start(): Promise<void> {
    const { spec, options, readyBy, readyTimeoutMs } = this.#recipe;
    const matches = typeof readyBy === "object" ? lineMatcher(readyBy) : undefined;
    let isLate = false;
    let announce = (): void => {};
    const ready = new Promise<undefined>((resolve) => {
      announce = (): void => {
        if (this.#status === "starting") this.#status = "running";
        resolve(undefined);
      };
    });
    const limits = { ...spec.limits, maxOutputBytes: Number.POSITIVE_INFINITY };
    const wiring: JobWiring = {
      ...options,
      maxDisplayBytes: spec.limits.maxOutputBytes,
      output: this.log.open((chunk) => this.#status === "starting" && matches?.(chunk) && announce()),
      onStart: () => readyBy === undefined && announce(),
      onPort: ({ port, open }) => open && port === readyBy && announce(),
    };
    const run = this.#host.launch(
      (context) => new CommandJob({ ...spec, limits, isBackground: true }, context, wiring),
    );
    this.#run = run;
    this.#status = "starting";
    this.#exitCode = null;
    const cancelTimer = afterAwake(readyTimeoutMs, () => {
      isLate = true;
      run.stop();
    });
    const ended = run.result.then(
      (result) => this.#end(result, !isLate && (result.ok || result.stoppedBy === "abort")),
      (error: unknown) => {
        this.#status = "failed";
        throw error;
      },
    );
    const result = await Promise.race([ready, ended]).finally(cancelTimer);
    if (result) throw this.#neverReady(result, isLate);
  }

  wait(): Promise<RunResult> {
    return this.#run.result;
  }

  async stop(): Promise<void> {
    const run = this.#run;
    run.stop();
    await Promise.allSettled([run.result]);
  }

  /** Calls that overlap share one restart. */
  restart(): Promise<void> {
    this.#restarting ??= this.stop()
      .then(() => this.start())
      .finally(() => {
        this.#restarting = undefined;
      });
    return this.#restarting;
  }

  #end(result: RunResult, isClean: boolean): RunResult {
    this.#status = isClean ? "exited" : "failed";
    this.#exitCode = result.exitCode;
    return result;
  }

  #neverReady({ exitCode, stoppedBy, output }: RunResult, isLate: boolean): SandboxError {
    const { name, readyBy, readyTimeoutMs } = this.#recipe;
    const ending = exitCode === null ? `was stopped (${stoppedBy})` : `exited with code ${exitCode}`;
    const what = isLate ? `was not ready after ${readyTimeoutMs} ms, and was stopped` : `${ending} before it was ready`;
    const lastWords = output ? ` Its last output: ${JSON.stringify(output.slice(-LAST_WORDS))}` : "";
    return new SandboxError("port_not_ready", `The process ${JSON.stringify(name)} ${what}.${lastWords}`, {
      hint: `Check that it ${typeof readyBy === "number" ? `listens on port ${readyBy}` : readyBy ? `prints a line that matches ${readyBy}` : "starts"}, or raise readyTimeoutMs.`,
    });
  }
}
