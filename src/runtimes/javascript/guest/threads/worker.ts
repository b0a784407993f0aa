import { channel } from "node:diagnostics_channel";
import { EventEmitter } from "node:events";
import { isAbsolute, resolve } from "node:path";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { flagsIn, parseCommandLine } from "../../command-line.ts";
import { ChildProcess, inheritedFlags } from "../child-process/child.ts";
import { requestOf } from "../child-process/spawn-request.ts";
import { invalidArgType, invalidArgValue, nodeError, notProvided } from "../core/errors.ts";
import { nextTick, queueIo } from "../core/event-loop.ts";
import { system } from "../core/system.ts";
import { validateString } from "../core/validate.ts";
import { type Socket, sockets } from "../net/socket.ts";
import { warnOfDeprecation } from "../process/warnings.ts";
import { validateArray } from "../util/validate.ts";
import { MessageChannel, type MessagePort, receiveMessageOnPort } from "../web/messaging.ts";
import { cloneMessage, transferListOf } from "../web/structured-clone.ts";
import { thread } from "./identity.ts";
import { Link } from "./link.ts";
import type { Birth } from "./thread.ts";

type Options = Readonly<Record<string, unknown>>;

const SHARE_ENV = Symbol.for("nodejs.worker_threads.SHARE_ENV");
/** So many workers can each thread have started before two may share an id. */
const IDS_PER_THREAD = 1000;

const running = new Set<ChildProcess>();
let workerCount = 0;

/** The words that make `node` run it, and what the worker sees as its script. */
function entryOf(filename: unknown, isCode: unknown): [words: string[], script: string] {
  if (isCode) {
    if (typeof filename !== "string")
      throw invalidArgValue("options.eval", isCode, "must be false when 'filename' is not a string");
    return [["-e", filename], "[worker eval]"];
  }
  if (filename instanceof URL && filename.protocol === "data:")
    return [["--input-type=module", "-e", `import ${JSON.stringify(filename.href)}`], "[worker eval]"];
  if (filename instanceof URL) return entryOf(fileURLToPath(filename), false);
  if (typeof filename !== "string") throw invalidArgType("filename", "of type string or an instance of URL", filename);
  if (isAbsolute(filename) || /^\.\.?\//.test(filename)) return [[resolve(filename)], resolve(filename)];
  const scheme = /^(file:\/\/|data:)/.exec(filename)?.[0];
  const rule =
    "The worker script or module filename must be an absolute path or a relative path starting with './' or '../'.";
  throw nodeError(
    TypeError,
    "ERR_WORKER_PATH",
    `${rule}${scheme ? ` Wrap ${scheme} URLs with \`new URL\`.` : ""} Received "${filename}"`,
  );
}

function flagsOf({ execArgv, env }: Options): string[] {
  const given = execArgv || inheritedFlags().filter((flag) => !/^--(test|input-type|title)/.test(flag));
  validateArray(given, "options.execArgv");
  const flags = given.map(String).filter((flag) => flag !== "--");
  const parsed = parseCommandLine(flags, flagsIn({ NODE_OPTIONS: Object(env).NODE_OPTIONS }));
  // A title is the whole process's.
  if ("settings" in parsed && !parsed.settings.some(([name]) => name === "title")) return flags;
  throw nodeError(
    Error,
    "ERR_WORKER_INVALID_EXEC_ARGV",
    `Initiated Worker with invalid execArgv flags: ${flags.join(", ")}`,
  );
}

function environmentOf(env: unknown): object {
  if (env === SHARE_ENV) throw notProvided("A worker that shares its environment");
  if (typeof env === "object" || env === undefined) return env ?? process.env;
  throw invalidArgType("options.env", "of type object or one of undefined, null, or worker_threads.SHARE_ENV", env);
}

export class Worker extends EventEmitter {
  readonly stdout = new Readable({ read(): void {} });
  readonly stderr = new Readable({ read(): void {} });
  readonly #child: ChildProcess;
  readonly #port: MessagePort;
  readonly #hasInput: boolean;
  #threadId = thread.threadId * IDS_PER_THREAD + ++workerCount;

  constructor(filename: unknown, options: Options = {}) {
    super();
    const { argv = [], workerData, transferList, resourceLimits, name } = options;
    const execArgv = flagsOf(options);
    validateArray(argv, "options.argv");
    const [words, script] = entryOf(filename, options.eval);
    const env = { ...environmentOf(options.env), NODE_WORKER_FD: "3" };
    if (name) validateString(name, "options.name");
    if (Object.values(resourceLimits ?? {}).some(Boolean))
      throw notProvided("resourceLimits (a worker has the run's own memoryBytes)");
    const { port1, port2 } = new MessageChannel();
    const birth: Birth = {
      threadId: this.#threadId,
      parentPort: port2,
      workerData,
      environmentData: thread.environmentData,
      ids: { pid: process.pid, ppid: process.ppid },
      execArgv,
      argv: [process.execPath, script, ...argv.map(String)],
    };
    const { data } = cloneMessage(birth, [port2, ...transferListOf(transferList)]);
    const [near, far] = sockets.pair();
    const link = new Link(near, false);
    this.#port = port1;
    this.#hasInput = Boolean(options.stdin);
    try {
      link.send("birth", data);
      const stdio = [options.stdin ? "pipe" : "ignore", "pipe", "pipe", far];
      this.#child = new ChildProcess().start(requestOf(process.execPath, [...execArgv, ...words], { env, stdio }));
    } finally {
      system.close(far);
    }
    this.#follow(link);
    for (const stream of ["stdout", "stderr"] as const) {
      this.#child[stream]?.on("data", (chunk) => this[stream].push(chunk)).on("end", () => this[stream].push(null));
      if (!options[stream]) this[stream].on("data", (chunk) => process[stream].write(chunk));
    }
    channel("worker_threads").publish({ worker: this });
    nextTick(() => process.emit("worker", this as never));
  }

  get threadId(): number {
    return this.#threadId;
  }

  get stdin(): Socket | null {
    return this.#hasInput ? this.#child.stdin : null;
  }

  get resourceLimits(): object {
    return {};
  }

  postMessage(...args: [value?: unknown, options?: unknown]): void {
    this.#port.postMessage(...args);
  }

  terminate(callback?: unknown): Promise<unknown> {
    if (typeof callback === "function") {
      warnOfDeprecation(
        "DEP0132",
        "Passing a callback to worker.terminate() is deprecated. It returns a Promise instead.",
      );
      this.once("exit", (code) => callback(null, code));
    }
    if (this.#threadId < 0) return Promise.resolve();
    this.ref();
    this.#child.kill("SIGKILL");
    return new Promise((settle) => this.once("exit", settle));
  }

  ref(): void {
    for (const part of [this.#child, this.#child.stdout, this.#child.stderr]) part?.ref();
  }

  unref(): void {
    for (const part of [this.#child, this.#child.stdout, this.#child.stderr]) part?.unref();
  }

  getHeapSnapshot(): never {
    throw notProvided("A heap snapshot");
  }

  #follow(link: Link): void {
    const child = this.#child;
    const port = this.#port;
    const failures: unknown[] = [];
    link.onNotice = (name, contents): void => {
      if (name === "online") {
        queueIo(() => this.emit("online"));
        return;
      }
      const [error, fields] = contents as [Error, { name?: string }?];
      if (fields?.name === error?.name) delete fields?.name;
      failures.push(fields ? Object.assign(error, fields) : error);
    };
    port.on("message", (value) => this.emit("message", value)).unref();
    // A thread does not outlive its process.
    if (running.size === 0) process.once("exit", killAll);
    running.add(child);
    child.on("error", (cause) => {
      failures.push(
        Object.assign(nodeError(Error, "ERR_WORKER_INIT_FAILED", `Worker initialization failure: ${cause.code}`), {
          cause,
        }),
      );
      finish();
    });
    const finish = (): void => {
      running.delete(child);
      if (running.size === 0) process.off("exit", killAll);
      link.poll();
      // After its last messages, which are now on their way.
      queueIo(() => {
        for (let next = receiveMessageOnPort(port); next; next = receiveMessageOnPort(port))
          this.emit("message", next.message);
        for (const failure of failures) nextTick(() => this.emit("error", failure));
        nextTick(() => {
          this.#threadId = -1;
          this.emit("exit", child.exitCode !== null && child.exitCode >= 0 ? child.exitCode : 1);
        });
      });
    };
    child.on("exit", finish);
  }
}

function killAll(): void {
  for (const child of running) child.kill("SIGKILL");
}
