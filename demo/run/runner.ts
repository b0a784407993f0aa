import type { RunResult, Sandbox } from "sandglass";
import { describeEnding } from "../../src/integrations/widgets/describe.ts";
import { DrawingEvents } from "../../src/integrations/widgets/drawing-events.ts";
import { messageOf } from "../../src/integrations/widgets/message-of.ts";
import { follow, typedLines } from "../../src/integrations/widgets/running.ts";
import { isProgram, isSite } from "../code/paths.ts";
import type { RunConsole } from "../terminal/console.ts";
import { link } from "../ui/controls.ts";
import { watchWriting } from "./attention.ts";
import type { Gauges, LimitName } from "./gauges.ts";
import { type Launch, launchOf } from "./launch.ts";
import type { RunFiles } from "./run-files.ts";
import { Status } from "./status.ts";

const TICK_MS = 100;
const SPENT: Readonly<Record<string, LimitName>> = {
  timeout: "timeoutMs",
  fuel: "fuel",
  memory: "memoryBytes",
  output: "maxOutputBytes",
};

export interface RunRequest {
  /** By default, the main file. */
  readonly path?: string | undefined;
  readonly hasSteps?: boolean;
}

/** A run that has ended. */
export interface Outcome {
  readonly result: RunResult;
  readonly request: RunRequest;
  readonly path: string;
  readonly startedAt: number;
  readonly hasListened: boolean;
}

export interface Bench {
  readonly box: Sandbox;
  readonly files: RunFiles;
  readonly console: RunConsole;
  readonly gauges: Gauges;
  save(): Promise<void>;
  show(tab: "Console" | "Preview"): void;
  /** `isRunning` has changed. */
  onChange(): void;
  onStart(): void;
  /** The run has opened a port. A site is one that Run serves by itself. */
  onListen(isSite: boolean): void;
  /** Gives the next step to suggest, if there is one. */
  onEnd(outcome: Outcome): Promise<HTMLElement | undefined>;
}

/** One run at a time, from its start to its result. */
export class Runner {
  readonly status = new Status();
  readonly #bench: Bench;
  #stopper: AbortController | undefined;
  #ended: Promise<void> = Promise.resolve();
  #request: RunRequest = {};
  #path = "";
  #port: number | undefined;
  #isWaiting = false;

  constructor(bench: Bench) {
    this.#bench = bench;
    bench.box.onPort(({ port, open }) => {
      if (!open || !this.#stopper) return;
      this.#port = port;
      this.#sayRunning();
      bench.onListen(isSite(this.#path));
    });
  }

  get isRunning(): boolean {
    return this.#stopper !== undefined;
  }

  /** A run that is under way makes room for the new one. */
  run(request: RunRequest = {}): Promise<void> {
    this.#stopper?.abort();
    const stopper = new AbortController();
    this.#stopper = stopper;
    this.#request = request;
    this.#bench.onChange();
    this.#ended = this.#ended.then(async () => {
      try {
        await this.#start(request, stopper.signal);
      } catch (error) {
        this.status.say(messageOf(error), "error");
      }
      if (this.#stopper === stopper) this.#stopper = undefined;
      this.#bench.onChange();
    });
    return this.#ended;
  }

  runAgain(): Promise<void> {
    return this.run(this.#request);
  }

  stop(): void {
    this.#stopper?.abort();
  }

  #sayRunning(): void {
    const { console, show } = this.#bench;
    if (this.#isWaiting) {
      const ending = link("End input", () => console.endInput());
      const answering = !console.element.matches(":focus-within") && link("Answer", () => this.#focus(console));
      this.status.say("Waiting for input.", "busy", answering, ending);
    } else if (this.#port === undefined) this.status.say("Running…", "busy");
    else {
      const opening = link("Open the preview", () => show("Preview"));
      this.status.say(`Listening on port ${this.#port}.`, "busy", opening);
    }
  }

  #focus(target: { focus(): void }): void {
    this.#bench.show("Console");
    target.focus();
  }

  async #start(request: RunRequest, signal: AbortSignal): Promise<void> {
    const { box, files, console, gauges, save, onStart } = this.#bench;
    const over = new AbortController();
    const isWriting = watchWriting(console.element, over.signal);
    this.#port = undefined;
    this.#isWaiting = false;
    try {
      this.status.say("Starting…", "busy");
      await save();
      await files.refresh();
      const path = request.path ?? files.main;
      if (path === undefined || !isProgram(path)) {
        throw new Error("There is nothing to run. Run takes a .py, .js, .ts, .sh or .wasm file, or an index.html.");
      }
      this.#path = path;
      const launch = await launchOf(box, path);
      onStart();
      // A site is served until it is stopped.
      if (isSite(path)) gauges.liftTimeLimit();
      gauges.show({}, gauges.limits);
      console.begin(launch.line, () => this.stop());
      if (launch.needs) await this.status.load(launch.needs, signal);
      if (signal.aborted) this.status.say("Stopped.", "idle");
      else await this.#execute(launch, request, isWriting, signal);
    } finally {
      over.abort();
      console.end();
      this.status.forgetPackages();
    }
  }

  #typedInput(isWriting: () => boolean, isOver: () => boolean): AsyncIterable<string> {
    const { console } = this.#bench;
    return typedLines(async (isSecret) => {
      if (!isWriting()) this.#focus(console);
      this.#isWaiting = true;
      this.#sayRunning();
      const line = await console.readLine(isSecret);
      this.#isWaiting = false;
      if (!isOver()) this.#sayRunning();
      return line;
    });
  }

  async #execute(launch: Launch, request: RunRequest, isWriting: () => boolean, signal: AbortSignal): Promise<void> {
    const { box, files, console, gauges, onEnd } = this.#bench;
    const path = this.#path;
    const { limits } = gauges;
    let isOver = false;
    let printed = 0;
    let elapsed = 0;
    const stdin =
      files.input === undefined
        ? this.#typedInput(isWriting, () => isOver)
        : await box.files.read(files.input, { as: "bytes" });
    const events = new DrawingEvents(
      () => console.drawing,
      (drawing) => isWriting() || this.#focus(drawing),
    );
    this.#sayRunning();
    const startedAt = Date.now();
    const running = box.run(launch.command, {
      ...limits,
      cwd: launch.cwd,
      trace: request.hasSteps,
      onDisplay: (display) => console.display(display),
      events,
      stdin,
      signal,
    });
    let reportedMs = 0;
    const ticker = setInterval(() => {
      const { durationMs, fuelUsed, peakMemoryBytes } = running.usage();
      // A program that sleeps reports nothing, so the page's clock stands in. Input and animation are off the clock.
      if (durationMs !== reportedMs) elapsed = durationMs;
      else if (durationMs > 0 && !this.#isWaiting && !console.drawing) elapsed += TICK_MS;
      reportedMs = durationMs;
      const timeoutMs = Math.min(elapsed, limits.timeoutMs);
      gauges.show({ timeoutMs, fuel: fuelUsed, memoryBytes: peakMemoryBytes, maxOutputBytes: printed }, limits);
    }, TICK_MS);
    const result = await follow(running, (chunk) => {
      printed += chunk.bytes.length;
      console.print(chunk);
    }).finally(() => {
      isOver = true;
      clearInterval(ticker);
      events.close();
    });
    const { durationMs, fuelUsed, peakMemoryBytes, stoppedBy, ok } = result;
    const used = { timeoutMs: durationMs, fuel: fuelUsed, memoryBytes: peakMemoryBytes, maxOutputBytes: printed };
    gauges.show(used, limits, SPENT[stoppedBy ?? ""]);
    const next = await onEnd({ result, request, path, startedAt, hasListened: this.#port !== undefined });
    this.status.say(describeEnding(result, limits), ok ? "success" : stoppedBy === "abort" ? "idle" : "error", next);
  }
}
