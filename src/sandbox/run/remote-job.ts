import type { SandboxError } from "../../errors.ts";
import type { FromGuest } from "../../protocol/exchange.ts";
import type { End, Exit, LoadableName, OffloadAnswer, RunSpec } from "../../protocol/messages.ts";
import { toWire } from "../../protocol/wire-error.ts";
import { loadPart } from "../api/load-part.ts";
import type { Disk } from "../files/disk.ts";
import { type PortListener, RunNetwork } from "../network/run-network.ts";
import type { KernelLink } from "../pool/kernel-link.ts";
import { loadSideWorkers } from "../side-workers/load.ts";
import type { RunContext, RunRecord } from "./run-record.ts";
import { knownRuntimes, type RuntimeConnection } from "./runtimes.ts";

/** Whoever has a job at the moment: first the pool's queue, then a worker. */
export interface JobHolder {
  stop(job: RemoteJob): void;
  /** Calls the job's kernel. */
  readonly call: KernelLink["call"];
  /** The job has taken on more work, as an interpreter does with each cell. */
  wake(job: RemoteJob): void;
}

export const ABORTED: Exit = { exitCode: null, stoppedBy: "abort" };

const MAX_OFFLOADS = 1024;

let lastId = 0;
let exchanges: typeof import("../exchange/exchange.ts") | undefined;

/** The page's side of one job of the kernel, from the queue to its end. Each kind of `RunSpec` has a subclass. */
export abstract class RemoteJob<Spec extends RunSpec = RunSpec> {
  readonly id: number = ++lastId;
  readonly spec: Spec;
  readonly disk: Disk;
  readonly network: RunNetwork;
  /** Resolves once it has left its worker. */
  readonly ended: Promise<void>;
  /** The page's side of each optional runtime that has had mail. */
  readonly #connections = new Map<string, RuntimeConnection>();
  /** Its calls that side workers have not yet answered. */
  readonly #offloads = new Map<number, AbortController>();
  #holder: JobHolder | undefined;
  #isStopping = false;
  /** The caller's own mistake, found while the job was going. */
  #mistake: SandboxError | undefined;
  #markEnded: (() => void) | undefined;

  constructor(spec: Spec, { disk, onPort }: RunContext, ownPortListener?: PortListener) {
    this.spec = spec;
    this.disk = disk;
    const onEachPort: PortListener = (event) => {
      onPort?.(event);
      ownPortListener?.(event);
    };
    this.network = new RunNetwork(spec.allowed, onEachPort, () => this.record?.trail);
    this.ended = new Promise((resolve) => {
      this.#markEnded = resolve;
    });
  }

  /** Where its output, input and file changes belong just now. */
  abstract readonly record: RunRecord | undefined;
  /** How long after it last took on work it should be done, going by the page's clock. */
  abstract readonly timeoutMs: number;

  get isStopping(): boolean {
    return this.#isStopping;
  }

  get hasEnded(): boolean {
    return !this.#markEnded;
  }

  /** True while nothing is expected of it, so that its worker need not be watched or kept alive. */
  get isParked(): boolean {
    return !this.record && !this.#isStopping;
  }

  moveTo(holder: JobHolder): void {
    this.#holder = holder;
  }

  stop(mistake?: SandboxError): void {
    if (this.#isStopping || this.hasEnded) return;
    this.#isStopping = true;
    this.#mistake = mistake;
    this.#holder?.stop(this);
  }

  /** Its first process exists. */
  onStarted(): void {}

  onCellEnd(_end: Exit | SandboxError, _event: End): void {
    throw new Error("A worker ended a cell of a job that has none.");
  }

  /** Throws if the job has no such runtime. */
  onMail(runtime: string, message: unknown): void {
    const parts = this.spec.runtimes.some(({ id }) => id === runtime) ? knownRuntimes.get(runtime) : undefined;
    const reply = (answer: unknown): void => this.holder?.call("mail", this.id, answer);
    const connection = this.#connections.get(runtime) ?? parts?.connect?.(reply);
    if (!connection) throw new Error("A worker sent mail for a runtime that takes none.");
    this.#connections.set(runtime, connection);
    connection.receive(message);
  }

  /** The first message in a page loads what deals with them. The worker's later events wait for that. */
  onSaid(message: FromGuest): Promise<void> | void {
    const { record } = this;
    if (!record || record.hasEnded) return;
    const fail = (mistake: SandboxError): void => this.stop(mistake);
    if (!exchanges) {
      return loadPart(import("../exchange/exchange.ts")).then((part) => {
        exchanges = part;
        return this.onSaid(message);
      }, fail);
    }
    record.exchange ??= new exchanges.Exchange({
      ...record.exchangeContext,
      functionNames: this.spec.functionNames,
      tell: (answer) => this.holder?.call("tell", this.id, answer),
      fail,
    });
    record.exchange.hear(message);
  }

  onOffload(id: number, script: LoadableName, args: readonly unknown[]): void {
    if (this.#offloads.has(id) || this.#offloads.size > MAX_OFFLOADS) throw new Error("A worker offloaded too much.");
    const cancel = new AbortController();
    this.#offloads.set(id, cancel);
    const tell = (answer: OffloadAnswer): void => {
      if (answer.state !== "running") this.#offloads.delete(id);
      this.#holder?.call("offloaded", this.id, id, answer);
    };
    loadSideWorkers()
      .then((workers) => workers.call(script, args, cancel.signal, () => tell({ state: "running" })))
      .then(tell, (error: unknown) => tell({ state: "unavailable", error: toWire(error) }));
  }

  cancelOffload(id: number): void {
    this.#offloads.get(id)?.abort();
  }

  /** Only the first call counts. */
  end(end: Exit | SandboxError): void {
    const markEnded = this.#markEnded;
    if (!markEnded) return;
    this.#markEnded = undefined;
    this.#holder = undefined;
    this.network.close();
    for (const cancel of this.#offloads.values()) cancel.abort();
    for (const connection of this.#connections.values()) connection.close();
    this.settle(this.#mistake ?? end);
    markEnded();
  }

  protected get holder(): JobHolder | undefined {
    return this.#holder;
  }

  /** Gives its callers their results. */
  protected abstract settle(end: Exit | SandboxError): void;
}
