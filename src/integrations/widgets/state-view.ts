import type { TraceFrame, TraceObject, TraceStep, TraceValue } from "sandglass";
import { counted } from "./describe.ts";
import { type Child, fill, h, withoutPiledMarks } from "./dom.ts";

const BADGE_COLOURS = 5;

/** A step's frames, and beside them its objects. Whatever leads to an object wears that object's number. */
export class StateView {
  readonly element: HTMLElement = h("div", { class: "state" });
  /** From `ref` to a number that counts only containers and instances, and is the same at every step. */
  readonly #numbers = new Map<string, number>();

  constructor(steps: readonly TraceStep[]) {
    for (const ref of steps.flatMap(({ objects }) => Object.keys(objects))) {
      if (!this.#numbers.has(ref)) this.#numbers.set(ref, this.#numbers.size + 1);
    }
  }

  show(step: TraceStep, before: TraceStep | undefined): void {
    const frames: Child[] = step.frames.map((frame, at) => this.#frame(step, frame, before?.frames[at]));
    if (step.omittedFrames) frames.splice(1, 0, h("p", { class: "note" }, counted(step.omittedFrames, "more call")));
    const objects = Object.entries(step.objects).map(([ref, object]) =>
      this.#object(step, ref, object, before?.objects[+ref]),
    );
    const column = (title: string, cards: Child[]): HTMLElement =>
      h(
        "div",
        { role: "group", "aria-label": title },
        h("p", { class: "title", "aria-hidden": "true" }, title),
        ...cards,
      );
    fill(this.element, column("Frames", frames), objects.length > 0 && column("Objects", objects));
  }

  #badge(ref: string, type: string): HTMLElement {
    const number = this.#numbers.get(ref) ?? 0;
    return h("span", { class: `badge colour-${number % BADGE_COLOURS}` }, `${type} ${number}`);
  }

  #value({ objects }: TraceStep, { type, text, ref }: TraceValue): Child {
    return ref !== undefined && ref in objects ? this.#badge(String(ref), type) : withoutPiledMarks(text);
  }

  #row(step: TraceStep, label: string, value: TraceValue, isNew: boolean): HTMLElement {
    return h(
      "div",
      { class: isNew && "changed" },
      h("dt", {}, withoutPiledMarks(label)),
      h("dd", {}, this.#value(step, value)),
    );
  }

  #frame(step: TraceStep, frame: TraceFrame, before: TraceFrame | undefined): HTMLElement {
    const isCurrent = frame === step.frames.at(-1);
    const rows = Object.entries(frame.variables).map(([name, value]) =>
      this.#row(step, name, value, before?.name === frame.name && differs(value, before.variables[name])),
    );
    if (isCurrent && step.event === "return" && step.value) rows.push(this.#row(step, "returns", step.value, true));
    const title = h("p", {}, frame.name === "<module>" ? "Global" : frame.name);
    return h("div", { class: isCurrent ? "card current" : "card" }, title, rows.length > 0 && h("dl", {}, ...rows));
  }

  #object(
    step: TraceStep,
    ref: string,
    { type, entries, omitted }: TraceObject,
    before: TraceObject | undefined,
  ): HTMLElement {
    const rows = entries.map(([label, value], at) =>
      this.#row(step, label, value, before !== undefined && differs(value, before.entries[at]?.[1])),
    );
    const isSequence = entries.every(([label], at) => label === "" || label === String(at));
    const note =
      (omitted > 0 || rows.length === 0) && h("span", { class: "note" }, omitted ? ` and ${omitted} more` : " empty");
    const list = rows.length > 0 && h("dl", { class: isSequence && "items" }, ...rows);
    return h("div", { class: "card" }, h("p", {}, this.#badge(ref, type), note), list);
  }
}

/** A name for an object has not changed when only the object has. */
const differs = (now: TraceValue, before: TraceValue | undefined): boolean =>
  now.ref !== before?.ref || (now.ref === undefined && now.text !== before?.text);
