import { SandboxError } from "../../errors.ts";
import type { Command, ProcessInfo, StartOptions } from "../api/types.ts";
import { checkLimit, checkOptions, checkText, invalid } from "../options/arguments.ts";
import { commandSpec, RUN_OPTION_NAMES, type RunDefaults, wiringOf, withoutTimeLimit } from "../options/run-spec.ts";
import type { JobHost } from "../run/job-host.ts";
import { BackgroundProcess, type Recipe } from "./background.ts";
import { checkReady } from "./readiness.ts";

const READY_TIMEOUT_MS = 30_000;
/** Each keeps its log, so those that have ended are forgotten from here on, oldest first. */
const MAX_ENDED = 100;

type ProcessRequest = Omit<Recipe, "name"> & { readonly name: string | undefined };

/** Checks and copies the arguments of `box.start`. */
export function processRequest(command: Command, options: StartOptions, defaults: RunDefaults): ProcessRequest {
  const { name } = checkOptions("box.start", options, [...RUN_OPTION_NAMES, "name", "ready", "readyTimeoutMs"]);
  if (name !== undefined && checkText("name", name) === "") throw invalid("name", "some text", name);
  return {
    name,
    spec: commandSpec(command, options, withoutTimeLimit(defaults)),
    options: wiringOf(options),
    readyBy: checkReady(options.ready),
    readyTimeoutMs: checkLimit("readyTimeoutMs", options.readyTimeoutMs ?? READY_TIMEOUT_MS, 1),
  };
}

/** A sandbox's background processes, by name. */
export class ProcessTable {
  readonly #processes = new Map<string, BackgroundProcess>();
  readonly #host: JobHost;
  /** Those that the caller named, and those of them that a pause has stopped. */
  readonly #named = new WeakSet<BackgroundProcess>();
  readonly #sleepers = new Set<BackgroundProcess>();
  #lastNumber = 0;

  constructor(host: JobHost) {
    this.#host = host;
  }

  async start(request: ProcessRequest): Promise<BackgroundProcess> {
    const recipe = { ...request, name: this.#freeName(request.name) };
    const process = new BackgroundProcess(recipe, this.#host);
    const ended = [...this.#processes].filter(([, { isLive }]) => !isLive).map(([name]) => name);
    for (const name of [recipe.name, ...ended.slice(0, -MAX_ENDED)]) this.#processes.delete(name);
    this.#processes.set(recipe.name, process);
    if (request.name !== undefined) this.#named.add(process);
    await process.start();
    return process;
  }

  get(name: string): BackgroundProcess {
    const process = this.#processes.get(checkText("name", name));
    if (process) return process;
    throw new SandboxError("not_found", `There is no process named ${JSON.stringify(name)}.`, {
      hint: "box.processes() lists them.",
    });
  }

  list(): ProcessInfo[] {
    return Array.from(this.#processes.values(), ({ info }) => info);
  }

  /** For just before a pause stops them all. */
  noteSleepers(): void {
    for (const process of this.#processes.values())
      if (process.isLive && this.#named.has(process)) this.#sleepers.add(process);
  }

  forgetSleeper(process: BackgroundProcess): void {
    this.#sleepers.delete(process);
  }

  /** In their first order, since one may need another. One that fails shows that in its status. */
  async wake(): Promise<void> {
    for (const process of this.#sleepers) {
      this.#sleepers.delete(process);
      await process.start().catch(() => {});
    }
  }

  #freeName(name: string | undefined): string {
    if (name === undefined) {
      while (this.#processes.has(`process-${++this.#lastNumber}`));
      return `process-${this.#lastNumber}`;
    }
    if (!this.#processes.get(name)?.isLive) return name;
    throw new SandboxError("invalid_argument", `A process named ${JSON.stringify(name)} is already running.`, {
      hint: "Stop or restart it through box.process(name), or choose another name.",
    });
  }
}
