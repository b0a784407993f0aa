import { demandHeadroom, type Process, promising, Suspending, type Task, type Wait } from "../../worker/syscalls.ts";
import { buildGate, HALT, RESUME, StackExport, SUSPEND } from "./gate.ts";

type Entry = () => unknown;

/** What an engine sets aside for each of JSPI's stacks. */
const STACK_BYTES = 2 ** 20;

/** The host's side of the gate: it runs a task for each call from the guest, and never lets an error through. */
export class Crossing {
  readonly #process: Process;
  readonly #canSuspend: boolean;
  #waiting: { readonly task: Task<number>; readonly wait: Wait | undefined } | undefined;
  #isHalted = false;
  #cause: unknown;

  constructor(process: Process) {
    this.#process = process;
    this.#canSuspend = process.loader.hasJspi;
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

  /** Lets a module that has the exports for it go on on a new stack whenever it likes. Without JSPI it stays on one. */
  lendStacks({ [StackExport.hook]: hook, [StackExport.entry]: entry }: WebAssembly.Exports): void {
    if (!(this.#canSuspend && hook instanceof WebAssembly.Table && hook.length > 0 && typeof entry === "function"))
      return;
    const gate = new WebAssembly.Module(buildGate([{ name: "descend", signature: "", answers: false }]));
    const enter = promising(entry as Entry);
    const host = { [RESUME]: this.resume, descend: new Suspending(() => this.#descend(enter)) };
    hook.set(0, new WebAssembly.Instance(gate, { host }).exports.descend);
  }

  async #descend(enter: () => Promise<unknown>): Promise<number> {
    const { memory } = this.#process;
    // This lets the host's frames unwind, which would pile up otherwise.
    await undefined;
    const held = memory.claim(STACK_BYTES) ? STACK_BYTES : 0;
    try {
      if (held === 0) throw this.#process.stop("stack");
      await enter();
      return 0;
    } catch (error) {
      if (error instanceof WebAssembly.Exception) throw error;
      if (!this.#isHalted) this.#cause = error;
      this.#isHalted = true;
      return HALT;
    } finally {
      memory.release(held);
    }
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
        await this.#process.pause(wait);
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
