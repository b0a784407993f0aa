import { SandboxError } from "../errors.ts";
import type { FileOperation } from "../fs/operations.ts";
import type { Tree } from "../fs/tree.ts";
import type { Limits } from "../limits/limits.ts";
import type { RunSpec } from "../worker/protocol.ts";
import { type ActiveRun, publicRun, type RunWiring } from "./active-run.ts";
import { exportOf } from "./archives.ts";
import { checkOptions, checkPort, invalid, unsupported } from "./arguments.ts";
import { Disk } from "./disk.ts";
import { ASYNC_DISPOSE } from "./dispose.ts";
import { createFiles } from "./files.ts";
import type { Files } from "./files-types.ts";
import { Activity } from "./lifecycle/activity.ts";
import { Core, closedError } from "./lifecycle/core.ts";
import { destroyStored } from "./lifecycle/open.ts";
import { register } from "./lifecycle/registry.ts";
import { loadPart } from "./load-part.ts";
import type { BackgroundProcess, Launch } from "./processes/background.ts";
import { openTerminal } from "./processes/terminal.ts";
import { randomId } from "./random-id.ts";
import { baselineOf, markOf } from "./review.ts";
import { RUN_OPTION_NAMES, type RunDefaults, runSpec, withoutTimeLimit } from "./run-spec.ts";
import { maskError, withMaskedErrors } from "./secrets.ts";
import { capabilities } from "./settings.ts";
import { templateArgv } from "./shell-words.ts";
import { checkFrom, treeFrom } from "./starting-point.ts";
import { checkTag, repositoryOf } from "./store-access.ts";
import type {
  AuditEvent,
  Capability,
  Command,
  Interpreter,
  Process,
  ProcessInfo,
  Run,
  RunOptions,
  Sandbox,
  SnapshotInfo,
  StartOptions,
  Terminal,
  TerminalOptions,
  Workspace,
} from "./types.ts";

/** One user's hold on a sandbox. Closing it ends the runs, terminals and watchers that it started. */
export class SandboxHandle implements Sandbox {
  readonly id: string;
  readonly created: boolean;
  readonly capabilities: ReadonlySet<Capability> = capabilities();
  readonly files: Files;
  readonly limits: Readonly<Required<Limits>>;
  readonly #core: Core;
  readonly #defaults: RunDefaults;
  readonly #activity = new Activity();
  readonly #onAudit: Workspace["onAudit"];
  readonly #stopListening: (() => void) | undefined;
  #closing: Promise<void> | undefined;

  constructor(core: Core, defaults: RunDefaults, created: boolean, onAudit: Workspace["onAudit"]) {
    this.id = core.identity.id;
    this.created = created;
    this.#core = core;
    this.#defaults = defaults;
    this.limits = Object.freeze({ ...defaults.limits });
    this.#onAudit = onAudit;
    this.#stopListening = onAudit && core.audit.listen(onAudit);
    core.audit.record("lifecycle", { action: created ? "create" : "open", key: core.identity.key });
    core.handles++;
    const files = createFiles({
      tree: (): Tree => {
        void this.#use();
        return core.disk.tree;
      },
      mutate: async (operation: FileOperation): Promise<void> => {
        void this.#use();
        return this.#activity.track(core.mutate(operation));
      },
      onChange: (listener): (() => void) =>
        core.disk.onChange((before, after) => this.#closing ?? listener(before, after)),
      limits: core.policy.rules,
      noteRead: (action, path): void => core.audit.record("file", { action, path }),
      during: (work) => core.during(work),
      mark: (tree: Tree): string => markOf(core, tree),
      baseline: (since: string | undefined): Promise<Tree> => core.during(baselineOf(core, since)),
    });
    this.files = withMaskedErrors(files, Object.values(defaults.secrets ?? {}));
  }

  get state(): Sandbox["state"] {
    return this.#closing ? "closed" : this.#core.state;
  }

  run(command: Command, options: RunOptions = {}): Run {
    return publicRun(() => {
      checkOptions("box.run", options, RUN_OPTION_NAMES);
      return this.#launchOnceAwake(runSpec(command, options, this.#defaults), options);
    });
  }

  $(strings: TemplateStringsArray, ...values: unknown[]): Run {
    return publicRun(() => this.#launchOnceAwake(runSpec(templateArgv(strings, values), {}, this.#defaults), {}));
  }

  interpreter(language: "javascript" | "typescript" | "python"): Promise<Interpreter> {
    return this.#call(async () => {
      const { openInterpreter } = await loadPart(import("./processes/interpreter.ts"));
      return openInterpreter(language, {
        defaults: this.#defaults,
        wake: () => this.#call(async () => {}),
        track: (spec, wiring) => this.#own(this.#core.track(spec, wiring)),
        launch: (spec, wiring) => this.#launch(spec, wiring),
      });
    });
  }

  terminal(options: TerminalOptions): Promise<Terminal> {
    const defaults = this.#defaults.hasOwnTimeLimit ? this.#defaults : withoutTimeLimit(this.#defaults);
    const launch = (spec: RunSpec, wiring: RunWiring): ActiveRun => this.#launch(spec, wiring);
    return this.#call(() => openTerminal(options, defaults, launch, () => this.#core.noteUse()));
  }

  start(command: Command, options: StartOptions = {}): Promise<Process> {
    return this.#call(async () => this.#faceOf(await this.#core.processes.start(command, options, this.#defaults)));
  }

  process(name: string): Process {
    void this.#use();
    return this.#faceOf(this.#core.processes.get(name));
  }

  processes(): Promise<ProcessInfo[]> {
    return this.#call(async () => this.#core.processes.list());
  }

  onPort(listener: (event: { port: number; open: boolean }) => void): () => void {
    if (this.state === "closed") throw closedError();
    return this.#core.ports.listen(listener);
  }

  fetch(port: number, path = "/", init: RequestInit = {}): Promise<Response> {
    return this.#call(async () => {
      if (typeof init !== "object" || init === null) throw invalid("init", "what fetch() takes", init);
      this.#demandServer(port);
      this.#core.audit.record("network", { action: "fetch", method: init.method ?? "GET", port, path });
      const { fetchPort } = await loadPart(import("./network/fetch-port.ts"));
      return fetchPort((spec, wiring) => this.#launch(spec, wiring), port, path, init);
    });
  }

  preview(port: number, options: { path?: string } = {}): Promise<{ url: string }> {
    return this.#call(async () => {
      const { path = "/" } = checkOptions("box.preview", options, ["path"]);
      if (!this.capabilities.has("preview"))
        throw unsupported("A preview needs a page to show it in.", "Use box.fetch().");
      this.#demandServer(port);
      const { openPreview } = await loadPart(import("./network/preview.ts"));
      const launch: Launch = (spec, wiring) => this.#launch(spec, wiring);
      const { url, close } = await openPreview(port, path, (send) =>
        this.#call(async () => {
          this.#demandServer(port);
          return send(launch);
        }),
      );
      this.#core.cleanUps.push(close);
      this.#core.audit.record("network", { action: "preview", port, path });
      return { url };
    });
  }

  snapshot(options: { tag?: string } = {}): Promise<SnapshotInfo> {
    return this.#call(async () => {
      const { tag } = checkOptions("box.snapshot", options, ["tag"]);
      if (tag !== undefined) checkTag(tag);
      const { disk, store } = this.#core;
      const { tree } = disk;
      const repository = await repositoryOf(store);
      disk.outline = repository.outlineOf(tree, disk.outline);
      const info = await repository.snapshots.save(disk.outline, tag);
      this.#core.audit.record("snapshot", { action: "snapshot", id: info.id, tag });
      return info;
    });
  }

  async restore(from: string | Uint8Array): Promise<void> {
    const { store, policy } = this.#core;
    const source = checkFrom(from);
    const tree = await this.#call(() => treeFrom(source, store, policy.rules));
    await this.#core.replaceFiles(tree, typeof source === "string" ? source : "an archive");
  }

  async fork(): Promise<Sandbox> {
    void this.#use();
    const { disk, identity, policy, store } = this.#core;
    const copy = Object.assign(new Disk(disk.tree, disk.rules, disk.family), { outline: disk.outline });
    const core = register(
      new Core({ ...identity, id: randomId(), key: undefined, createdAt: Date.now() }, copy, policy, store),
    );
    core.origin = disk.tree;
    this.#core.audit.record("lifecycle", { action: "fork", fork: core.identity.id });
    return new SandboxHandle(core, this.#defaults, true, this.#onAudit);
  }

  export(): Promise<Uint8Array> {
    return this.#call(() => {
      this.#core.audit.record("snapshot", { action: "export" });
      return exportOf(this.#core.disk.tree);
    });
  }

  /** Does not resume a paused sandbox. */
  async audit(): Promise<AuditEvent[]> {
    const { keeper, audit } = this.#core;
    if (this.state === "closed") throw closedError();
    return keeper ? keeper.events() : audit.events();
  }

  async pause(): Promise<void> {
    if (this.#closing) throw closedError();
    await this.#core.pause();
  }

  async resume(): Promise<void> {
    await this.#use();
  }

  close(): Promise<void> {
    const core = this.#core;
    const leave = (): Promise<void> =>
      this.#activity.drain(() => core.ending ?? core.audit.record("lifecycle", { action: "close" }));
    this.#closing ??= (--core.handles === 0 ? core.end("close") : leave()).then(
      this.#stopListening,
      (error: unknown) => {
        if (!core.ending) [this.#closing, core.handles] = [undefined, core.handles + 1];
        throw error;
      },
    );
    return this.#closing;
  }

  async destroy(): Promise<void> {
    const core = this.#core;
    await core.end("destroy");
    const { key, id } = core.identity;
    // It had been closed, which leaves it in the store.
    if (key !== undefined && core.keeper?.claim.record) await destroyStored(core.store, key, id);
  }

  [ASYNC_DISPOSE](): Promise<void> {
    return this.#core.identity.key === undefined ? this.destroy() : this.close();
  }

  #demandServer(port: number): void {
    if (this.#core.ports.has(checkPort(port))) return;
    throw new SandboxError("port_not_ready", `Nothing in this sandbox listens on port ${port}.`, {
      hint: "Start the server with box.start(command, { ready: { port } }).",
    });
  }

  #use(): Promise<void> | undefined {
    if (this.#closing) throw closedError();
    return this.#core.use();
  }

  /** Starts the work at once, unless the sandbox has to resume first. */
  async #call<Result>(work: () => Promise<Result>): Promise<Result> {
    for (let resuming = this.#use(); resuming; resuming = this.#use()) await resuming;
    return this.#core.during(work()).catch((error: unknown) => {
      throw maskError(error, Object.values(this.#defaults.secrets ?? {}));
    });
  }

  #launch(spec: RunSpec, wiring: RunWiring): ActiveRun {
    return this.#own(this.#core.launch(spec, wiring));
  }

  #own(run: ActiveRun): ActiveRun {
    this.#activity.track(run.result, run);
    return run;
  }

  #launchOnceAwake(spec: RunSpec, wiring: RunWiring): ActiveRun | Promise<ActiveRun> {
    return this.#use()?.then(() => this.#launchOnceAwake(spec, wiring)) ?? this.#launch(spec, wiring);
  }

  #faceOf(process: BackgroundProcess): Process {
    const core = this.#core;
    // A process's logs and result outlive its sandbox.
    const resumed = async (): Promise<void> => (this.state === "closed" ? undefined : this.#use());
    return {
      name: process.info.name,
      logs: (options = {}) => resumed().then(() => process.log.read(checkOptions("logs", options, ["after"]).after)),
      wait: () => resumed().then(() => process.wait()),
      async stop(): Promise<void> {
        core.processes.forgetSleeper(process);
        await resumed();
        await process.stop();
      },
      restart: () => this.#call(() => process.restart()),
    };
  }
}
