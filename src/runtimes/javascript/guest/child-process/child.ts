import { EventEmitter } from "node:events";
import type { Slot } from "../../services/children.ts";
import { AbortError, notProvided } from "../core/errors.ts";
import { type Deferred, nextTick, whenReadable } from "../core/event-loop.ts";
import { system } from "../core/system.ts";
import { signalName, signalNumber } from "../process/signals.ts";
import { DescriptorStream } from "../stream/descriptor-stream.ts";
import { validateSignal } from "../util/validate.ts";
import { attachChannel } from "./channel.ts";
import { children, type Options, type SpawnRequest, slotOf, spawnError, stdioOf } from "./spawn-request.ts";

export class ChildProcess extends EventEmitter {
  connected = false;
  signalCode: string | null = null;
  exitCode: number | null = null;
  killed = false;
  spawnfile = "";
  spawnargs: readonly string[] = [];
  pid: number | undefined;
  stdin: DescriptorStream | null = null;
  stdout: DescriptorStream | null = null;
  stderr: DescriptorStream | null = null;
  stdio: (DescriptorStream | null)[] = [];
  #exitWatcher: Deferred | undefined;
  /** The exit, and the end of each stream that the child writes. */
  #closesNeeded = 1;

  static start({ program, options }: SpawnRequest): ChildProcess {
    validateSignal(options.signal, "options.signal");
    if (options.serialization === "advanced") throw notProvided('serialization: "advanced"');
    const child = new ChildProcess();
    const entries = stdioOf(options.stdio);
    const channelAt = entries.indexOf("ipc");
    const slots = entries.map((entry, fd): Slot => (fd === channelAt ? "reads" : slotOf(entry, fd)));
    if (channelAt >= 0) program.env.NODE_CHANNEL_FD = `${channelAt},${slots.push("writes") - 1}`;
    child.spawnfile = program.file;
    child.spawnargs = program.argv;
    const started = children.spawn(program, slots);
    // A child that failed to start has streams too, which end at once.
    const fds =
      "fds" in started
        ? started.fds
        : slots.map((slot) => (/^(reads|writes)$/.test(`${slot}`) ? system.openNull() : null));
    child.#connect(entries.map((_, fd) => (fd === channelAt ? null : (fds[fd] ?? null))));
    if (channelAt >= 0)
      child.#closeAfter(attachChannel(child, { readFd: fds.at(-1) as number, writeFd: fds[channelAt] as number }));
    if ("fds" in started) {
      child.pid = started.pid;
      child.#exitWatcher = whenReadable(started.exitFd, () => child.#reap(started.exitFd));
      nextTick(() => child.emit("spawn"));
      child.#limit(options);
    } else {
      nextTick(() => {
        child.exitCode = started.errno;
        child.#finish("error", spawnError(started, "spawn", program));
      });
    }
    return child;
  }

  kill(signal: string | number = "SIGTERM"): boolean {
    const number = signalNumber(signal);
    if (!this.#exitWatcher?.run) return false;
    const failure = children.kill(this.pid as number, number);
    if (failure) this.emit("error", Object.assign(new Error(`kill ${failure.code}`), failure, { syscall: "kill" }));
    this.killed ||= !failure;
    return !failure;
  }

  ref(): void {
    if (this.#exitWatcher) this.#exitWatcher.keepsAlive = true;
  }

  unref(): void {
    if (this.#exitWatcher) this.#exitWatcher.keepsAlive = false;
  }

  #connect(fds: readonly (number | null)[]): void {
    this.stdio = fds.map((fd, at) =>
      fd === null ? null : new DescriptorStream(at === 0 ? { writeFd: fd } : { readFd: fd }),
    );
    [this.stdin = null, this.stdout = null, this.stderr = null] = this.stdio;
    for (const stream of this.stdio.slice(1)) {
      if (!stream) continue;
      this.#closeAfter(stream);
      // Node reads ahead too, so that a child is not blocked by output that nobody asked for. A stream that is handed
      // to another child in this same tick is left to that child.
      nextTick(() => stream.isShared || stream.read(0));
    }
  }

  #closeAfter(stream: DescriptorStream): void {
    this.#closesNeeded++;
    stream.on("close", () => this.#countClose());
  }

  #countClose(): void {
    if (--this.#closesNeeded === 0) this.emit("close", this.exitCode, this.signalCode);
  }

  #limit({ timeout, killSignal, signal }: Options): void {
    if (killSignal !== undefined) signalNumber(killSignal);
    const timer = timeout ? setTimeout(() => this.kill(killSignal), timeout) : undefined;
    const abort = (): void => void (this.kill(killSignal) && this.emit("error", new AbortError(signal?.reason)));
    if (signal?.aborted) nextTick(abort);
    else signal?.addEventListener("abort", abort, { once: true });
    this.once("exit", () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    });
  }

  #reap(exitFd: number): void {
    system.close(exitFd);
    const { code = 0, signal } = children.reap(this.pid as number) ?? {};
    if (signal) this.signalCode = signalName(signal);
    else this.exitCode = code;
    this.#finish("exit", this.exitCode, this.signalCode);
  }

  #finish(event: string, ...args: unknown[]): void {
    // A write that is under way hears EPIPE first.
    if (this.stdin?.writableLength === 0) this.stdin.destroy();
    nextTick(() => {
      for (const stream of this.stdio.slice(1)) {
        if (stream?.isShared) stream.destroy();
        else if (stream?.readable && stream.listenerCount("readable") === 0 && !stream.isPaused()) stream.resume();
      }
    });
    this.emit(event, ...args);
    this.#countClose();
  }
}
