import { SandboxError } from "../../errors.ts";
import { checkLimit, checkOptions, checkText, invalid } from "../arguments.ts";
import { RUN_OPTION_NAMES, type RunDefaults, runSpec, withoutTimeLimit } from "../run-spec.ts";
import type { Command, ProcessInfo, StartOptions } from "../types.ts";
import { BackgroundProcess, type Launch } from "./background.ts";
import { checkReady } from "./readiness.ts";

const READY_TIMEOUT_MS = 30_000;
/** Each keeps its log, so those that have ended are forgotten from here on, oldest first. */
const MOST_ENDED = 100;

/** A sandbox's background processes, by name. */
export class ProcessTable {
  readonly #processes = new Map<string, BackgroundProcess>();
  readonly #launch: Launch;
  /** Those that the caller named, and those of them that a pause has stopped. */
  readonly #named = new WeakSet<BackgroundProcess>();
  readonly #sleepers = new Set<BackgroundProcess>();
  #lastNumber = 0;

  constructor(launch: Launch) {
    this.#launch = launch;
  }

  async start(command: Command, options: StartOptions, defaults: RunDefaults): Promise<BackgroundProcess> {
    checkOptions("box.start", options, [...RUN_OPTION_NAMES, "name", "ready", "readyTimeoutMs"]);
    const recipe = {
      spec: runSpec(command, options, withoutTimeLimit(defaults)),
      options: { stdin: options.stdin, signal: options.signal },
      readyBy: checkReady(options.ready),
      readyTimeoutMs: checkLimit("readyTimeoutMs", options.readyTimeoutMs ?? READY_TIMEOUT_MS, 1),
      name: this.#freeName(options.name),
    };
    const process = new BackgroundProcess(recipe, this.#launch);
    const ended = [...this.#processes].filter(([, { isLive }]) => !isLive).map(([name]) => name);
    for (const name of [recipe.name, ...ended.slice(0, -MOST_ENDED)]) this.#processes.delete(name);
    this.#processes.set(recipe.name, process);
    if (options.name !== undefined) this.#named.add(process);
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

  #freeName(given: unknown): string {
    if (given === undefined) {
      while (this.#processes.has(`process-${++this.#lastNumber}`));
      return `process-${this.#lastNumber}`;
    }
    const name = checkText("name", given);
    if (name === "") throw invalid("name", "some text", name);
    if (!this.#processes.get(name)?.isLive) return name;
    throw new SandboxError("invalid_argument", `A process named ${JSON.stringify(name)} is already running.`, {
      hint: "Stop or restart it through box.process(name), or choose another name.",
    });
  }
}
