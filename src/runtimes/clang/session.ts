import type { Content } from "../../fs/content.ts";
import { O_CREAT, O_TRUNC, O_WRONLY } from "../../fs/open-flags.ts";
import { Budget } from "../../limits/budget.ts";
import { MemoryAccount } from "../../limits/memory-account.ts";
import { TANK_UNITS } from "../../limits/meter-exports.ts";
import type { InodeFile } from "../../worker/files/inode-file.ts";
import type { OpenFile } from "../../worker/files/open-file.ts";
import { abandonInstance } from "../../worker/loading/instances.ts";
import { Exited } from "../../worker/process/ending.ts";
import type { Job } from "../../worker/process/job.ts";
import type { Process } from "../../worker/process/process.ts";
import { seededRandom } from "../../worker/process/random.ts";
import { never, type Task } from "../../worker/scheduling/task.ts";
import { reportEnding } from "../wasi/ending.ts";
import { Execution } from "../wasi/wasi.ts";
import { Mounts, type Observer } from "./mounts.ts";
import { privateFileSystem, SCRATCH, type Toolchain } from "./toolchain.ts";
import { viewOf } from "./view.ts";

export interface SessionOptions {
  readonly observe?: Observer;
  /** For making a part of the runtime: the tools see none of the sandbox, and cost the run nothing. */
  readonly isSealed?: boolean;
}

const SEALED_MEMORY_BYTES = 512 * 2 ** 20;
/** A guest chooses which headers get precompiled, so the time that a run is excused must have an end. */
const MOST_EXCUSED_MS = 90_000;
/** The variables that clang heeds and a build script may set. */
const PASSED_ON = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "SOURCE_DATE_EPOCH"];

const excusedMs = new WeakMap<Job, number>();

export function environmentOf({ env }: Process): Record<string, string> {
  return Object.fromEntries(PASSED_ON.flatMap((name) => (env[name] === undefined ? [] : [[name, env[name]]])));
}

/** Runs LLVM's tools one after another in one process, over scratch files that they share. */
export class Session {
  readonly mounts: Mounts;
  fuelUsed = 0;
  peakMemoryBytes = 0;
  readonly #process: Process;
  readonly #toolchain: Toolchain;
  readonly #isSealed: boolean;

  constructor(process: Process, toolchain: Toolchain, { observe = never, isSealed = false }: SessionOptions = {}) {
    this.#process = process;
    this.#toolchain = toolchain;
    this.#isSealed = isSealed;
    const room = isSealed ? SEALED_MEMORY_BYTES : process.job.budget.limits.memoryBytes;
    this.mounts = new Mounts(process, privateFileSystem(toolchain.tree, room), observe);
  }

  /** Puts a file in the scratch folder, without a copy. */
  place(name: string, content: Content): string {
    const { own } = this.mounts;
    const fd = own.open(`${SCRATCH}/${name}`, O_WRONLY | O_CREAT | O_TRUNC);
    own.fs.setContent((own.get(fd) as InodeFile).handle, content);
    own.close(fd);
    return `${SCRATCH}/${name}`;
  }

  /** Returns the tool's exit code. `streams` stand in for the process's own, by their descriptors. */
  *run(argv: readonly string[], streams: Readonly<Record<number, OpenFile>> = {}): Task<number> {
    const { files } = this.#process;
    const before = files.descriptors();
    const restores = [...before.keys()].map((fd) => files.save(fd));
    const view = this.#viewFor(argv);
    try {
      for (const [fd, file] of Object.entries(streams)) files.assign(Number(fd), file);
      const execution = new Execution(view, this.#toolchain.executable);
      yield* execution.run((_, descriptors) => this.mounts.preopen(descriptors, this.#isSealed));
      return 0;
    } catch (error) {
      return error instanceof Exited ? error.code : yield* reportEnding(view, error);
    } finally {
      for (const fd of files.descriptors().keys()) if (!before.has(fd)) files.close(fd);
      for (const restore of restores.reverse()) restore();
      this.peakMemoryBytes = Math.max(this.peakMemoryBytes, view.memory.used);
      this.#process.settleFuel = never;
      abandonInstance();
    }
  }

  /** Each tool has a memory of its own, and random bytes that neither vary nor use up a deterministic run's. */
  #viewFor(argv: readonly string[]): Process {
    const process = this.#process;
    const { job } = process;
    const budget = this.#isSealed ? this.#excusedBudget() : this.#countedBudget();
    return viewOf(process, {
      argv: ["yowasp-llvm", ...argv],
      env: { ...(this.#isSealed ? {} : environmentOf(process)), TMPDIR: SCRATCH },
      job: viewOf(job, { budget, fillRandom: seededRandom(0) }),
      files: this.mounts.files,
      memory: new MemoryAccount(budget),
      cleanUps: [],
      charge: (units) => budget.burn(Math.ceil(units)),
      print: (stream, text) => process.print(stream, text.replace(/^yowasp-llvm/, argv[0] ?? "")),
    });
  }

  #countedBudget(): Budget {
    const { budget } = this.#process.job;
    return viewOf(budget, {
      burn: (units): void => {
        this.fuelUsed += units;
        budget.burn(units);
      },
    });
  }

  /** Burns no fuel, and so keeps the turn: the time that it gives back is no other process's. */
  #excusedBudget(): Budget {
    const { job } = this.#process;
    let mark = job.budget.spentMs;
    return viewOf(new Budget({ ...job.budget.limits, memoryBytes: SEALED_MEMORY_BYTES }), {
      nextTank: (most = TANK_UNITS) => most,
      burn(): void {
        const excused = excusedMs.get(job) ?? 0;
        const ms = Math.max(0, Math.min(job.budget.spentMs - mark, MOST_EXCUSED_MS - excused));
        excusedMs.set(job, excused + ms);
        job.budget.addTime(-ms);
        mark = job.budget.spentMs;
      },
    });
  }
}
