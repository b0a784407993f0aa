import { demandHeadroom } from "../../worker/headroom.ts";
import { promising, Suspending } from "../../worker/jspi.ts";
import type { Process } from "../../worker/process.ts";
import type { Task, Wait } from "../../worker/task.ts";
import { HALT, SUSPEND } from "./gate.ts";

type Entry = () => unknown;

/** The host's side of the gate: it runs a task for each call from the guest, and never lets an error through. */
export class Crossing {
  readonly #process: Process;
  readonly #canSuspend: boolean;
  #waiting: { readonly task: Task<number>; readonly wait: Wait | undefined } | undefined;
  #isHalted = false;
  #cause: unknown;

  constructor(process: Process) {
    this.#process = process;
    this.#canSuspend = process.system.host.blocking === "suspend";
  }

  /** An import for the gate. */
  serve<Values extends unknown[]>(begin: (...values: Values) => Task<number>): (...values: Values) => number {
    return (...values): number => {
      try {
        if (!this.#canSuspend) demandHeadroom();
        return this.#isHalted ? HALT : this.#advance(begin(...values));
      } catch (error) {
        // No call is made here, as there may be no stack left for one.
        if (!this.#isHalted) this.#cause = error;
        this.#isHalted = true;
        return HALT;
      }
    };
  }

  /** The gate's `RESUME` import. Without JSPI no task is ever left waiting. */
  get resume(): WebAssembly.ImportValue {
    return this.#canSuspend ? new Suspending(() => this.#finish()) : (): number => HALT;
  }

  /** Calls into the guest. If the host halted it, this throws the reason in place of the gate's trap. */
  *enter(entry: Entry): Task<void> {
    try {
      yield* this.#process.enter(this.#canSuspend ? promising(entry) : entry);
    } catch (error) {
      if (!this.#isHalted) throw error;
    }
    if (this.#isHalted) throw this.#cause;
  }

  #advance(task: Task<number>): number {
    const step = this.#process.advance(task);
    this.#waiting = step.done ? undefined : { task, wait: step.value };
    return step.done ? step.value : SUSPEND;
  }

  async #finish(): Promise<number> {
    let answer = HALT;
    try {
      while (this.#waiting) {
        const { task, wait } = this.#waiting;
        await this.#process.fiber.pause(wait);
        answer = this.#advance(task);
      }
      return answer;
    } catch (error) {
      this.#cause = error;
      this.#isHalted = true;
      return HALT;
    }
  }
}
