import { Play, Square } from "lucide";
import type { RunResult, Sandbox } from "sandglass";
import { describeEnding } from "../../src/integrations/widgets/describe.ts";
import { fill, h } from "../../src/integrations/widgets/dom.ts";
import { errorPlace, type Place } from "../../src/integrations/widgets/error-places.ts";
import { messageOf } from "../../src/integrations/widgets/message-of.ts";
import { follow, typedLines } from "../../src/integrations/widgets/running.ts";
import { LANGUAGES } from "../../src/protocol/languages.ts";
import type { RunConsole } from "../terminal/console.ts";
import { button, icon, visible } from "../ui/controls.ts";
import type { DisplaysPane } from "./displays.ts";
import type { Gauges, LimitName } from "./gauges.ts";
import { languageOf, WORKSPACE } from "./paths.ts";
import { Status } from "./status.ts";

const TICK_MS = 100;
const RUN_KEY = /Mac|iPhone|iPad/.test(navigator.platform) ? "⌘ ↵" : "Ctrl ↵";
const SPENT: Readonly<Record<string, LimitName>> = {
  timeout: "timeoutMs",
  fuel: "fuel",
  memory: "memoryBytes",
  output: "maxOutputBytes",
};

/** What comes before the file's name in its command. */
function launcherOf(path: string): string[] {
  const language = languageOf(path);
  const flags = /\.test\.[cm]?[jt]s$/.test(path) ? ["--test", "--test-reporter=spec"] : [];
  return language ? [...LANGUAGES[language].command, ...flags] : [];
}

export interface Bench {
  readonly box: Sandbox;
  readonly console: RunConsole;
  readonly gauges: Gauges;
  readonly displays: DisplaysPane;
  /** Saves the edits, and gives the file to run. */
  prepare(): Promise<string | undefined>;
  show(tab: "Console" | "Preview"): void;
  goTo(place: Place): unknown;
  onResult(result: RunResult, startedAt: number): Promise<void>;
}

/** Run and Stop. */
export class Runner {
  readonly status = new Status();
  /** Run and Stop in turn, so that the keyboard's focus can stay on it. */
  readonly button: HTMLButtonElement = button([], () => (this.#stopper ? this.stop() : this.run()));
  readonly #bench: Bench;
  #stopper: AbortController | undefined;
  #ended: Promise<void> = Promise.resolve();
  #port: number | undefined;
  #isWaiting = false;

  constructor(bench: Bench) {
    this.#bench = bench;
    bench.box.onPort(({ port, open }) => {
      if (!open || !this.#stopper) return;
      this.#port = port;
      this.#sayRunning();
    });
    this.#drawButton();
    this.status.say("Ready. Code runs in this tab, with no network.", "idle");
  }

  /** A run that is under way makes room for the new one. */
  run(): Promise<void> {
    this.stop();
    const stopper = new AbortController();
    this.#stopper = stopper;
    this.#drawButton();
    this.#ended = this.#ended.then(async () => {
      try {
        await this.#start(stopper.signal);
      } catch (error) {
        this.status.say(messageOf(error), "error");
      }
      if (this.#stopper === stopper) this.#stopper = undefined;
      this.#drawButton();
    });
    return this.#ended;
  }

  stop(): void {
    this.#stopper?.abort();
  }

  #drawButton(): void {
    const keys = h("kbd", { class: "keys", "aria-hidden": "true" }, RUN_KEY);
    fill(this.button, ...(this.#stopper ? [icon(Square), "Stop"] : [icon(Play), "Run", keys]));
    this.button.className = this.#stopper ? "run stop" : "run primary";
  }

  #sayRunning(): void {
    if (this.#isWaiting)
      this.status.say(
        "Waiting for input.",
        "busy",
        link("End input", () => this.#bench.console.endInput()),
      );
    else if (this.#port === undefined) this.status.say("Running…", "busy");
    else
      this.status.say(
        `Listening on port ${this.#port}.`,
        "busy",
        link("Open the preview", () => this.#bench.show("Preview")),
      );
  }

  async #start(signal: AbortSignal): Promise<void> {
    const { console, gauges, prepare, show } = this.#bench;
    this.status.say("Starting…", "busy");
    const path = await prepare();
    if (path === undefined) throw new Error("There is nothing to run. Open a .py, .js, .ts, .sh or .wasm file.");
    show("Console");
    gauges.show({}, gauges.limits);
    console.begin([...launcherOf(path), path].join(" "), () => this.stop());
    try {
      const language = languageOf(path);
      if (language) await this.status.load(language, signal);
      if (signal.aborted) this.status.say("Stopped.", "idle");
      else await this.#execute(path, signal);
    } finally {
      console.end();
    }
  }

  async #execute(path: string, signal: AbortSignal): Promise<void> {
    const { box, console, displays, gauges, show, onResult } = this.#bench;
    const { limits } = gauges;
    [this.#port, this.#isWaiting] = [undefined, false];
    let [hasAsked, isOver, printed, elapsed] = [false, false, 0, 0];
    const stdin = typedLines(async (isSecret) => {
      this.#isWaiting = true;
      this.#sayRunning();
      // A display may have brought its own tab to the front since.
      if (!hasAsked || console.element.hidden) {
        show("Console");
        console.focus();
      }
      hasAsked = true;
      const line = await console.readLine(isSecret);
      this.#isWaiting = false;
      if (!isOver) this.#sayRunning();
      return line;
    });
    // The true figures come with the result. Until then the page's clock stands in.
    const ticker = setInterval(() => {
      // A drawing's animation is off the clock, and the page cannot tell how much of the time that is.
      if (!this.#isWaiting && !displays.hasDrawing) elapsed += TICK_MS;
      gauges.show({ timeoutMs: Math.min(elapsed, limits.timeoutMs), maxOutputBytes: printed }, limits);
    }, TICK_MS);
    this.#sayRunning();
    const startedAt = Date.now();
    const running = box.run([...launcherOf(path), `${WORKSPACE}/${path}`], {
      ...limits,
      ...displays.begin(),
      stdin,
      signal,
    });
    const result = await follow(running, (chunk) => {
      printed += chunk.bytes.length;
      console.print(chunk);
    }).finally(() => {
      isOver = true;
      clearInterval(ticker);
      displays.end();
    });
    const { durationMs, fuelUsed, peakMemoryBytes, stoppedBy, ok } = result;
    const used = { timeoutMs: durationMs, fuel: fuelUsed, memoryBytes: peakMemoryBytes, maxOutputBytes: printed };
    gauges.show(used, limits, SPENT[stoppedBy ?? ""]);
    const tone = ok ? "success" : stoppedBy === "abort" ? "idle" : "error";
    this.status.say(describeEnding(result, limits), tone, tone === "error" && this.#nextStep(result));
    await onResult(result, startedAt);
  }

  #nextStep({ timedOut, stderr, stdout }: RunResult): HTMLElement | undefined {
    if (timedOut && this.#port !== undefined) {
      return link("Run this server with no time limit", () => {
        this.#bench.gauges.liftTimeLimit();
        return this.run();
      });
    }
    // Node's test runner reports on stdout.
    const place = errorPlace(stderr) ?? errorPlace(stdout);
    return place && link(`Go to ${visible(place.path)}:${place.line}`, () => this.#bench.goTo(place));
  }
}

function link(text: string, action: () => unknown): HTMLElement {
  return button(text, action, { class: "link" });
}
