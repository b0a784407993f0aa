import type { Display, RunOptions } from "sandglass";
import { DisplayView } from "../../src/integrations/widgets/display-view.ts";
import { h } from "../../src/integrations/widgets/dom.ts";
import { DrawingEvents } from "../../src/integrations/widgets/drawing-events.ts";

const MAX_SHOWN = 50;

/** What the last run showed, as it comes. */
export class DisplaysPane {
  readonly element = h("div", { class: "displays" });
  readonly #onCount: (count: number) => void;
  readonly #views = new Map<string, DisplayView>();
  #count = 0;
  #drawing: HTMLElement | undefined;
  #events: DrawingEvents | undefined;

  constructor(onCount: (count: number) => void) {
    this.#onCount = onCount;
  }

  get hasDrawing(): boolean {
    return this.#drawing !== undefined;
  }

  /** Gives the options that join a run to this pane. */
  begin(): Pick<RunOptions, "onDisplay" | "events"> {
    this.element.replaceChildren();
    this.#views.clear();
    this.#count = 0;
    this.#drawing = undefined;
    this.#events = new DrawingEvents(
      () => this.#drawing,
      (drawing) => drawing.focus(),
    );
    return { onDisplay: (display) => this.#show(display), events: this.#events };
  }

  end(): void {
    this.#events?.close();
  }

  #show({ data, id }: Display): void {
    const known = id === undefined ? undefined : this.#views.get(id);
    const view = known ?? new DisplayView();
    if (!known) {
      this.element.append(view.element);
      if (++this.#count > MAX_SHOWN) this.element.firstElementChild?.remove();
      this.#onCount(this.#count);
    }
    if (id !== undefined) this.#views.set(id, view);
    if (id !== undefined && "image/svg+xml" in data) this.#drawing = view.element;
    void view.show(data);
  }
}
