import { SandboxError } from "../../errors.ts";
import type { FileOperation } from "../../fs/operations.ts";
import { applyPatch, buffersOf, type Patch } from "../../fs/patch.ts";
import { Stage, splitPatch } from "../../fs/staged-patch.ts";
import type { Tree } from "../../fs/tree.ts";
import type { Steps } from "../../pacing.ts";
import type { Language } from "../../protocol/languages.ts";
import type { StartRequest } from "../../protocol/messages.ts";
import { type Exit, isBackground, type KernelEvent, type RuntimeSpec } from "../../protocol/messages.ts";
import { fromWire, toWire } from "../../protocol/wire-error.ts";
import { loadPart } from "../api/load-part.ts";
import type { Disk, Family, Sequencer } from "../files/disk.ts";
import { ABORTED, type JobHolder, type RemoteJob } from "../run/remote-job.ts";
import { loadAsset } from "./asset-loader.ts";
import { AssetServer } from "./asset-server.ts";
import { checkedExit, checkedOutput, checkedUsage, expected } from "./check-event.ts";
import type { ControlLink } from "./control-link.ts";
import { firstAssetsOf } from "./first-assets.ts";
import { type CallSteps, KernelLink } from "./kernel-link.ts";
import { type Opening, Replicas } from "./replicas.ts";
import { Watchdog } from "./watchdog.ts";

interface Placement {
  readonly job: RemoteJob;
  /** When it last took on work. */
  startedAt: number;
  isResting: boolean;
}

/** A call that awaits its answer. */
interface Request {
  readonly change?: { readonly disk: Disk; readonly operation: FileOperation; readonly now: number };
  resolve(): void;
  reject(error: unknown): void;
}

type EventOf<Type> = Extract<KernelEvent, { type: Type }>;

const STARTUP_QUIET_MS = 30_000;
const SILENT = "The worker stopped answering";

/** The frame is another process, so even a buffer that is moved is copied. A large patch goes a buffer at a time. */
function* startCalls({ id, spec }: RemoteJob, opening: Steps<Opening>): CallSteps {
  const request: StartRequest = { run: id, spec, ...(yield* opening) };
  const { update } = request;
  const split = update && splitPatch(update.patch);
  if (!split) return yield { call: ["start", request], buffers: update ? buffersOf(update.patch) : [] };
  for (const group of split.groups) yield { call: ["stage", group], buffers: [group[0]?.buffer as ArrayBuffer] };
  yield { call: ["start", { ...request, update: { ...update, patch: split.rest } }], buffers: [] };
}

/** The page's view of one worker: what it is running, and what to do when it speaks or dies. */
export class PooledWorker implements Sequencer, JobHolder {
  readonly replicas = new Replicas();
  readonly call: KernelLink["call"] = (name, ...args) => this.#link.call(name, ...args);
  readonly #placements = new Map<number, Placement>();
  readonly #requests = new Map<number, Request>();
  readonly #stage = new Stage();
  readonly #link: KernelLink;
  readonly #assets: AssetServer;
  readonly #watchdog: Watchdog;
  readonly #onChange: () => void;
  #control: ControlLink | undefined;
  #lastRequest = 0;
  #hasSpoken = false;
  #isDead = false;

  /** `onChange` is called whenever the worker may have room for another job, or has died. */
  constructor(onChange: () => void) {
    this.#onChange = onChange;
    this.#link = new KernelLink({
      onEvent: (event) => this.#receive(event),
      onDeath: (cause) => this.kill(cause),
    });
    this.#assets = new AssetServer(this.#link);
    this.#watchdog = new Watchdog({
      // While the kernel is still downloading there is no one to ask, and nothing to blame.
      ping: (): void => (this.#link.isUp ? this.call("ping") : this.#watchdog.heard(STARTUP_QUIET_MS)),
      isOverdue: (): boolean => this.#isBeingStopped() || [...this.#placements.values()].some(isPastDeadline),
      onTick: (): void => this.killIfGone(),
      kill: (): void => this.kill(SILENT),
    });
    this.#watchdog.heard(STARTUP_QUIET_MS);
  }

  get isDead(): boolean {
    return this.#isDead;
  }

  get jobCount(): number {
    return this.#placements.size;
  }

  get isIdle(): boolean {
    return this.#placements.size === 0 && this.#requests.size === 0;
  }

  /** True if it has jobs and all are in long waits. */
  get isResting(): boolean {
    return this.#placements.size > 0 && [...this.#placements.values()].every(({ isResting }) => isResting);
  }

  /** The jobs that can be expected to end, and so to make room: all of them, or one sandbox's. */
  runCount(disk?: Disk): number {
    return this.#jobs().filter((job) => !isBackground(job.spec) && job.disk === (disk ?? job.disk)).length;
  }

  start(job: RemoteJob): void {
    this.#placements.set(job.id, { job, startedAt: performance.now(), isResting: false });
    job.disk.sequencer = this;
    job.moveTo(this);
    this.#link.callInSteps(startCalls(job, this.replicas.open(job.disk)));
    if (!this.#hasSpoken) this.#assets.unpackAhead(firstAssetsOf(job.spec));
    this.#updateBusy();
  }

  wake(job: RemoteJob): void {
    expected(this.#placements.get(job.id)).startedAt = performance.now();
    this.#updateBusy();
  }

  stop(job: RemoteJob): void {
    this.call("stop", job.id);
    this.#updateBusy();
    if (!this.#isBeingStopped()) return;
    if (!this.#hasSpoken && this.#requests.size === 0) this.kill("The worker was not needed");
    else this.#watchdog.hurry();
  }

  operate(disk: Disk, operation: FileOperation): Promise<void> {
    const now = Date.now();
    this.replicas.use(disk);
    return this.#request((id) => this.call("operate", disk.id, id, operation, now), { disk, operation, now });
  }

  warm(languages: readonly Language[], runtimes: readonly RuntimeSpec[]): Promise<void> {
    // As a request of ours too, since comlink would wait for ever on a worker that has died.
    return this.#request(async (id) => {
      const warming = this.#openControl().then((control) => control.remote.warm(languages, runtimes));
      const error = await warming.catch(toWire);
      if (!this.#isDead) this.#answer({ type: "done", id, error });
    });
  }

  forget(what: Family | Disk): void {
    const ids = this.replicas.drop(what);
    if (ids.length > 0) this.call("forget", ids);
  }

  killIfGone(): void {
    if (this.#link.isGone) this.kill("The sandbox's frame was removed from the page");
  }

  /**
   * Ends the worker and each job on it. They keep the output and files that had arrived. Text is the cause of their
   * crash, and an error means that the worker could never have worked here.
   */
  kill(cause: string | SandboxError): void {
    if (this.#isDead) return;
    this.#isDead = true;
    this.#link.close();
    const placements = [...this.#placements.values()];
    const requests = [...this.#requests.values()];
    for (const { disk } of [...this.#jobs(), ...requests.flatMap(({ change }) => change ?? [])]) {
      disk.sequencer = undefined;
    }
    this.#placements.clear();
    this.#requests.clear();
    this.#updateBusy();
    for (const placement of placements) {
      const { record } = placement.job;
      if (record) record.usage = { ...record.usage, durationMs: performance.now() - placement.startedAt };
      placement.job.end(typeof cause === "string" ? exitOfKilled(placement, cause) : cause);
    }
    for (const { change, resolve, reject } of requests) {
      // The worker's copy is gone, so a change that it never confirmed is simply made here.
      if (change) change.disk.mutate(change.operation).then(resolve, reject);
      else if (typeof cause !== "string") reject(cause);
      else reject(new SandboxError("unavailable", `The worker died while loading. ${cause}.`, { hint: "Try again." }));
    }
    this.#onChange();
  }

  async #openControl(): Promise<ControlLink> {
    if (this.#control) return this.#control;
    const [{ ControlLink }, script] = await Promise.all([loadPart(import("./control-link.ts")), loadAsset("control")]);
    this.#control ??= new ControlLink(this.#link, script);
    return this.#control;
  }

  #jobs(): RemoteJob[] {
    return Array.from(this.#placements.values(), ({ job }) => job);
  }

  #request(send: (id: number) => void, change?: Request["change"]): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#requests.set(++this.#lastRequest, { change, resolve, reject });
      send(this.#lastRequest);
      this.#updateBusy();
    });
  }

  #isBeingStopped(): boolean {
    return this.#placements.size > 0 && this.#jobs().every((job) => job.isStopping);
  }

  #updateBusy(): void {
    const isBusy = this.#requests.size > 0 || this.#jobs().some((job) => !job.isParked);
    this.#link.keepAlive(isBusy);
    this.#watchdog.watch(isBusy);
  }

  /** Throws on anything that a sound worker would not say. */
  #receive(event: KernelEvent): Promise<void> | void {
    if (!this.#hasSpoken) for (const placement of this.#placements.values()) placement.startedAt = performance.now();
    this.#hasSpoken = true;
    this.#watchdog.heard(event.type === "alive" ? Number(event.quietMs) || 0 : 0);
    if (event.type === "alive") return;
    if (event.type === "fault") this.kill(`The kernel failed: ${event.message}`);
    else if (event.type === "wants-asset") this.#assets.provide(event.asset);
    else if (event.type === "control") expected(this.#control).tunnel.receive(event.message);
    else if (event.type === "done") this.#answer(event);
    else if (event.type === "progress") return this.#takeChanges(expected(this.#placements.get(event.run)).job, event);
    else if (event.type === "says") return expected(this.#placements.get(event.run)).job.onSaid(event.message);
    else this.#receiveFor(expected(this.#placements.get(event.run)), event);
  }

  #receiveFor(
    placement: Placement,
    event: Exclude<Extract<KernelEvent, { run: number }>, EventOf<"progress" | "says">>,
  ): void {
    const { job } = placement;
    if (event.type === "stage") this.#stage.addCopies(event.group, job.disk.rules.diskBytes);
    else if (event.type === "wants-input") this.#feed(job, event.isSecret === true);
    else if (event.type === "started") job.onStarted();
    else if (event.type === "mail") job.onMail(event.runtime, event.message);
    else if (event.type === "offload") job.onOffload(event.id, event.script, event.args);
    else if (event.type === "cancel-offload") job.cancelOffload(event.id);
    else if (event.type === "marker") {
      void Promise.resolve(job.record?.output.whenTaken?.()).then(() => this.call("caughtUp", job.id));
    } else if (event.type === "resting") {
      placement.isResting = event.resting === true;
      this.#onChange();
    } else job.network.hear(event, (id, part) => this.call("respond", job.id, id, part));
  }

  #feed(job: RemoteJob, isSecret: boolean): void {
    const record = expected(job.record);
    expected(record.input)
      .next(isSecret)
      .then(
        (bytes) => record.hasEnded || this.call("feed", job.id, bytes),
        (mistake: SandboxError) => record.hasEnded || job.stop(mistake),
      );
  }

  #takeChanges(job: RemoteJob, event: EventOf<"progress">): Promise<void> | void {
    const { record, disk } = job;
    if (!event.patch) return this.#progress(job, event);
    const isStaged = !this.#stage.isEmpty;
    const patch = isStaged ? this.#stage.complete(event.patch) : event.patch;
    const tree = patched(disk, patch, isStaged);
    const logging = record?.changed(disk.tree, tree, patch);
    this.#advance(disk, tree);
    if (!logging) return this.#progress(job, event);
    return logging.then(() => (this.#isDead ? undefined : this.#progress(job, event)));
  }

  #progress(job: RemoteJob, event: EventOf<"progress">): void {
    const { record, disk } = job;
    const usage = checkedUsage(event);
    const end = event.error ? fromWire(event.error) : event.exit && checkedExit(event.exit);
    if (record) {
      record.usage = usage;
      if (event.notes) record.trail?.noted(event.notes);
      if (event.output) record.output.append(checkedOutput(event.output, record.output.room));
    }
    if (!end) return;
    if (event.isCell) {
      job.onCellEnd(end, event);
      this.#updateBusy();
      return;
    }
    this.#placements.delete(job.id);
    job.end(end);
    this.#release(disk);
  }

  #answer({ id, error }: EventOf<"done">): void {
    const { change, resolve, reject } = expected(this.#requests.get(id));
    if (change && !error) this.#advance(change.disk, change.disk.treeAfter(change.operation, change.now));
    this.#requests.delete(id);
    if (error) reject(fromWire(error));
    else resolve();
    this.#release(change?.disk);
  }

  #advance(disk: Disk, tree: Tree): void {
    this.replicas.advance(disk, tree);
    disk.tree = tree;
  }

  #release(disk: Disk | undefined): void {
    if (disk && this.replicas.release(disk)) disk.sequencer = undefined;
    this.#updateBusy();
    this.#onChange();
  }
}

function patched({ tree, rules }: Disk, patch: Patch, adopts: boolean): Tree {
  const next = applyPatch(tree, patch, adopts);
  if (next.bytes > rules.diskBytes || next.files > rules.maxFiles) throw new Error("A worker overfilled a disk.");
  return next;
}

const isPastDeadline = ({ job, startedAt }: Placement): boolean => performance.now() - startedAt > job.timeoutMs;

function exitOfKilled(placement: Placement, cause: string): Exit {
  if (placement.job.isStopping) return ABORTED;
  // The page's clock also runs while a job waits for input, so it alone does not make a fault a timeout.
  return cause === SILENT && isPastDeadline(placement)
    ? { exitCode: null, stoppedBy: "timeout" }
    : { exitCode: null, stoppedBy: "crash", cause };
}
