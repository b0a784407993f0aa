import { SandboxError } from "../../errors.ts";
import { initialTree } from "../../fs/initial-tree.ts";
import type { FileOperation } from "../../fs/operations.ts";
import type { Tree } from "../../fs/tree.ts";
import { isBackground } from "../../protocol/messages.ts";
import type { Identity } from "../../store/sandboxes.ts";
import type { Sandbox, Store } from "../api/types.ts";
import { AuditLog } from "../audit/log.ts";
import { detailsOf } from "../audit/operations.ts";
import type { Disk } from "../files/disk.ts";
import { OpenPorts } from "../network/ports.ts";
import type { Policy } from "../options/policy.ts";
import { pool } from "../pool/pool.ts";
import { ProcessTable } from "../processes/table.ts";
import type { JobHost } from "../run/job-host.ts";
import type { RemoteJob } from "../run/remote-job.ts";
import type { RunContext } from "../run/run-record.ts";
import type { Masker } from "../secrets/masker.ts";
import { Activity } from "./activity.ts";
import { Alarm } from "./alarm.ts";
import type { Autosaver } from "./autosaver.ts";
import { CallOrder, type Turn } from "./call-order.ts";

export function closedError(): SandboxError {
  return new SandboxError("closed", "This sandbox is closed.", {
    hint: "Open it again, or make another, with createSandbox().",
  });
}

/** What a sandbox is made with, and passes on to its forks. */
export interface CoreOptions {
  readonly policy: Policy;
  readonly store: Store;
  readonly masker: Masker | undefined;
}

/** A sandbox itself. Each open of a key gives a handle of its own, and they all share one of these. */
export class Core implements JobHost, CoreOptions {
  readonly identity: Identity;
  readonly disk: Disk;
  readonly policy: Policy;
  readonly store: Store;
  readonly masker: Masker | undefined;
  readonly audit: AuditLog;
  readonly context: RunContext;
  readonly order = new CallOrder();
  readonly activity: Activity = new Activity(() => this.noteUse());
  readonly processes: ProcessTable = new ProcessTable(this);
  readonly ports = new OpenPorts();
  /** The checkpoints of `files.mark`. */
  readonly marks = new Map<string, Tree>();
  /** Its files when it had just been made. For one that was found in the store, they are read when they are needed. */
  origin: Tree | undefined;
  /** Set for a keyed sandbox, once its setup has ended. */
  autosaver: Autosaver | undefined;
  /** For when it has ended. */
  readonly cleanUps: (() => void)[] = [];
  /** One for each handle that is open. */
  readonly leases = new Set<{ readonly isClosed: boolean; release(): void }>();
  usedAt: number = Date.now();
  /** Set from the call that closes or destroys it. Earlier calls still get their turn. */
  ending: Promise<void> | undefined;
  readonly #idleAlarm = new Alarm(() => this.activity.isAwaited || this.pause().catch(() => {}));
  readonly #lifeAlarm = new Alarm(() => this.end("destroy").catch(() => {}));
  /** As the calls made so far will leave it. */
  #isPaused = false;
  /** Set while its named processes are starting again. */
  #resuming: Promise<void> | undefined;
  /** True once the turn of the call that ends it has come. */
  #isOver = false;

  constructor(identity: Identity, disk: Disk, { policy, store, masker }: CoreOptions) {
    this.identity = identity;
    this.disk = disk;
    this.policy = policy;
    this.store = store;
    this.masker = masker;
    this.audit = new AuditLog(identity, masker);
    this.context = { disk, masker, audit: this.audit, onPort: this.ports.note, save: () => this.save() };
    this.noteUse();
    if (identity.lifetimeMs) this.#lifeAlarm.set(identity.createdAt + identity.lifetimeMs - Date.now());
  }

  get state(): Sandbox["state"] {
    return this.ending ? "closed" : this.#isPaused ? "paused" : "running";
  }

  /** For the start of every call. Resumes the sandbox if it is paused. */
  use(): void {
    if (this.ending) throw closedError();
    this.noteUse();
    if (!this.#isPaused) return;
    this.#isPaused = false;
    const resuming = this.call("instant", () => {
      this.audit.record("lifecycle", { action: "resume" });
      return this.processes.wake();
    }).finally(() => {
      if (this.#resuming === resuming) this.#resuming = undefined;
    });
    this.#resuming = resuming;
  }

  /** Makes later calls wait until the named processes are ready again. */
  awaitResume(): void {
    const resuming = this.#resuming;
    if (resuming) void this.order.enter("exclusive", () => resuming);
  }

  /** Does the work in its turn. It counts as a call for as long as it takes. */
  call<Result>(turn: Turn, work: () => Result | Promise<Result>): Promise<Result> {
    return this.order.enter(turn, () => this.activity.track(Promise.resolve(work())));
  }

  launch<Job extends RemoteJob>(create: (context: RunContext) => Job): Job {
    if (this.#isOver) throw closedError();
    const job = create(this.context);
    this.activity.track(job.ended, { stop: () => job.stop(), isBackground: isBackground(job.spec) });
    pool.submit(job);
    return job;
  }

  /** Only for a call whose turn it is. */
  async mutate(operation: FileOperation): Promise<void> {
    const before = this.disk.tree;
    await this.disk.mutate(operation);
    for (const detail of detailsOf(operation, before)) this.audit.record("file", detail);
  }

  /** Resolves once a keyed sandbox's files, as they are now, are stored. */
  save(): Promise<void> | undefined {
    return this.autosaver?.flush();
  }

  async restore(load: () => Promise<Tree>, from: string): Promise<void> {
    // Not by `call`, which `drain` would wait for.
    await this.order.enter("exclusive", async () => {
      const tree = await this.activity.track(load());
      await this.activity.drain(() => {
        this.disk.tree = tree;
        this.audit.record("snapshot", { action: "restore", from });
      });
    });
    await this.save();
  }

  async pause(): Promise<void> {
    if (this.ending) throw closedError();
    this.#idleAlarm.set(undefined);
    const wasPaused = this.#isPaused;
    this.#isPaused = true;
    this.awaitResume();
    await this.order.enter("exclusive", async () => {
      if (wasPaused) return;
      this.audit.record("lifecycle", { action: "pause" });
      this.processes.noteSleepers();
      await this.activity.drain(() => pool.forget(this.disk));
    });
    await this.save();
  }

  /** A close whose last save fails leaves the sandbox open, so that its files are not lost. */
  end(how: "close" | "destroy"): Promise<void> {
    // Now, since an earlier call may be waiting for a process that will never be ready.
    this.activity.stopAll();
    this.ending ??= this.order.enter("exclusive", () => this.#end(how));
    return this.ending;
  }

  noteUse(): void {
    this.usedAt = Date.now();
    if (!this.ending) this.#idleAlarm.set(this.policy.idleTimeoutMs);
  }

  async #end(how: "close" | "destroy"): Promise<void> {
    const { autosaver, disk } = this;
    this.#isOver = true;
    await this.activity.drain();
    this.audit.record("lifecycle", { action: how });
    try {
      if (how === "close") await this.save();
    } catch (error) {
      this.ending = undefined;
      this.#isOver = false;
      throw error;
    }
    for (const alarm of [this.#idleAlarm, this.#lifeAlarm]) alarm.set(undefined);
    for (const lease of this.leases) lease.release();
    try {
      await autosaver?.stop();
      if (how === "destroy") await autosaver?.claim.erase();
    } finally {
      disk.tree = initialTree();
      disk.outline = undefined;
      this.origin = undefined;
      this.marks.clear();
      this.audit.take();
      if (--disk.family.members === 0) pool.forget(disk.family);
      await autosaver?.claim.release();
      for (const cleanUp of this.cleanUps.splice(0)) cleanUp();
    }
  }
}
