import type { Content } from "../../fs/content.ts";
import { O_CREAT, O_TRUNC, O_WRONLY } from "../../fs/open-flags.ts";
import type { FuelSource } from "../../limits/fuel-tank.ts";
import { MemoryAccount } from "../../limits/memory-account.ts";
import { TANK_UNITS } from "../../limits/meter-exports.ts";
import {
  abandonInstance,
  Exited,
  type InodeFile,
  never,
  type OpenFile,
  type Process,
  seededRandom,
  type Task,
} from "../../worker/syscalls.ts";
import { reportEnding } from "../wasi/ending.ts";
import { viewOf } from "../wasi/view.ts";
import { Execution } from "../wasi/wasi.ts";
import { Mounts, type Observer } from "./mounts.ts";
import { privateFileSystem, SCRATCH, type Toolchain } from "./toolchain.ts";

export interface SessionOptions {
  readonly observe?: Observer;
  /** For making a part of the runtime: the tools see none of the sandbox, and cost the run nothing. */
  readonly isSealed?: boolean;
}

const SEALED_MEMORY_BYTES = 512 * 2 ** 20;
/** A guest chooses which headers get precompiled, so the time that a run is excused must have an end. */
const MAX_EXCUSED_MS = 90_000;
/** The variables that clang heeds and a build script may set. */
const PASSED_ON = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "SOURCE_DATE_EPOCH"];

const excusedMs = new WeakMap<object, number>();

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
    const room = isSealed ? SEALED_MEMORY_BYTES : process.limits.memoryBytes;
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
    const fuel = this.#isSealed ? this.#excusedFuel() : this.#countedFuel();
    return viewOf(process, {
      argv: ["yowasp-llvm", ...argv],
      env: { ...(this.#isSealed ? {} : environmentOf(process)), TMPDIR: SCRATCH },
      fuel,
      fillRandom: seededRandom(0),
      files: this.mounts.files,
      ...(this.#isSealed ? this.#sealedMemory() : { memory: process.newMemory() }),
      cleanUps: [],
      charge: (units) => fuel.burn(Math.ceil(units)),
      print: (stream, text) => process.print(stream, text.replace(/^yowasp-llvm/, argv[0] ?? "")),
    });
  }

  /** A memory that the run's limit does not bound, and whose refusals are not the guest's. */
  #sealedMemory(): Pick<Process, "limits" | "memory" | "refuse"> {
    const limits = { ...this.#process.limits, memoryBytes: SEALED_MEMORY_BYTES };
    return { limits, memory: new MemoryAccount({ limits, peakMemoryBytes: 0, refusedBy: null }), refuse: never };
  }

  #countedFuel(): FuelSource {
    const { fuel } = this.#process;
    return {
      nextTank: (size) => fuel.nextTank(size),
      burn: (units): void => {
        this.fuelUsed += units;
        fuel.burn(units);
      },
    };
  }

  /** Burns no fuel, and so keeps the turn: the time that it gives back is no other process's. */
  #excusedFuel(): FuelSource {
    const process = this.#process;
    let mark = process.usage.spentMs;
    return {
      nextTank: (size = TANK_UNITS) => size,
      burn(): void {
        const excused = excusedMs.get(process.runKey) ?? 0;
        const ms = Math.max(0, Math.min(process.usage.spentMs - mark, MAX_EXCUSED_MS - excused));
        excusedMs.set(process.runKey, excused + ms);
        process.addTime(-ms);
        mark = process.usage.spentMs;
      },
    };
  }
}
