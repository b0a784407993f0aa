import { channel } from "node:diagnostics_channel";
import { EventEmitter } from "node:events";
import type { Slot } from "../../services/children.ts";
import { AbortError, nodeError } from "../core/errors.ts";
import { type Deferred, nextTick, whenReadable } from "../core/event-loop.ts";
import { system } from "../core/system.ts";
import { validateObject, validateString } from "../core/validate.ts";
import { Handle } from "../net/handle.ts";
import { Socket, sockets } from "../net/socket.ts";
import { signalName, signalNumber } from "../process/signals.ts";
import { validateArray, validateOneOf, validateSignal } from "../util/validate.ts";
import { attachChannel } from "./channel.ts";
import {
  children,
  type Options,
  type SpawnRequest,
  sharedStreams,
  slotOf,
  spawnError,
  stdioOf,
} from "./spawn-request.ts";

const births = channel("child_process");

/** Without the code that `-e` gave, which the child would run again. */
export function inheritedFlags(): string[] {
  const isCode = (flag = ""): boolean => /^(-p?e|-p|--eval|--print)$/.test(flag);
  return process.execArgv.filter((flag, at, flags) => !isCode(flag) && !isCode(flags[at - 1]));
}

export class ChildProcess extends EventEmitter {
  connected = false;
  signalCode: string | null = null;
  exitCode: number | null = null;
  killed = false;
  spawnfile = "";
  spawnargs: readonly string[] = [];
  pid: number | undefined;
  stdin: Socket | null = null;
  stdout: Socket | null = null;
  stderr: Socket | null = null;
  stdio: (Socket | null)[] = [];
  #exitWatcher: Deferred | undefined;
  /** The exit, and the end of each stream that the child writes. */
  #closesNeeded = 1;

  constructor() {
    super();
    births.publish({ process: this });
  }

  /** Node's undocumented way to start one. */
  spawn(given: unknown): void {
    validateObject(given, "options");
    const { file, args = [], envPairs = [], ...options } = given as Options & Record<string, unknown>;
    validateArray(envPairs, "options.envPairs");
    validateString(file, "options.file");
    validateArray(args, "options.args");
    const env = Object.fromEntries(envPairs.map((pair) => `${pair}`.split(/=(.*)/s, 2)));
    this.start({
      program: { file, argv: args.length > 0 ? args.map(String) : [file], env, cwd: options.cwd as string },
      options,
    });
  }

  start({ program, options }: SpawnRequest): this {
    const { serialization } = options;
    validateSignal(options.signal, "options.signal");
    validateOneOf(serialization, "options.serialization", [undefined, "json", "advanced"]);
    const entries = stdioOf(options.stdio);
    const channelAt = entries.indexOf("ipc");
    if (channelAt !== entries.lastIndexOf("ipc"))
      throw nodeError(Error, "ERR_IPC_ONE_PIPE", "Child process can have only one IPC pipe");
    if (channelAt >= 0)
      Object.assign(program.env, {
        NODE_CHANNEL_FD: `${channelAt}`,
        NODE_CHANNEL_SERIALIZATION_MODE: serialization ?? "json",
      });
    const slots = entries.map((entry, fd): Slot => (fd === channelAt ? "ignore" : slotOf(entry, fd)));
    // Past the standard three, a pipe goes both ways.
    const pairs = slots.map((slot, fd) =>
      fd === channelAt || (fd > 2 && slot === "writes") ? sockets.pair() : undefined,
    );
    this.spawnfile = program.file;
    this.spawnargs = program.argv;
    const started = children.spawn(
      program,
      slots.map((slot, fd) => pairs[fd]?.[1] ?? slot),
    );
    for (const pair of pairs) if (pair) system.close(pair[1]);
    this.stdio = slots.map((slot, at) => {
      const pair = pairs[at];
      if (at === channelAt || !/^(reads|writes)$/.test(`${slot}`)) return null;
      // A child that failed to start has streams too, which end at once.
      const fd = pair?.[0] ?? ("fds" in started ? (started.fds[at] as number) : system.openNull());
      return new Socket({
        handle: new Handle(fd, Boolean(pair)),
        readable: at > 0,
        writable: at === 0 || at > 2,
        manualStart: true,
      });
    });
    this.#followOutput();
    if (channelAt >= 0) this.#closeAfter(attachChannel(this, pairs[channelAt]?.[0] as number, serialization));
    if ("fds" in started) {
      this.pid = started.pid;
      this.#exitWatcher = whenReadable(started.exitFd, () => this.#reap(started.exitFd));
      nextTick(() => this.emit("spawn"));
      this.#limit(options);
    } else {
      nextTick(() => {
        this.exitCode = started.errno;
        this.#finish("error", spawnError(started, "spawn", program));
      });
    }
    return this;
  }

  [Symbol.dispose](): void {
    if (!this.killed) this.kill();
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

  #followOutput(): void {
    [this.stdin = null, this.stdout = null, this.stderr = null] = this.stdio;
    for (const stream of this.stdio.slice(1)) {
      if (!stream) continue;
      this.#closeAfter(stream);
      // Node reads ahead too, so that a child is not blocked by output that nobody asked for. A stream that is handed
      // to another child in this same tick is left to that child.
      nextTick(() => sharedStreams.has(stream) || stream.read(0));
    }
  }

  #closeAfter(stream: Socket): void {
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
    // As in Node, what it wrote last comes before its exit.
    for (const stream of this.stdio) stream?._handle?.drain();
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
        if (stream && sharedStreams.has(stream)) stream.destroy();
        else if (stream?.readable && stream.listenerCount("readable") === 0 && !stream.isPaused()) stream.resume();
      }
    });
    this.emit(event, ...args);
    this.#countClose();
  }
}
