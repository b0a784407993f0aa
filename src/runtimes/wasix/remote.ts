import { attempt } from "../../fs/errno.ts";
import { fromWire } from "../../protocol/wire-error.ts";
import { done, type Process, type Task } from "../../worker/syscalls.ts";
import { CannotStart } from "../wasi/ending.ts";
import { FileService } from "./file-service.ts";
import { CHUNK_BYTES, type Mail, type Order, type Report, type WasixProgram } from "./protocol.ts";

const BILLING_MS = 50;
const TRAPPED = 134;

/** The kernel's process for a program that runs in the SDK's workers. */
export class Remote {
  readonly #process: Process;
  readonly #runtime: string;
  readonly #files: FileService;
  #wantsInput = false;
  /** The real time and the run's, when the program's own code began. */
  #start: { readonly at: number; readonly spentMs: number } | undefined;

  constructor(process: Process, runtime: string) {
    this.#process = process;
    this.#runtime = runtime;
    this.#files = new FileService(process.files);
  }

  /** Whatever this process waits for, the program computes meanwhile, so no wait is off the clock or long. */
  *run(launch: WasixProgram): Task<number> {
    const { clock } = this.#process;
    const serving = this.#serve();
    this.#send({ type: "launch", launch });
    try {
      for (let step = serving.next(); ; step = serving.next()) {
        if (step.done) return step.value;
        const wait = step.value;
        yield wait && this.#start
          ? { ready: wait.ready, until: clock.monotonicMs() + BILLING_MS, on: "network" }
          : wait;
        this.#bill();
      }
    } finally {
      serving.return(0);
      this.#send({ type: "stop" });
    }
  }

  *#serve(): Task<number> {
    for (;;) {
      const report = yield* this.#next();
      const exitCode = report ? yield* this.#handle(report) : yield* this.#feed();
      if (exitCode !== undefined) return exitCode;
    }
  }

  #send(order: Order): void {
    const { pid } = this.#process;
    this.#process.mail(this.#runtime, { ...order, pid } satisfies Mail<Order>);
  }

  /** Gives nothing when there is input to pass on instead. */
  *#next(): Task<Report | undefined> {
    const { files, pid } = this.#process;
    const inbox = this.#process.inbox as Mail<Report>[];
    const place = (): number => inbox.findIndex((report) => report.pid === pid);
    const ready = (): boolean => place() >= 0 || (this.#wantsInput && (files.find(0)?.readable() ?? true));
    do yield { ready, on: "asset" };
    while (!ready());
    return place() >= 0 ? inbox.splice(place(), 1)[0] : undefined;
  }

  /** The run's timer pauses while another process waits for a person, but this program does not. */
  #bill(): void {
    if (!this.#start) return;
    const { usage } = this.#process;
    this.#process.addTime(Math.max(0, this.#start.spentMs + performance.now() - this.#start.at - usage.spentMs));
    this.#start = { at: performance.now(), spentMs: usage.spentMs };
    this.#process.check();
  }

  *#feed(): Task<undefined> {
    const into = new Uint8Array(CHUNK_BYTES);
    const count = yield* attempt(() => this.#process.files.get(0).read(into, null)) ?? done(0);
    this.#wantsInput = false;
    this.#send({ type: "input", bytes: count > 0 ? into.slice(0, count) : null });
  }

  /** Gives the exit code, once there is one. */
  *#handle(report: Report): Task<number | undefined> {
    const process = this.#process;
    switch (report.type) {
      case "started":
        this.#start ??= { at: performance.now(), spentMs: process.usage.spentMs };
        break;
      case "fed":
        this.#wantsInput = true;
        break;
      case "file":
        this.#send({ type: "answer", id: report.id, answer: yield* this.#files.answer(report.call) });
        break;
      case "output":
        yield* process.files.get(report.fd).write(report.bytes, null);
        this.#send({ type: "taken", fd: report.fd });
        break;
      case "exit":
        return report.code;
      case "too-many-threads":
        throw process.stop("processes");
      case "unlinked":
        throw new CannotStart(`it imports what WASIX does not have: ${report.name}`);
      case "failed":
        if (!this.#start) throw new CannotStart(report.message);
        yield* process.print("stderr", `${process.argv[0]}: trapped: ${report.message}\n`);
        return TRAPPED;
      case "error":
        throw fromWire(report.error);
    }
    return undefined;
  }
}
