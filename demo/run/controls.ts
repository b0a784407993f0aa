import { FilePlay, Play, Square, StepForward } from "lucide";
import { fill, h } from "../../src/integrations/widgets/dom.ts";
import { isProgram, languageOf, nameOf } from "../code/paths.ts";
import { button, icon, visible, wide } from "../ui/controls.ts";
import type { Runner } from "./runner.ts";

const RUN_KEY = /Mac|iPhone|iPad/.test(navigator.platform) ? "⌘ ↵" : "Ctrl ↵";

/** The button's name stays "Run". */
const aside = (tag: "span" | "kbd", className: string, text: string): HTMLElement =>
  h(tag, { class: className, "aria-hidden": "true" }, text);

/** The buttons that start and stop a run. */
export class RunControls {
  readonly elements: readonly HTMLElement[];
  readonly #runner: Runner;
  /** Run and Stop in turn, so that the keyboard's focus can stay on it. */
  readonly #run: HTMLElement;
  readonly #runOpen: HTMLElement;
  readonly #step: HTMLElement;
  #open: string | undefined;
  #drawn = "";

  constructor(runner: Runner) {
    this.#runner = runner;
    this.#run = button([], () => (runner.isRunning ? runner.stop() : runner.run()));
    this.#runOpen = button([icon(FilePlay), wide("Run this file")], () => runner.run({ path: this.#open }), {
      title: "Run the open file in place of the main one (Ctrl-Shift-Enter)",
    });
    this.#step = button([icon(StepForward), wide("Step")], () => runner.run({ hasSteps: true }), {
      title: "Run the main file, and go through it line by line",
    });
    this.elements = [this.#runOpen, this.#step, this.#run];
  }

  show(main: string | undefined, open: string | undefined): void {
    const { isRunning } = this.#runner;
    this.#open = open;
    this.#runOpen.hidden = open === undefined || open === main || !isProgram(open);
    this.#step.hidden = languageOf(main ?? "") !== "python";
    // The main file is named only while another is open, since the bar names that one.
    const name = main === undefined || main === open ? "" : visible(nameOf(main));
    const state = JSON.stringify([isRunning, name]);
    if (state === this.#drawn) return;
    this.#drawn = state;
    const label = [icon(Play), "Run", name && aside("span", "name", name), aside("kbd", "keys", RUN_KEY)];
    fill(this.#run, ...(isRunning ? [icon(Square), "Stop"] : label));
    this.#run.className = isRunning ? "run stop" : "run primary";
    this.#run.title = isRunning || !name ? "" : `Run the main file, ${name}`;
  }
}
