import { SandboxError } from "../../errors.ts";
import type { Limits } from "../../protocol/limits.ts";
import type { CommandSpec } from "../../protocol/messages.ts";
import { exportOf } from "../files/archives.ts";
import { checkFlag } from "../files/arguments.ts";
import { Disk } from "../files/disk.ts";
import { createFiles } from "../files/files.ts";
import { baselineOf, markOf } from "../files/review.ts";
import type { Files } from "../files/types.ts";
import { watch } from "../files/watch.ts";
import { Core } from "../lifecycle/core.ts";
import { Lease } from "../lifecycle/lease.ts";
import { destroyStored } from "../lifecycle/open.ts";
import { register } from "../lifecycle/registry.ts";
import type { Preview, PreviewOptions } from "../network/preview-types.ts";
import { checkOptions, checkPort, invalid, unsupported } from "../options/arguments.ts";
import { commandSpec, RUN_OPTION_NAMES, type RunDefaults, type Wiring, wiringOf } from "../options/run-spec.ts";
import { capabilities } from "../options/settings.ts";
import { checkFrom, treeFrom } from "../options/starting-point.ts";
import { terminalSpec } from "../options/terminal-spec.ts";
import type { BackgroundProcess } from "../processes/background.ts";
import { processRequest } from "../processes/table.ts";
import { CommandJob } from "../run/command-job.ts";
import { publicRun, type Started } from "../run/public-run.ts";
import { ASYNC_DISPOSE } from "./dispose.ts";
import { loadPart } from "./load-part.ts";
import { randomId } from "./random-id.ts";
import { templateArgv } from "./shell-words.ts";
import { checkTag, repositoryOf } from "./store-access.ts";
import type {
  AuditEvent,
  Capability,
  Command,
  Interpreter,
  Language,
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

/** The public face of a sandbox. Each method checks and copies its arguments at once, and does its work in its turn. */
export class SandboxHandle implements Sandbox {
  readonly id: string;
  readonly created: boolean;
  readonly capabilities: ReadonlySet<Capability> = capabilities();
  readonly files: Files;
  readonly limits: Readonly<Required<Limits>>;
  readonly #core: Core;
  readonly #lease: Lease;
  readonly #defaults: RunDefaults;
  readonly #onAudit: Workspace["onAudit"];

  constructor(core: Core, defaults: RunDefaults, created: boolean, onAudit: Workspace["onAudit"]) {
    const lease = new Lease(core);
    this.id = core.identity.id;
    this.created = created;
    this.limits = Object.freeze({ ...defaults.limits });
    this.#core = core;
    this.#lease = lease;
    this.#defaults = defaults;
    this.#onAudit = onAudit;
    if (onAudit) lease.whileOpen(core.audit.listen(onAudit));
    core.audit.record("lifecycle", { action: created ? "create" : "open", key: core.identity.key });
    this.files = createFiles({
      limits: core.policy.rules,
      query: (work, turn = "instant") => lease.callOnFiles(turn, () => work(core.disk.tree)),
      async mutate(operation): Promise<void> {
        if (typeof operation !== "function") await lease.callOnFiles("write", () => core.mutate(operation));
        else await lease.callOnFiles("exclusive", async () => core.mutate(await operation()));
        await core.save();
      },
      watch: (path, listener) => lease.listen(() => watch(core.disk, path, listener)),
      noteRead: (action, path) => core.audit.record("file", { action, path }),
      mark: (tree) => markOf(core, tree),
      baseline: (since) => baselineOf(core, since),
    });
  }

  get state(): Sandbox["state"] {
    return this.#lease.isClosed ? "closed" : this.#core.state;
  }

  run(command: Command, options: RunOptions = {}): Run {
    return publicRun(() => {
      const wiring = wiringOf(checkOptions("box.run", options, RUN_OPTION_NAMES));
      return this.#startRun(commandSpec(command, options, this.#defaults), wiring);
    });
  }

  $(strings: TemplateStringsArray, ...values: unknown[]): Run {
    return publicRun(() => this.#startRun(commandSpec(templateArgv(strings, values), {}, this.#defaults), {}));
  }

  async interpreter(language: Language): Promise<Interpreter> {
    const lease = this.#lease;
    return lease.call("instant", async () => {
      const { openInterpreter } = await loadPart(import("../processes/interpreter.ts"));
      return openInterpreter(language, {
        defaults: this.#defaults,
        context: lease.context,
        launch: (create) => lease.launch(create),
        startInTurn: (start) => lease.call("instant", () => lease.own(start())),
      });
    });
  }

  async terminal(options: TerminalOptions): Promise<Terminal> {
    const lease = this.#lease;
    const spec = terminalSpec(options, this.#defaults);
    const { command, onDisplay } = options;
    // Later calls wait for the part to load and the terminal to be launched, but not for its first prompt.
    const { opening } = await lease.call("exclusive", async () => {
      const { openTerminal } = await loadPart(import("../processes/terminal.ts"));
      const opening = openTerminal(spec, command === undefined, {
        onDisplay,
        context: lease.context,
        launch: (create) => lease.launch(create),
        sendInTurn: (send): void => {
          this.#core.noteUse();
          void this.#core.order.enter("write", send);
        },
      });
      return { opening };
    });
    return lease.masked(opening);
  }

  async start(command: Command, options: StartOptions = {}): Promise<Process> {
    const request = processRequest(command, options, this.#defaults);
    return this.#faceOf(await this.#lease.call("instant", () => this.#core.processes.start(request)));
  }

  process(name: string): Process {
    this.#lease.use();
    return this.#faceOf(this.#core.processes.get(name));
  }

  async processes(): Promise<ProcessInfo[]> {
    return this.#lease.call("instant", () => this.#core.processes.list());
  }

  onPort(listener: (event: { port: number; open: boolean }) => void): () => void {
    this.#lease.demandOpen();
    return this.#lease.whileOpen(this.#core.ports.listen(listener));
  }

  async fetch(port: number, path = "/", init: RequestInit = {}): Promise<Response> {
    if (typeof init !== "object" || init === null) throw invalid("init", "what fetch() takes", init);
    return this.#lease.call("instant", async () => {
      this.#demandServer(port);
      this.#core.audit.record("network", { action: "fetch", method: init.method ?? "GET", port, path });
      const { fetchPort } = await loadPart(import("../network/fetch-port.ts"));
      return fetchPort(this.#lease, port, path, init);
    });
  }

  async preview(port: number, options?: PreviewOptions): Promise<Preview> {
    const lease = this.#lease;
    return lease.call("instant", async () => {
      if (!this.capabilities.has("preview"))
        throw unsupported("A preview needs a page to show it in.", "Use box.fetch().");
      this.#demandServer(port);
      const { openPreview } = await loadPart(import("../network/preview.ts"));
      const [preview, path, close] = await openPreview(this, port, options, async (send) =>
        lease.call("instant", () => {
          this.#demandServer(port);
          return send(lease);
        }),
      );
      lease.whileOpen(close);
      this.#core.audit.record("network", { action: "preview", port, path });
      return preview;
    });
  }

  async snapshot(options: { tag?: string } = {}): Promise<SnapshotInfo> {
    const { tag } = checkOptions("box.snapshot", options, ["tag"]);
    if (tag !== undefined) checkTag(tag);
    const { disk, store, audit } = this.#core;
    // Later calls wait, since one of them may restore this tag.
    return this.#lease.call("exclusive", async () => {
      const { tree } = disk;
      const repository = await repositoryOf(store);
      disk.outline = repository.outlineOf(tree, disk.outline);
      const info = await repository.snapshots.save(disk.outline, tag);
      audit.record("snapshot", { action: "snapshot", id: info.id, tag });
      return info;
    });
  }

  async restore(from: string | Uint8Array): Promise<void> {
    const core = this.#core;
    const source = checkFrom(from);
    this.#lease.use();
    core.awaitResume();
    const name = typeof source === "string" ? source : "an archive";
    await this.#lease.masked(core.restore(() => treeFrom(source, core.store, core.policy.rules), name));
  }

  async fork(): Promise<Sandbox> {
    const parent = this.#core;
    return this.#lease.callOnFiles("instant", () => {
      const { disk, identity } = parent;
      const copy = Object.assign(new Disk(disk.tree, disk.rules, disk.family), { outline: disk.outline });
      const core = register(
        new Core({ ...identity, id: randomId(), key: undefined, createdAt: Date.now() }, copy, parent),
      );
      core.origin = disk.tree;
      parent.audit.record("lifecycle", { action: "fork", fork: core.identity.id });
      return new SandboxHandle(core, this.#defaults, true, this.#onAudit);
    });
  }

  async export(): Promise<Uint8Array> {
    return this.#lease.call("instant", () => {
      this.#core.audit.record("snapshot", { action: "export" });
      return exportOf(this.#core.disk.tree);
    });
  }

  mask(text: string, options: { isCut?: boolean } = {}): string {
    if (typeof text !== "string") throw invalid("text", "a string", text);
    const isCut = checkFlag("isCut", checkOptions("box.mask", options, ["isCut"]).isCut);
    return this.#core.masker?.text(text, isCut) ?? text;
  }

  /** Does not resume a paused sandbox. */
  async audit(): Promise<AuditEvent[]> {
    const core = this.#core;
    this.#lease.demandOpen();
    return core.order.enter("exclusive", () => core.autosaver?.events() ?? core.audit.events());
  }

  async pause(): Promise<void> {
    this.#lease.demandOpen();
    await this.#core.pause();
  }

  async resume(): Promise<void> {
    await this.#lease.call("instant", () => {});
  }

  close(): Promise<void> {
    return this.#lease.close();
  }

  async destroy(): Promise<void> {
    const core = this.#core;
    await core.end("destroy");
    const { key, id } = core.identity;
    // It had been closed, which leaves it in the store.
    if (key !== undefined && core.autosaver?.claim.record) await destroyStored(core.store, key, id);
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

  #startRun(spec: CommandSpec, wiring: Wiring): Promise<Started> {
    const lease = this.#lease;
    return lease.call("instant", () => lease.own(lease.launch((context) => new CommandJob(spec, context, wiring))));
  }

  #faceOf(process: BackgroundProcess): Process {
    // A process's logs and result outlive its sandbox. Neither counts as a call while it waits.
    const inTurn = async (): Promise<void> =>
      this.state === "closed" ? undefined : this.#lease.call("instant", () => {});
    return {
      name: process.info.name,
      logs: (options = {}) => inTurn().then(() => process.log.read(checkOptions("logs", options, ["after"]).after)),
      wait: () => inTurn().then(() => process.wait()),
      stop: async (): Promise<void> => {
        if (this.state === "closed") return process.stop();
        // Before this call resumes the sandbox, which would start the process only to stop it.
        void this.#core.order.enter("instant", () => this.#core.processes.forgetSleeper(process));
        return this.#lease.call("instant", () => process.stop());
      },
      restart: async () => this.#lease.call("instant", () => process.restart()),
    };
  }
}
