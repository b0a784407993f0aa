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
import type { Launch } from "./processes/background.ts";
import { ProcessTable } from "./processes/table.ts";
import { openTerminal } from "./processes/terminal.ts";
import { RUN_OPTION_NAMES, type RunDefaults, runSpec, withoutTimeLimit } from "./run-spec.ts";
import { capabilities } from "./settings.ts";
import { prefetch } from "./setup.ts";
import { templateArgv } from "./shell-words.ts";
import type {
  Capability,
  Command,
  Process,
  ProcessInfo,
  Run,
  RunOptions,
  Sandbox,
  StartOptions,
  Terminal,
} from "./types.ts";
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
  readonly #launch: Launch = (spec, wiring) => {
    const run = new ActiveRun(spec, this.#open(), wiring);
    this.#track(run.result, run);
    return startRun(run);
  };
  readonly #processes = new ProcessTable(this.#launch);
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
      checkOptions("box.run", options, RUN_OPTION_NAMES);
      return this.#launch(runSpec(command, options, this.#defaults), options);
    });
  }

  $(strings: TemplateStringsArray, ...values: unknown[]): Run {
    return publicRun(() => this.#launch(runSpec(templateArgv(strings, values), {}, this.#defaults), {}));
  }

  terminal(size: { cols: number; rows: number }): Promise<Terminal> {
    const defaults = this.#defaults.hasOwnTimeLimit ? this.#defaults : withoutTimeLimit(this.#defaults);
    return openTerminal(size, defaults, this.#launch, () => this.#open());
  }

  async start(command: Command, options: StartOptions = {}): Promise<Process> {
    this.#open();
    return this.process((await this.#processes.start(command, options, this.#defaults)).info.name);
  }

  process(name: string): Process {
    this.#open();
    const process = this.#processes.get(name);
    return {
      name,
      logs: async (options = {}) => process.log.read(checkOptions("logs", options, ["after"]).after),
      wait: () => process.wait(),
      stop: () => process.stop(),
      restart: () => process.restart(),
    };
  }

  async processes(): Promise<ProcessInfo[]> {
    this.#open();
    return this.#processes.list();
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
