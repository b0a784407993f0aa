import type { SandboxError } from "../../errors.ts";
import { ErrnoError } from "../../fs/errno.ts";
import { editsIn, type Patch } from "../../fs/patch.ts";
import { splitPatch } from "../../fs/staged-patch.ts";
import type { Tree } from "../../fs/tree.ts";
import { Budget } from "../../limits/budget.ts";
import { MemoryAccount } from "../../limits/memory-account.ts";
import type { FromGuest } from "../../protocol/exchange.ts";
import { type End, type Exit, isBackground, type Post, type RunSpec, type Stdin } from "../../protocol/messages.ts";
import { toWire } from "../../protocol/wire-error.ts";
import type { OpenFile } from "../files/open-file.ts";
import { Pipe, type PipeHost } from "../files/pipe.ts";
import type { Replica } from "../files/replica.ts";
import { Input, OutputBuffer } from "../files/stdio.ts";
import { Tty } from "../files/tty.ts";
import { Network } from "../net/network.ts";
import { Turns } from "../scheduling/turns.ts";
import { Cells } from "./cells.ts";
import { type Clock, realClock, virtualClock } from "./clock.ts";
import type { KernelProcess, System } from "./kernel-process.ts";
import { Notes } from "./notes.ts";
import { Offloads } from "./offloads.ts";
import { PageLink } from "./page-link.ts";
import { type FillRandom, fillSecurely, seededRandom } from "./random.ts";
import { Signal } from "./signals.ts";

/** A job that computes in silence still tells the page what it has used. */
const USAGE_EVERY_MS = 100;
const BYTES_PER_MARKER = 8 * 1024 * 1024;
const MAX_MARKERS = 2;
/** Applying and logging a changed name takes the page about as long as copying this much. */
const BYTES_PER_NAME = 4096;
/** A wait at least this long is worth telling the pool about. */
const REST_MS = 100;
/** 1 stands for the run itself, as the parent of its first process. */
const FIRST_PID = 2;

function weightOf({ changed, removed }: Patch): number {
  const names = changed.reduce((sum, { links }) => sum + links.length, removed.length);
  return editsIn(changed).reduce((sum, { bytes }) => sum + bytes.length, names * BYTES_PER_NAME);
}

function stdinOf(spec: RunSpec): Stdin {
  if (spec.kind === "command") return spec.stdin;
  return spec.kind === "relay" ? "live" : new Uint8Array(0);
}

/** The kernel's side of a run: all that its processes share. */
export class Job {
  readonly id: number;
  readonly system: System;
  readonly replica: Replica;
  readonly budget: Budget;
  readonly clock: Clock;
  readonly fillRandom: FillRandom;
  readonly input: Input;
  readonly output: OutputBuffer;
  readonly tty: Tty | undefined;
  readonly network: Network;
  readonly offloads: Offloads;
  readonly page: PageLink;
  /** The files as the job found them. */
  readonly firstTree: Tree;
  /** The names of the variables whose values must not be written to a file. */
  readonly secretNames: readonly string[];
  /** What is held for no one process, such as pipes. */
  readonly sharedMemory: MemoryAccount;
  readonly turns: Turns;
  readonly cells: Cells | undefined;
  readonly notes = new Notes();
  /** True if nothing says that the job will ever end. */
  readonly isOpenEnded: boolean;
  /** Those that have not ended, oldest first. */
  readonly processes: KernelProcess[] = [];
  /** Messages from the page's side of an optional runtime. */
  readonly inbox: unknown[] = [];
  /** The one that has the thread. */
  running: KernelProcess | undefined;
  /** Markers that the page has not yet answered. */
  markers = 0;
  onEnd: () => void = () => {};
  /** Set if a fault of an engine or of the kernel has stopped it. */
  crashCause: string | undefined;
  #lastPid = FIRST_PID - 1;
  #sentSinceMarker = 0;
  #reportedAt = performance.now();
  #isResting = false;
  #exit: Exit | undefined;
  #error: SandboxError | undefined;
  readonly #pipeHost: PipeHost;
  readonly #post: Post;

  constructor(id: number, spec: RunSpec, replica: Replica, system: System, post: Post) {
    const { deterministic } = spec;
    const { engines } = system.scheduler;
    const budget = new Budget(spec.limits);
    this.id = id;
    this.system = system;
    this.replica = replica;
    this.#post = post;
    this.budget = budget;
    this.isOpenEnded = isBackground(spec) || spec.limits.timeoutMs === Number.POSITIVE_INFINITY;
    this.turns = new Turns(this, engines);
    this.cells = spec.kind === "interpreter" ? new Cells(this, spec.firstCell) : undefined;
    const settleFuel = (): void => this.running?.settleFuel();
    this.clock = deterministic ? virtualClock(deterministic.now, budget, settleFuel) : realClock();
    this.fillRandom = deterministic ? seededRandom(deterministic.seed) : fillSecurely;
    this.output = new OutputBuffer(budget);
    if (spec.kind === "terminal") {
      this.tty = new Tty(spec.size, this.output, {
        raise: (group, signal) => this.#signalGroup(group, signal),
        callerGroup: () => this.running?.group,
      });
    }
    this.input = new Input(stdinOf(spec), () => {
      // Input that was asked for early would arrive at a moment that differs from run to run.
      if (deterministic && !this.turns.isBlocked) return false;
      system.scheduler.report();
      post({ type: "wants-input", run: id, isSecret: this.page.isInputSecret });
      return true;
    });
    this.network = new Network(this, spec.allowed, post);
    this.offloads = new Offloads(id, post);
    this.page = new PageLink(this, spec.functionNames, spec.audience);
    this.firstTree = replica.fs.tree;
    this.secretNames = spec.secretNames;
    this.sharedMemory = new MemoryAccount(budget);
    this.#pipeHost = {
      memory: this.sharedMemory,
      isHeldUp: (reader: OpenFile): boolean => engines.holdsUp(reader, this.processes),
      onBroken: (): void => {
        this.running?.signal(Signal.PIPE);
        this.running?.check();
      },
      onOverflow(): never {
        throw budget.stop("memory");
      },
    };
  }

  /** True if output or file changes are piling up faster than the page takes them, so that the job should wait. */
  get isAhead(): boolean {
    return this.markers >= MAX_MARKERS;
  }

  get slotsUsed(): number {
    return this.processes.reduce((sum, { borrowsSlot }) => sum + Number(!borrowsSlot), 0);
  }

  /** A pipe, or one direction of a connection, whose reader may belong to another run. */
  newPipe(readingSocket?: OpenFile): Pipe {
    if (!readingSocket) return new Pipe(this.#pipeHost);
    const { engines } = this.system.scheduler;
    const isHeldUp = (): boolean => engines.holdsUp(readingSocket, [...engines.buried, ...this.processes]);
    const onOverflow = (): never => {
      throw new ErrnoError("ENOMEM");
    };
    return new Pipe({ memory: this.sharedMemory, isHeldUp, onBroken(): void {}, onOverflow });
  }

  /** Throws EAGAIN if there is no room for another process. */
  demandSlot(): void {
    if (this.slotsUsed < this.budget.limits.maxProcesses) return;
    this.budget.refusedBy = "processes";
    throw new ErrnoError("EAGAIN");
  }

  newPid(): number {
    return ++this.#lastPid;
  }

  /** As kill(2) does: a negative number names a group, -1 all others, 0 the caller's group. Signal 0 only asks. */
  kill(pid: number, signal: number): void {
    const caller = this.running;
    const group = pid === 0 ? caller?.group : -pid;
    const matches = (process: KernelProcess): boolean =>
      pid === -1 ? process !== caller : process.pid === pid || process.group === group;
    const targets = this.processes.filter(matches);
    if (targets.length === 0) throw new ErrnoError("ESRCH");
    if (signal !== 0) for (const target of targets) target.signal(signal);
    caller?.check();
  }

  /**
   * Starts a new budget, for a process that outlives its limits as a terminal's shell does. If one was reached, the
   * other processes end. Returns the error that the run would have failed with.
   */
  renew(survivor: KernelProcess): SandboxError | undefined {
    const error = this.#error;
    if (this.budget.isOver) for (const other of this.processes) if (other !== survivor) other.signal(Signal.KILL);
    this.#error = undefined;
    this.budget.renew();
    this.page.renew();
    this.turns.endTurn();
    return error;
  }

  /** Ends the run with an error that is not the guest's doing. */
  fail(error: SandboxError): void {
    this.#error ??= error;
    this.budget.stop("crash");
  }

  takeThread(process: KernelProcess): void {
    this.running = process;
    this.replica.now = this.clock.nowMs;
    this.budget.startTimer();
    this.#setResting(false);
  }

  /** Without JSPI, tells the pool if the job's sleep is a long one. */
  noteRest(): void {
    const isLoading = this.processes.some(({ fiber }) => fiber.wait?.on === "asset");
    if (this.turns.sleepMs >= REST_MS && !this.isAhead && !isLoading) this.#setResting(true);
  }

  /** The run ends with its first process, once the rest are gone. */
  remove(process: KernelProcess): void {
    const { budget, processes } = this;
    processes.splice(processes.indexOf(process), 1);
    if (!process.parent) {
      const exitCode = process.ending?.isStopped ? null : (process.ending?.code ?? null);
      const refusal = exitCode === 0 ? null : budget.refusedBy;
      const stoppedBy = exitCode === null ? budget.stoppedBy : refusal;
      this.#exit = { exitCode, stoppedBy, cause: stoppedBy === "crash" ? this.crashCause : undefined };
      for (const other of processes) other.signal(Signal.KILL);
    }
    if (processes.length > 0 || !this.#exit) return;
    budget.pauseTimer();
    this.system.scheduler.remove(this);
    // Through its clock, the replica would keep the job and its engine's memory alive.
    if (this.replica.now === this.clock.nowMs) this.replica.now = Date.now;
    this.report(this.#error ? { error: toWire(this.#error) } : { exit: this.#exit });
    this.onEnd();
  }

  /** Sends new output and file changes. A job does so whenever it gives up the thread, so the changes are its own. */
  report(end?: End): void {
    const patch = this.replica.takePatch();
    const batches = this.output.take();
    const notes = this.notes.take();
    const now = performance.now();
    if (!patch && batches.length === 0 && !notes && !end && now - this.#reportedAt < USAGE_EVERY_MS) return;
    this.#reportedAt = now;
    const { spentMs: durationMs, fuelUsed, peakMemoryBytes } = this.budget;
    const progress = { type: "progress", run: this.id, usage: { durationMs, fuelUsed, peakMemoryBytes } } as const;
    const split = patch && splitPatch(patch);
    for (const group of split?.groups ?? []) this.#post({ type: "stage", run: this.id, group });
    const changes = { patch: split?.rest ?? patch, notes };
    // The changes go with the first batch and the end with the last, which are most often the same.
    const last = Math.max(0, batches.length - 1);
    for (let at = 0; at <= last; at++) {
      this.#post({ ...progress, output: batches[at], ...(at === 0 && changes), ...(at === last && end) });
    }
    this.#sentSinceMarker += batches.reduce((sum, { bytes }) => sum + bytes.length, patch ? weightOf(patch) : 0);
    if (!end) this.#markIfDue();
  }

  /** Sends a message after all that has been written so far, so that the page knows its place in the output. */
  say(message: FromGuest, bytes: number): void {
    this.report();
    this.#post({ type: "says", run: this.id, message });
    this.#sentSinceMarker += bytes + BYTES_PER_NAME;
    this.#markIfDue();
  }

  /** To the page's side of an optional runtime. */
  mail(runtime: string, message: unknown): void {
    this.#post({ type: "mail", run: this.id, runtime, message });
  }

  reportEcho(): void {
    if (this.output.isEmpty) return;
    this.system.scheduler.report();
    this.report();
  }

  #markIfDue(): void {
    if (this.#sentSinceMarker < BYTES_PER_MARKER) return;
    this.#sentSinceMarker = 0;
    this.markers++;
    this.#post({ type: "marker", run: this.id });
  }

  #setResting(resting: boolean): void {
    if (resting !== this.#isResting) this.#post({ type: "resting", run: this.id, resting });
    this.#isResting = resting;
  }

  #signalGroup(group: number, signal: number): void {
    for (const process of this.processes) if (process.group === group) process.signal(signal);
  }
}
