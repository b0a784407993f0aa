import { SandboxError } from "../errors.ts";
import { initialTree } from "../fs/initial-tree.ts";
import type { FileOperation } from "../fs/operations.ts";
import type { Tree } from "../fs/tree.ts";
import { ActiveRun, publicRun } from "./active-run.ts";
import { checkOptions } from "./arguments.ts";
import { Disk } from "./disk.ts";
import { createFiles } from "./files.ts";
import type { Files } from "./files-types.ts";
import { pool } from "./pool.ts";
import { RUN_OPTION_NAMES, type RunDefaults, runSpec } from "./run-spec.ts";
import { capabilities } from "./settings.ts";
import { prefetch } from "./setup.ts";
import type { Capability, Command, Run, RunOptions, Sandbox } from "./types.ts";
import { treeFromArchive } from "./workspace.ts";

/** Browsers without explicit resource management get the symbol that compilers fall back on. */
const ASYNC_DISPOSE: typeof Symbol.asyncDispose = Symbol.asyncDispose ?? (Symbol.for("Symbol.asyncDispose") as never);

/** `crypto.randomUUID` is missing on pages that are served over plain HTTP. */
function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function startRun(run: ActiveRun): ActiveRun {
  if (!run.isStopping) prefetch(run.spec.argv);
  pool.submit(run);
  return run;
}

export class LocalSandbox implements Sandbox {
  readonly id: string = randomId();
  readonly capabilities: ReadonlySet<Capability> = capabilities();
  readonly files: Files;
  readonly #disk: Disk;
  readonly #defaults: RunDefaults;
  /** Runs and file changes that have not ended. */
  readonly #pending = new Map<Promise<unknown>, ActiveRun | undefined>();
  #closing: Promise<void> | undefined;

  constructor(disk: Disk, defaults: RunDefaults) {
    this.#disk = disk;
    this.#defaults = defaults;
    this.files = createFiles({
      tree: (): Tree => this.#open().tree,
      mutate: async (operation: FileOperation): Promise<void> => this.#track(this.#open().mutate(operation)),
      onChange: (listener: (before: Tree, after: Tree) => void): (() => void) => this.#open().onChange(listener),
    });
  }

  get state(): Sandbox["state"] {
    return this.#closing ? "closed" : "running";
  }

  run(command: Command, options: RunOptions = {}): Run {
    return publicRun(() => {
      const disk = this.#open();
      checkOptions("box.run", options, RUN_OPTION_NAMES);
      const run = new ActiveRun(runSpec(command, options, this.#defaults), disk, options);
      this.#track(run.result, run);
      return startRun(run);
    });
  }

  async restore(from: Uint8Array): Promise<void> {
    const tree = await treeFromArchive(from, this.#open().limits);
    while (this.#pending.size > 0) await this.#stopAll();
    this.#open().tree = tree;
  }

  async fork(): Promise<Sandbox> {
    const { tree, limits, family } = this.#open();
    return new LocalSandbox(new Disk(tree, limits, family), this.#defaults);
  }

  async export(): Promise<Uint8Array> {
    const { tree } = this.#open();
    const { exportTree } = await import("../fs/archive/export.ts");
    return exportTree(tree);
  }

  close(): Promise<void> {
    this.#closing ??= this.#stopAll().then(() => {
      this.#disk.stopWatchers();
      this.#disk.tree = initialTree();
      if (--this.#disk.family.members === 0) pool.forget(this.#disk.family);
    });
    return this.#closing;
  }

  /** Nothing is stored, so there is no more to remove than `close` does. */
  destroy(): Promise<void> {
    return this.close();
  }

  [ASYNC_DISPOSE](): Promise<void> {
    return this.destroy();
  }

  #open(): Disk {
    if (!this.#closing) return this.#disk;
    throw new SandboxError("closed", "This sandbox is closed.", { hint: "Make another with createSandbox()." });
  }

  #track<Result>(work: Promise<Result>, run?: ActiveRun): Promise<Result> {
    const forget = (): void => void this.#pending.delete(work);
    this.#pending.set(work, run);
    work.then(forget, forget);
    return work;
  }

  async #stopAll(): Promise<void> {
    for (const run of this.#pending.values()) run?.stop();
    await Promise.allSettled(this.#pending.keys());
  }
}
