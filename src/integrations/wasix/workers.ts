import { wrap } from "comlink";
import { wasixHost } from "#wasix";
import { SandboxError } from "../../errors.ts";
import { Tunnel } from "../../protocol/tunnel.ts";
import { toWire } from "../../protocol/wire-error.ts";
import { putAnswer } from "../../runtimes/wasix/answer-buffer.ts";
import {
  type FromSupervisor,
  type Greeting,
  type Mail,
  type Order,
  type Report,
  type Setup,
  type Supervisor,
  summaryOf,
  type Thread,
  type WasixHost,
  type WasixProgram,
} from "../../runtimes/wasix/protocol.ts";
import type { RuntimeConnection } from "../../sandbox/run/runtimes.ts";

export type LoadSdk = () => Promise<Pick<Setup, "glue" | "core">>;

const host: WasixHost = wasixHost;
/** Starting is off the run's clock, so it needs an end of its own. */
const LONGEST_START_MS = 60_000;

/** One program's worker. Ending that ends its threads too, which the SDK's own timeout does not. */
class Program {
  readonly #report: (report: Report) => void;
  readonly #waiting = new Map<number, SharedArrayBuffer>();
  readonly #onTaken = new Map<number, () => void>();
  readonly #tunnel = new Tunnel((message) => this.#thread?.post(message));
  readonly #supervisor = wrap<Supervisor>(this.#tunnel);
  #thread: Thread | undefined;
  #startTimer: ReturnType<typeof setTimeout> | undefined;
  #lastRequest = 0;
  #isOver = false;

  constructor(report: (report: Report) => void) {
    this.#report = (message): void => (this.#isOver ? undefined : report(message));
  }

  async launch(launch: WasixProgram, loadSdk: LoadSdk): Promise<void> {
    try {
      if (!host.canShareMemory()) {
        throw new SandboxError("unsupported", "wasix() needs a page with cross-origin isolation.", {
          hint: "Serve the page with Cross-Origin-Opener-Policy: same-origin and Cross-Origin-Embedder-Policy: require-corp.",
        });
      }
      const setup = { ...(await loadSdk()), script: host.script, memoryBytes: launch.memoryBytes };
      if (this.#isOver) return;
      const fail = (message: string): void => this.#report({ type: "failed", message });
      this.#startTimer = setTimeout(fail, LONGEST_START_MS, "it did not start within a minute");
      this.#thread = host.spawn(host.script, fail);
      this.#thread.listen((message: FromSupervisor) => this.#receive(message));
      this.#thread.post({ setup, isSupervisor: true } satisfies Greeting);
      this.#run(launch).catch((error: unknown) => fail(summaryOf(error)));
    } catch (error) {
      this.#report({ type: "error", error: toWire(error) });
    }
  }

  order(order: Order): void {
    if (order.type === "taken") this.#onTaken.get(order.fd)?.();
    // A program may close its input, and then wants no more.
    else if (order.type === "input") this.#feed(order.bytes).catch(() => {});
    else if (order.type === "answer") {
      const buffer = this.#waiting.get(order.id);
      this.#waiting.delete(order.id);
      if (buffer) putAnswer(buffer, order.answer);
    }
  }

  stop(): void {
    this.#isOver = true;
    clearTimeout(this.#startTimer);
    this.#thread?.terminate();
  }

  async #run(program: WasixProgram): Promise<void> {
    await this.#supervisor.start(program);
    this.#report({ type: "fed" });
    await Promise.all([this.#passOn(1), this.#passOn(2)]);
    this.#report({ type: "exit", code: await this.#supervisor.wait() });
  }

  async #passOn(fd: 1 | 2): Promise<void> {
    for (let bytes = await this.#supervisor.read(fd); bytes; bytes = await this.#supervisor.read(fd)) {
      this.#report({ type: "output", fd, bytes });
      await new Promise<void>((resolve) => this.#onTaken.set(fd, resolve));
    }
  }

  async #feed(bytes: Uint8Array | null): Promise<void> {
    await this.#supervisor.write(bytes);
    if (bytes) this.#report({ type: "fed" });
  }

  #receive(message: FromSupervisor): void {
    if (message.type === "started") clearTimeout(this.#startTimer);
    if (message.type === "reply") this.#tunnel.receive(message.message);
    else if (message.type !== "file-request") this.#report(message);
    else {
      this.#waiting.set(++this.#lastRequest, message.buffer);
      this.#report({ type: "file", id: this.#lastRequest, call: message.call });
    }
  }
}

/** The workers of one run's WASIX programs. None outlives the run. */
export function connect(reply: (report: Mail<Report>) => void, loadSdk: LoadSdk): RuntimeConnection {
  const programs = new Map<number, Program>();
  return {
    receive(message): void {
      const { pid, ...order } = message as Mail<Order>;
      if (order.type === "launch" || order.type === "stop") {
        programs.get(pid)?.stop();
        programs.delete(pid);
      }
      if (order.type === "launch") {
        const program = new Program((report) => reply({ ...report, pid }));
        programs.set(pid, program);
        void program.launch(order.launch, loadSdk);
      } else programs.get(pid)?.order(order);
    },
    close(): void {
      for (const program of programs.values()) program.stop();
    },
  };
}
