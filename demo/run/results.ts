import { counted } from "../../src/integrations/widgets/describe.ts";
import { h } from "../../src/integrations/widgets/dom.ts";
import { errorPlace, type Place } from "../../src/integrations/widgets/error-places.ts";
import { ArtifactsPane, writtenBy } from "../code/artifacts.ts";
import { isWorthShowing } from "../code/file-view.ts";
import { isOwn } from "../code/paths.ts";
import type { SnapshotsPane } from "../code/snapshots.ts";
import { PreviewPane } from "../preview/pane.ts";
import type { Settings } from "../projects/catalog.ts";
import type { OpenProject } from "../projects/open.ts";
import { onPackageProgress } from "../projects/packages.ts";
import { settingWantedBy } from "../terminal/advice.ts";
import { RunConsole } from "../terminal/console.ts";
import { ShellPane } from "../terminal/shell.ts";
import { link, visible } from "../ui/controls.ts";
import { Tabs } from "../ui/tabs.ts";
import { Gauges } from "./gauges.ts";
import type { RunFiles } from "./run-files.ts";
import { type Outcome, Runner, type RunRequest } from "./runner.ts";
import { SWITCHES, type Switch } from "./settings-panel.ts";
import { StepsPane } from "./steps-pane.ts";

/** What the results need of the rest of the workbench. */
export interface ResultsHost {
  readonly project: OpenProject;
  readonly files: RunFiles;
  readonly snapshots: SnapshotsPane;
  readonly signal: AbortSignal;
  openPath(): string | undefined;
  save(): Promise<void>;
  keep(change: Settings): void;
  goTo(place: Place): void;
  mark(place: Place | undefined): unknown;
  onRunChange(): void;
  turnOnAndRun(name: Switch, request: RunRequest): unknown;
}

/** The tabs that show what a run gives. It decides which comes to the front, and what to suggest next. */
export class Results {
  readonly element: HTMLElement;
  readonly runner: Runner;
  readonly #host: ResultsHost;
  readonly #gauges: Gauges;
  readonly #steps: StepsPane;
  readonly #artifacts: ArtifactsPane;
  readonly #preview: PreviewPane;
  readonly #tabs: Tabs<"Console" | "Steps" | "Shell" | "Artifacts" | "Preview" | "Snapshots">;

  constructor(host: ResultsHost) {
    const { project, files, signal, goTo, mark, save, keep } = host;
    const { box, settings } = project;
    const console = new RunConsole(goTo, signal);
    const runAgain = (): Promise<void> => this.runner.runAgain();
    const onPorts = (count: number): void => this.#tabs.setCount("Preview", count);
    this.#host = host;
    this.#gauges = new Gauges(settings.limits ?? {}, (limits) => keep({ limits }));
    this.#steps = new StepsPane({ mark, recordAgain: runAgain });
    this.#artifacts = new ArtifactsPane(box);
    this.#preview = new PreviewPane({ box, goTo, onPorts, restart: runAgain });
    this.#tabs = new Tabs("Results", {
      Console: console,
      Steps: this.#steps,
      Shell: new ShellPane(box, goTo, signal),
      Artifacts: this.#artifacts,
      Preview: this.#preview,
      Snapshots: host.snapshots,
    });
    this.#tabs.setOffered("Steps", false);
    this.runner = new Runner({
      ...{ box, files, console, save },
      gauges: this.#gauges,
      show: (tab) => this.#tabs.show(tab),
      onChange: host.onRunChange,
      onStart: () => this.#onStart(),
      onListen: (isSite) => this.#onListen(isSite),
      onEnd: (outcome) => this.#onEnd(outcome),
    });
    const { status } = this.runner;
    status.say(`Ready. Code runs in this tab, with no network${settings.installs ? " but for installs" : ""}.`, "idle");
    onPackageProgress((progress) => status.showPackage(progress), signal);
    const parts = [this.#tabs.list, ...this.#tabs.panels, status.element, this.#gauges.element];
    this.element = h("section", { class: "results", "aria-label": "Results" }, ...parts);
  }

  noteEdit(): void {
    this.#preview.noteEdit();
    this.#steps.noteEdit();
  }

  #onStart(): void {
    // A server restarts in place.
    if (this.#tabs.current !== "Preview" || !this.#preview.hasServer) this.#tabs.show("Console");
    this.#tabs.setOffered("Steps", false);
    this.#host.mark(undefined);
  }

  #onListen(isSite: boolean): void {
    this.#preview.noteListening(isSite);
    if (isSite && this.#tabs.current === "Console") this.#tabs.show("Preview");
  }

  async #onEnd(outcome: Outcome): Promise<HTMLElement | undefined> {
    const { result, path, startedAt, hasListened } = outcome;
    const { box } = this.#host.project;
    if (box.state === "closed") return undefined;
    const hasFailed = !result.ok && result.stoppedBy !== "abort";
    this.#preview.noteEnd(hasListened, hasFailed && !result.timedOut);
    // There is no page to show, and the reason is there.
    if (!hasListened && result.stoppedBy !== "abort" && this.#tabs.current === "Preview") this.#tabs.show("Console");

    const written = await writtenBy(box, result, startedAt, this.#host.openPath());
    this.#tabs.setCount("Artifacts", written.length);
    await this.#artifacts.setPaths(written);
    const isInConsole = this.#tabs.current === "Console";
    const isWorthALook = result.ok && written.some(isWorthShowing);
    if (result.trace?.steps.length) {
      await this.#steps.show(path, result, result.trace);
      this.#tabs.setOffered("Steps", true);
      if (isInConsole) this.#tabs.show("Steps");
      if (isInConsole && !document.activeElement?.matches("[contenteditable]")) this.#steps.focus();
    } else if (isWorthALook && isInConsole && result.output === "" && result.displays.length === 0) {
      // Only from an empty console, so that no answer goes out of view.
      this.#tabs.show("Artifacts");
    } else if (isWorthALook) {
      return link(`See the ${counted(written.length, "file")} that it wrote`, () => this.#tabs.show("Artifacts"));
    }
    return hasFailed ? this.#remedyFor(outcome) : undefined;
  }

  #remedyFor({ result, request, hasListened }: Outcome): HTMLElement | undefined {
    const { timedOut, stderr, stdout } = result;
    if (timedOut && hasListened) {
      return link("Run this server with no time limit", () => {
        this.#gauges.liftTimeLimit();
        return this.runner.runAgain();
      });
    }
    const wanted = settingWantedBy(stderr);
    if (wanted)
      return link(`Turn on ${SWITCHES[wanted].label} and run`, () => this.#host.turnOnAndRun(wanted, request));
    // Node's test runner reports on stdout.
    const place = errorPlace(stderr, isOwn) ?? errorPlace(stdout, isOwn);
    return place && link(`Go to ${visible(place.path)}:${place.line}`, () => this.#host.goTo(place));
  }
}
