import { assetFiles } from "#generated";
import { SandboxError } from "../errors.ts";
import type { FileOperation } from "../fs/operations.ts";
import { applyPatch, buffersOf, type Patch } from "../fs/patch.ts";
import type {
  AssetName,
  Blocking,
  Exit,
  KernelEvent,
  LoadableName,
  RuntimeLanguage,
  RuntimeSpec,
} from "../worker/protocol.ts";
import { fromWire, toWire } from "../worker/wire-error.ts";
import type { ActiveRun } from "./active-run.ts";
import { loadAsset } from "./asset-loader.ts";
import { checkedExit, checkedOutput, checkedUsage } from "./check-event.ts";
import type { Disk, Family, Sequencer } from "./disk.ts";
import { firstAssetsOf } from "./first-assets.ts";
import { KernelLink } from "./kernel-link.ts";
import { Replicas } from "./replicas.ts";
import { knownRuntimes } from "./runtimes.ts";
import { Watchdog } from "./watchdog.ts";

interface Placement {
  readonly run: ActiveRun;
  startedAt: number;
  isResting: boolean;
}

/** A call that awaits its "done" event. */
interface Request {
  readonly change?: { readonly disk: Disk; readonly operation: FileOperation };
  resolve(): void;
  reject(error: unknown): void;
}

/** Without JSPI, a spinning guest in a browser cannot hear `stop`. One that is waiting answers well within this. */
const DEAF_STOP_MS = 100;
const STARTUP_QUIET_MS = 30_000;

/** The page's view of one worker: what it is running, and what to do when it speaks or dies. */
export class PooledWorker implements Sequencer {
  readonly replicas = new Replicas();
  readonly #placements = new Map<number, Placement>();
  readonly #requests = new Map<number, Request>();
  readonly #unpacked = new Map<LoadableName, Promise<Uint8Array<ArrayBuffer>>>();
  readonly #link: KernelLink;
  readonly #watchdog: Watchdog;
  readonly #blocking: Blocking;
  readonly #onChange: () => void;
  #lastRequest = 0;
  #hasSpoken = false;
  #isDead = false;

  /** `onChange` is called whenever the worker may have room for another run, or has died. */
  constructor(blocking: Blocking, onChange: () => void) {
    this.#blocking = blocking;
    this.#onChange = onChange;
    this.#link = new KernelLink(blocking, {
      onEvent: (event: KernelEvent): void => this.#hear(event),
      onDeath: (error?: SandboxError): void => this.kill(error),
    });
    this.#watchdog = new Watchdog({
      // While the kernel is still downloading there is no one to ask, and nothing to blame.
      ping: (): void => (this.#link.isUp ? this.#link.call("ping") : this.#watchdog.heard(STARTUP_QUIET_MS)),
      isOverdue: (): boolean => this.#isBeingStopped() || [...this.#placements.values()].some(isPastDeadline),
      isGone: (): boolean => this.#link.isGone,
      kill: (): void => this.kill(),
    });
    this.#watchdog.heard(STARTUP_QUIET_MS);
  }

  get isDead(): boolean {
    return this.#isDead;
  }

  get isGone(): boolean {
    return this.#link.isGone;
  }

  get runCount(): number {
    return this.#placements.size;
  }

  /** The runs that can be expected to end, and so to make room. */
  get foregroundCount(): number {
    return [...this.#placements.values()].filter(({ run }) => !run.spec.isBackground).length;
  }

  get isIdle(): boolean {
    return this.#placements.size === 0 && this.#requests.size === 0;
  }

  /** True if it has runs and all are in long waits. */
  get isResting(): boolean {
    return this.#placements.size > 0 && [...this.#placements.values()].every(({ isResting }) => isResting);
  }

  start(run: ActiveRun): void {
    const placement = { run, startedAt: performance.now(), isResting: false };
    this.#placements.set(run.id, placement);
    run.onCell = (cell): void => {
      placement.startedAt = performance.now();
      this.#link.call("cell", run.id, cell);
      this.#updateBusy();
    };
    run.disk.sequencer = this;
    run.onStop = (): void => this.#stop(run);
    run.call = (name, ...args): void => this.#link.call(name, ...args);
    const request = { run: run.id, spec: run.spec, ...this.replicas.open(run.disk) };
    this.#link.handOver(request.update ? buffersOf(request.update.patch) : [], "start", request);
    if (!this.#hasSpoken) this.#unpackAhead(run);
    this.#updateBusy();
  }

  operate(disk: Disk, operation: FileOperation): Promise<void> {
    this.replicas.use(disk);
    return this.#request((id) => this.#link.call("operate", disk.id, id, operation), { disk, operation });
  }

  warm(languages: readonly RuntimeLanguage[], runtimes: readonly RuntimeSpec[]): Promise<void> {
    return this.#request((id) => this.#link.call("warm", id, languages, runtimes));
  }

  forget(what: Family | Disk): void {
    const ids = this.replicas.drop(what);
    if (ids.length > 0) this.#link.call("forget", ids);
  }

  /** Ends the worker and each run on it. They keep the output and files that had arrived. */
  kill(error?: SandboxError): void {
    if (this.#isDead) return;
    this.#isDead = true;
    this.#link.close();
    const placements = [...this.#placements.values()];
    const requests = [...this.#requests.values()];
    this.#placements.clear();
    this.#requests.clear();
    this.#updateBusy();
    for (const { disk } of [...placements.map(({ run }) => run), ...requests.flatMap(({ change }) => change ?? [])]) {
      disk.sequencer = undefined;
    }
    for (const placement of placements) {
      const { current } = placement.run;
      current.usage = { ...current.usage, durationMs: performance.now() - placement.startedAt };
      placement.run.end(error ?? exitOfKilled(placement));
    }
    for (const { change, resolve, reject } of requests) {
      // The worker's copy is gone, so a change that it never confirmed is simply made here.
      if (change) change.disk.mutate(change.operation).then(resolve, reject);
      else reject(error ?? new SandboxError("unavailable", "The worker died while loading.", { hint: "Try again." }));
    }
    this.#onChange();
  }

  #request(send: (id: number) => void, change?: Request["change"]): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#requests.set(++this.#lastRequest, { change, resolve, reject });
      send(this.#lastRequest);
      this.#updateBusy();
    });
  }

  #stop(run: ActiveRun): void {
    this.#link.call("stop", run.id);
    this.#updateBusy();
    if (!this.#isBeingStopped()) return;
    if (!this.#hasSpoken && this.#requests.size === 0) this.kill();
    else if (this.#blocking === "none") setTimeout(() => this.#placements.has(run.id) && this.kill(), DEAF_STOP_MS);
    else this.#watchdog.hurry();
  }

  #isBeingStopped(): boolean {
    return this.#placements.size > 0 && [...this.#placements.values()].every(({ run }) => run.isStopping);
  }

  #updateBusy(): void {
    const isBusy = this.#requests.size > 0 || [...this.#placements.values()].some(({ run }) => !run.isParked);
    this.#link.keepAlive(isBusy);
    this.#watchdog.watch(isBusy);
  }

  /** Throws on anything that a sound worker would not say. */
  #hear(event: KernelEvent): void {
    if (!this.#hasSpoken) for (const placement of this.#placements.values()) placement.startedAt = performance.now();
    this.#hasSpoken = true;
    this.#watchdog.heard(event.type === "alive" ? Number(event.quietMs) || 0 : 0);
    if (event.type === "alive") return;
    if (event.type === "fault") throw new Error(event.message);
    if (event.type === "wants-asset") this.#provide(event.asset);
    else if (event.type === "done") this.#answer(event);
    else {
      const placement = expected(this.#placements.get(event.run));
      if (event.type === "progress") this.#progress(placement.run, event);
      else if (event.type === "wants-input") this.#feed(placement.run);
      else if (event.type === "started") placement.run.onStart?.();
      else if (event.type === "mail") placement.run.hearMail(event.runtime, event.message);
      else if (event.type === "marker") this.#catchUp(placement.run);
      else if (event.type === "resting") {
        placement.isResting = event.resting === true;
        this.#onChange();
      } else placement.run.network.hear(event, (id, part) => this.#link.call("respond", event.run, id, part));
    }
  }

  /** The page has nothing else to do while its worker starts. */
  #unpackAhead({ spec }: ActiveRun): void {
    for (const asset of firstAssetsOf(spec.argv).filter((name) => !this.#unpacked.has(name))) {
      const loading = loadAsset(asset);
      loading.catch(() => this.#unpacked.delete(asset));
      this.#unpacked.set(asset, loading);
    }
  }

  #provide(asset: LoadableName): void {
    const cut = asset.lastIndexOf("#");
    const loading = Object.hasOwn(assetFiles, asset)
      ? (this.#unpacked.get(asset) ?? loadAsset(asset as AssetName))
      : expected(knownRuntimes.get(asset.slice(0, cut))).load(asset.slice(cut + 1));
    this.#unpacked.delete(asset);
    loading.then(
      (bytes) => this.#link.handOver([bytes.buffer], "provide", asset, bytes),
      (error: unknown) => this.#link.call("provide", asset, toWire(error)),
    );
  }

  #catchUp(run: ActiveRun): void {
    // Node reads a port for as long as messages come, so an answer at once would let a flood starve its timers and signals.
    const later = globalThis.setImmediate ?? queueMicrotask;
    void Promise.resolve(run.output.whenTaken?.()).then(() => later(() => this.#link.call("caughtUp", run.id)));
  }

  #feed(run: ActiveRun): void {
    const { current } = run;
    expected(current.input)
      .next()
      .then(
        (bytes) => current.hasEnded || this.#link.call("feed", run.id, bytes),
        (mistake: SandboxError) => current.stop(mistake),
      );
  }

  #progress(run: ActiveRun, event: Extract<KernelEvent, { type: "progress" }>): void {
    const { current } = run;
    current.usage = checkedUsage(event);
    const end = event.error ? fromWire(event.error) : event.exit && checkedExit(event.exit);
    if (event.patch) this.#apply(run.disk, event.patch, current);
    if (event.notes) current.trail?.noted(event.notes);
    if (event.output) current.output.append(checkedOutput(event.output, current));
    if (!end) return;
    if (event.isCell) {
      run.endCell(end, event);
      this.#updateBusy();
      return;
    }
    this.#placements.delete(run.id);
    run.end(end);
    this.#release(run.disk);
  }

  #answer({ id, patch, error }: Extract<KernelEvent, { type: "done" }>): void {
    const { change, resolve, reject } = expected(this.#requests.get(id));
    if (patch) this.#apply(expected(change).disk, patch);
    this.#requests.delete(id);
    if (error) reject(fromWire(error));
    else resolve();
    this.#release(change?.disk);
  }

  #apply(disk: Disk, patch: Patch, writer?: ActiveRun): void {
    const tree = applyPatch(disk.tree, patch);
    expected((tree.bytes <= disk.rules.diskBytes && tree.files <= disk.rules.maxFiles) || undefined);
    writer?.artifacts.record(disk.tree, tree);
    writer?.trail?.changed(disk.tree, tree);
    this.replicas.advance(disk, tree);
    disk.tree = tree;
  }

  #release(disk: Disk | undefined): void {
    if (disk && this.replicas.release(disk)) disk.sequencer = undefined;
    this.#updateBusy();
    this.#onChange();
  }
}

function expected<Value>(value: Value | undefined): Value {
  if (value === undefined) throw new Error("A worker sent an event that it should not have.");
  return value;
}

function isPastDeadline({ run, startedAt }: Placement): boolean {
  // A terminal's limit is for each command.
  return !run.spec.terminal && !run.isParked && performance.now() - startedAt > run.current.spec.limits.timeoutMs;
}

function exitOfKilled(placement: Placement): Exit {
  if (placement.run.isStopping) return { exitCode: null, stoppedBy: "abort" };
  return { exitCode: null, stoppedBy: isPastDeadline(placement) ? "timeout" : "crash" };
}
