import { SandboxError } from "../../errors.ts";
import { initialTree } from "../../fs/initial-tree.ts";
import type { FileOperation } from "../../fs/operations.ts";
import type { Tree } from "../../fs/tree.ts";
import type { Identity } from "../../store/sandboxes.ts";
import type { RunSpec } from "../../worker/protocol.ts";
import { ActiveRun, type RunWiring } from "../active-run.ts";
import { AuditLog } from "../audit/log.ts";
import { detailsOf } from "../audit/operations.ts";
import type { Disk } from "../disk.ts";
import { OpenPorts } from "../network/ports.ts";
import type { Policy } from "../policy.ts";
import { pool } from "../pool.ts";
import { ProcessTable } from "../processes/table.ts";
import { startRun } from "../start-run.ts";
import type { Sandbox, Store } from "../types.ts";
import { Activity } from "./activity.ts";
import { Alarm } from "./alarm.ts";
import type { Keeper } from "./keeper.ts";

export function closedError(): SandboxError {
  return new SandboxError("closed", "This sandbox is closed.", {
    hint: "Open it again, or make another, with createSandbox().",
  });
}

/** A sandbox itself. Each open of a key gives a handle of its own, and they all share one of these. */
export class Core {
  readonly identity: Identity;
  readonly disk: Disk;
  readonly policy: Policy;
  readonly store: Store;
  readonly audit: AuditLog;
  readonly processes: ProcessTable = new ProcessTable((spec, wiring) => this.launch(spec, wiring));
  readonly ports = new OpenPorts();
  /** The checkpoints of `files.mark`. */
  readonly marks = new Map<string, Tree>();
  /** Its files when it had just been made. For one that was found in the store, they are read when they are needed. */
  origin: Tree | undefined;
  /** Set for a keyed sandbox, once its setup has ended. */
  keeper: Keeper | undefined;
  /** For when it ends. */
  readonly cleanUps: (() => void)[] = [];
  handles = 0;
  usedAt: number = Date.now();
  /** Set from the moment that it starts to close or be destroyed. */
  ending: Promise<void> | undefined;
  onEnd: () => void = () => {};
  readonly #activity = new Activity(() => this.noteUse());
  readonly #idleAlarm = new Alarm(() => this.#activity.isAwaited || this.pause().catch(() => {}));
  readonly #lifeAlarm = new Alarm(() => this.end("destroy").catch(() => {}));
  #isPaused = false;
  /** A pause or a resume that is under way, and that calls must wait for. */
  #change: Promise<void> | undefined;

  constructor(identity: Identity, disk: Disk, policy: Policy, store: Store) {
    this.identity = identity;
    this.disk = disk;
    this.policy = policy;
    this.store = store;
    this.audit = disk.audit = new AuditLog(identity, policy.secrets);
    this.noteUse();
    if (identity.lifetimeMs) this.#lifeAlarm.set(identity.createdAt + identity.lifetimeMs - Date.now());
  }

  get state(): Sandbox["state"] {
    return this.ending ? "closed" : this.#isPaused ? "paused" : "running";
  }

  /** For the start of every call. If it gives a promise, the sandbox is resuming, and the call must wait for that. */
  use(): Promise<void> | undefined {
    if (this.ending) throw closedError();
    this.noteUse();
    if (this.#isPaused) this.#changeTo(false, () => this.#activity.track(this.processes.wake()));
    return this.#change;
  }

  launch(spec: RunSpec, wiring: RunWiring): ActiveRun {
    return startRun(this.track(spec, wiring));
  }

  /** A run of this sandbox's that has not gone to a worker. */
  track(spec: RunSpec, wiring: RunWiring): ActiveRun {
    if (this.ending) throw closedError();
    const run = new ActiveRun(spec, this.disk, {
      ...wiring,
      onPort: (event) => {
        this.ports.note(event);
        wiring.onPort?.(event);
      },
      beforeResult: this.keeper && spec.relayPort === undefined ? () => this.keeper?.flush() : undefined,
    });
    this.#activity.track(run.result, run);
    return run;
  }

  mutate(operation: FileOperation): Promise<void> {
    if (this.ending) throw closedError();
    const before = this.disk.tree;
    const done = this.disk.mutate(operation).then(() => {
      for (const detail of detailsOf(operation, before)) this.audit.record("file", detail);
      return this.keeper?.flush();
    });
    return this.#activity.track(done);
  }

  /** Counts as a call for as long as it takes. */
  during<Result>(work: Promise<Result>): Promise<Result> {
    return this.#activity.track(work);
  }

  async replaceFiles(tree: Tree, from: string): Promise<void> {
    await this.#activity.drain(() => {
      if (this.ending) throw closedError();
      this.disk.tree = tree;
      this.audit.record("snapshot", { action: "restore", from });
    });
    await this.keeper?.flush();
  }

  async pause(): Promise<void> {
    if (this.ending) throw closedError();
    this.#idleAlarm.set(undefined);
    if (!this.#isPaused) {
      this.#changeTo(true, () => {
        this.processes.noteSleepers();
        return this.#activity.drain(() => pool.forget(this.disk));
      });
    }
    await this.#change;
    await this.keeper?.flush();
  }

  /** A close whose last save fails leaves the sandbox open, so that its files are not lost. */
  end(how: "close" | "destroy"): Promise<void> {
    this.ending ??= this.#end(how);
    return this.ending;
  }

  async #end(how: "close" | "destroy"): Promise<void> {
    const { keeper, disk } = this;
    await this.#activity.drain();
    this.audit.record("lifecycle", { action: how });
    try {
      if (how === "close") await keeper?.flush();
    } catch (error) {
      this.ending = undefined;
      throw error;
    }
    for (const alarm of [this.#idleAlarm, this.#lifeAlarm]) alarm.set(undefined);
    disk.stopWatchers();
    for (const cleanUp of this.cleanUps.splice(0)) cleanUp();
    try {
      await keeper?.stop();
      if (how === "destroy") await keeper?.claim.erase();
    } finally {
      [disk.tree, disk.outline, this.origin] = [initialTree(), undefined, undefined];
      this.marks.clear();
      this.audit.take();
      if (--disk.family.members === 0) pool.forget(disk.family);
      await keeper?.claim.release();
      this.onEnd();
    }
  }

  #changeTo(isPaused: boolean, work: () => Promise<void>): void {
    this.#isPaused = isPaused;
    this.audit.record("lifecycle", { action: isPaused ? "pause" : "resume" });
    const change = (this.#change?.then(work) ?? work()).finally(() => {
      if (this.#change === change) this.#change = undefined;
    });
    this.#change = change;
  }

  noteUse(): void {
    this.usedAt = Date.now();
    if (!this.ending) this.#idleAlarm.set(this.policy.idleTimeoutMs);
  }
}
