import { SandboxError } from "../../errors.ts";
import { attempt } from "../../fs/errno.ts";
import { utf8Length } from "../../fs/paths.ts";
import type { Budget } from "../../limits/budget.ts";
import type { CellSpec, End } from "../../protocol/messages.ts";
import { toWire } from "../../protocol/wire-error.ts";
import type { Task } from "../scheduling/task.ts";
import { explainCwd } from "./cwd-error.ts";
import type { Job } from "./job.ts";
import type { CellOutcome, CellSource, Process } from "./process.ts";

/** As much of the text as the output limit has bytes left for, in whole characters. */
function takeAsOutput(budget: Budget, text: string): string {
  const room = new Uint8Array(budget.takeOutput(utf8Length(text)));
  return text.slice(0, new TextEncoder().encodeInto(text, room).read);
}

/** An interpreter's job: one process that runs cell after cell, each on a budget of its own. */
export class Cells implements CellSource {
  /** True while none of the job's processes may run, since there is no budget to bill. */
  isPaused = false;
  readonly #job: Job;
  #offered: CellSpec | undefined;

  constructor(job: Job, first: CellSpec) {
    this.#job = job;
    this.#offered = first;
  }

  offer(cell: CellSpec): void {
    this.#offered = cell;
    this.isPaused = false;
  }

  *serve(process: Process, run: (cell: CellSpec) => Task<CellOutcome>): Task<never> {
    const job = this.#job;
    for (;;) {
      while (!this.#offered) yield { ready: (): boolean => this.#offered !== undefined, on: "input" };
      const cell = this.#offered;
      const home = process.files.cwd;
      this.#offered = undefined;
      const refusal = this.#prepare(process, cell);
      const end = refusal ? { error: toWire(refusal) } : this.#endOf(process, yield* run(cell));
      if (cell.cwd !== undefined) attempt(() => process.files.chdir(home));
      this.isPaused = true;
      job.report({ ...end, isCell: true });
      job.budget.renew();
    }
  }

  #prepare(process: Process, { cwd, limits, stdin, audience }: CellSpec): SandboxError | undefined {
    const { budget, input, page } = this.#job;
    const { used } = process.memory;
    if (used > limits.memoryBytes) {
      return new SandboxError("unsupported", `This interpreter already holds ${used} bytes, more than memoryBytes.`, {
        hint: "Raise memoryBytes for this cell, or open a new interpreter.",
      });
    }
    try {
      if (cwd !== undefined) process.files.chdir(cwd);
    } catch (error) {
      return explainCwd(error, cwd as string);
    }
    budget.renew(limits);
    budget.peakMemoryBytes = used;
    input.reset(stdin);
    page.renew(audience);
    return undefined;
  }

  /** The value counts as output, but one that is too long is cut, which costs no state. */
  #endOf(process: Process, { exitCode, value }: CellOutcome): End {
    const { budget } = this.#job;
    process.settleFuel();
    process.check();
    const kept = value === null ? null : takeAsOutput(budget, value);
    const exit = { exitCode: exitCode & 0xff, stoppedBy: exitCode & 0xff ? budget.refusedBy : null };
    return { exit, value: kept, isValueCut: kept !== value };
  }
}
