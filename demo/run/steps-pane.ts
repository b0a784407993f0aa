import type { RunResult, TraceStep } from "sandglass";
import { fill, h, withoutPiledMarks } from "../../src/integrations/widgets/dom.ts";
import type { Place } from "../../src/integrations/widgets/error-places.ts";
import { relative, WORKSPACE } from "../code/paths.ts";
import { link, textBlock } from "../ui/controls.ts";

const MAX_OUTPUT_CHARACTERS = 10_000;
/** The page's own styles do not reach into the stepper's shadow root. */
const CONTROLS_CSS = `
* { box-sizing: border-box; }
button { height: var(--control); padding: 0 14px; border-radius: 7px; background: none; color: inherit; font: inherit; font-weight: 500; cursor: pointer; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }
.controls { position: sticky; top: 0; padding: 10px 0 4px; background: var(--background); }
.note { color: var(--muted); font-weight: 400; }`;

export interface StepsHost {
  /** Undefined takes the mark away. */
  mark(place: Place | undefined): unknown;
  recordAgain(): unknown;
}

/** A Python run, line by line: its variables and its output at each step. */
export class StepsPane {
  readonly element: HTMLElement = h("div", { class: "steps" });
  readonly #host: StepsHost;
  readonly #staleNote: HTMLElement;
  #focus = (): void => {};

  constructor(host: StepsHost) {
    this.#host = host;
    const again = link("Record them again", host.recordAgain);
    this.#staleNote = h("p", { class: "banner", hidden: true }, "The code has changed since these steps.", again);
  }

  async show(path: string, { output }: RunResult, trace: NonNullable<RunResult["trace"]>): Promise<void> {
    const [{ Stepper }, { STEPS_CSS }] = await Promise.all([
      import("../../src/integrations/widgets/stepper.ts"),
      import("../../src/integrations/widgets/steps-styles.ts"),
    ]);
    const printed = textBlock();
    const onStep = ({ file, line, event, value, outputOffset }: TraceStep, _: unknown, isLast: boolean): void => {
      const text = isLast ? output : output.slice(0, outputOffset);
      printed.textContent = withoutPiledMarks(text.slice(-MAX_OUTPUT_CHARACTERS));
      const hasEnded = isLast && event === "return" && !value;
      if (this.#staleNote.hidden) this.#host.mark(hasEnded ? undefined : { path: relative(file), line });
    };
    const stepper = new Stepper({ ...trace, file: `${WORKSPACE}/${path}`, onStep });
    const holder = h("div");
    holder.attachShadow({ mode: "open" }).append(h("style", {}, STEPS_CSS + CONTROLS_CSS), stepper.element);
    this.#staleNote.hidden = true;
    fill(this.element, this.#staleNote, holder, h("h2", {}, "Output so far"), printed);
    this.#focus = (): void => stepper.focus();
    stepper.go(0);
  }

  focus(): void {
    this.#focus();
  }

  /** The lines have moved, so the steps no longer point at them. */
  noteEdit(): void {
    this.#staleNote.hidden = false;
  }
}
