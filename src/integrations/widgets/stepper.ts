import type { TraceStep } from "sandglass";
import { fill, h } from "./dom.ts";
import { StateView } from "./state-view.ts";

const nameOf = (file: string): string => file.slice(file.lastIndexOf("/") + 1);

function describe({ event, line, file, frames, value }: TraceStep, isOwnFile: boolean): string {
  const name = frames.at(-1)?.name;
  const place = isOwnFile
    ? `Line ${line}`
    : `Line ${line} of ${file.startsWith("<") ? "another snippet" : nameOf(file)}`;
  if (event === "line") return `${place} runs next.`;
  if (event === "call") return `${name} starts.`;
  if (event === "exception") return `${place} raises ${value?.text}.`;
  if (value) return `${name} returns ${value.text}.`;
  return isOwnFile ? "The program has ended." : `${nameOf(file)} has been imported.`;
}

export interface Steps {
  readonly steps: readonly TraceStep[];
  readonly truncated: boolean;
  /** What the steps call the editor's code. */
  readonly file: string;
  /** `line` is the editor's, or for a step in another file the last one before it. */
  onStep(step: TraceStep, line: number | undefined, isLast: boolean): void;
}

/** Moves back and forth through a run that has been recorded. */
export class Stepper {
  readonly element: HTMLElement;
  readonly #given: Steps;
  readonly #slider: HTMLInputElement;
  readonly #back: HTMLElement;
  readonly #next: HTMLElement;
  readonly #count = h("span", { class: "count" });
  readonly #sentence = h("p", { class: "sentence", "aria-live": "polite" });
  readonly #state: StateView;
  #index = 0;

  constructor(given: Steps) {
    this.#given = given;
    this.#state = new StateView(given.steps);
    const oninput = (): void => this.go(this.#slider.valueAsNumber - 1);
    this.#slider = h("input", { type: "range", min: 1, max: given.steps.length, "aria-label": "Step", oninput });
    this.#back = h("button", { part: "button", onclick: () => this.go(this.#index - 1) }, "Back");
    this.#next = h("button", { part: "button", onclick: () => this.go(this.#index + 1) }, "Next");
    const onkeydown = (event: KeyboardEvent): void => this.#onKey(event);
    const controls = h("div", { class: "controls", onkeydown }, this.#back, this.#next, this.#slider, this.#count);
    this.element = h(
      "div",
      { part: "steps", role: "group", "aria-label": "Steps" },
      controls,
      this.#sentence,
      this.#state.element,
    );
  }

  focus(): void {
    this.#next.focus({ preventScroll: true });
  }

  go(wanted: number): void {
    const { steps, truncated, file, onStep } = this.#given;
    const index = Math.max(0, Math.min(wanted, steps.length - 1));
    const step = steps[index] as TraceStep;
    const isLast = index === steps.length - 1;
    this.#index = index;
    this.#slider.valueAsNumber = index + 1;
    // Not `disabled`, which would drop the keyboard's focus.
    this.#back.ariaDisabled = String(index === 0);
    this.#next.ariaDisabled = String(isLast);
    this.#count.textContent = `Step ${index + 1} of ${steps.length}`;
    const note =
      isLast &&
      truncated &&
      h("span", { class: "note" }, " The program ran on, and its later steps were not recorded.");
    fill(this.#sentence, describe(step, step.file === file), note);
    this.#state.show(step, steps[index - 1]);
    onStep(step, steps.slice(0, index + 1).findLast((each) => each.file === file)?.line, isLast);
  }

  /** The slider has the same keys of its own. */
  #onKey(event: KeyboardEvent): void {
    const targets: Record<string, number> = {
      ArrowLeft: this.#index - 1,
      ArrowRight: this.#index + 1,
      Home: 0,
      End: Infinity,
    };
    const target = targets[event.key];
    if (target === undefined || event.target === this.#slider) return;
    event.preventDefault();
    this.go(target);
  }
}
