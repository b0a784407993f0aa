import type { DisplayEvent } from "sandglass";
import { h } from "./dom.ts";

/** For a screen with no keyboard. */
const PAD = [
  ["ArrowLeft", "←", "Left"],
  ["ArrowUp", "↑", "Up"],
  ["ArrowDown", "↓", "Down"],
  ["ArrowRight", "→", "Right"],
  [" ", "Space", "Space"],
] as const;

/** A run's `events`: what the reader does to a drawing, from when the program first listens. */
export class DrawingEvents implements AsyncIterable<DisplayEvent> {
  readonly #findDrawing: () => HTMLElement | undefined;
  readonly #onListen: (drawing: HTMLElement) => void;
  readonly #closed = new AbortController();
  readonly #queue: DisplayEvent[] = [];
  #wake = (): void => {};

  /** `findDrawing` gives the element that holds the picture. */
  constructor(findDrawing: () => HTMLElement | undefined, onListen: (drawing: HTMLElement) => void) {
    this.#findDrawing = findDrawing;
    this.#onListen = onListen;
  }

  /** As closing the turtle's window does. */
  close(): void {
    this.#closed.abort();
    this.#wake();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<DisplayEvent> {
    const drawing = this.#findDrawing();
    if (!drawing || this.#closed.signal.aborted) return;
    this.#attach(drawing);
    this.#onListen(drawing);
    while (!this.#closed.signal.aborted) {
      const event = this.#queue.shift();
      if (event) yield event;
      else await new Promise<void>((wake) => (this.#wake = wake));
    }
  }

  #send(event: DisplayEvent): void {
    this.#queue.push(event);
    this.#wake();
  }

  #attach(drawing: HTMLElement): void {
    const { signal } = this.#closed;
    const attributes = { tabindex: "0", role: "application", "aria-label": "The drawing. It takes keys and clicks." };
    const pad = this.#pad();
    for (const [name, value] of Object.entries(attributes)) drawing.setAttribute(name, value);
    drawing.append(pad);
    signal.addEventListener("abort", () => {
      pad.remove();
      drawing.removeAttribute("role");
      drawing.removeAttribute("aria-label");
      // Not taken away, which would drop the keyboard's focus.
      drawing.tabIndex = -1;
    });
    for (const type of ["keydown", "keyup"] as const) {
      drawing.addEventListener(type, (event) => this.#onKey(type, event), { signal });
    }
    for (const type of ["pointerdown", "pointermove", "pointerup"] as const) {
      drawing.addEventListener(type, (event) => this.#onPointer(type, event, drawing), { signal });
    }
  }

  #onKey(type: "keydown" | "keyup", event: KeyboardEvent): void {
    // Tab still leaves, and the browser keeps its shortcuts.
    if (event.key === "Tab" || event.ctrlKey || event.metaKey || /^F\d/.test(event.key)) return;
    event.preventDefault();
    this.#send({ type, key: event.key });
  }

  #onPointer(type: "pointerdown" | "pointermove" | "pointerup", event: PointerEvent, drawing: HTMLElement): void {
    const picture = drawing.querySelector("img");
    const isWanted = type === "pointerdown" ? event.target === picture : drawing.hasPointerCapture(event.pointerId);
    if (!picture || !isWanted) return;
    // The picture under the pointer is replaced at each frame, and a drag must outlast it.
    if (type === "pointerdown") drawing.setPointerCapture(event.pointerId);
    const { left, top, width, height } = picture.getBoundingClientRect();
    const [x, y] = [(event.clientX - left) / width, (event.clientY - top) / height];
    this.#send({ type, x, y, button: Math.max(event.button, 0) });
  }

  #pad(): HTMLElement {
    const buttons = PAD.map(([key, label, name]) => {
      const onpointerdown = (): void => this.#send({ type: "keydown", key });
      const onpointerup = (): void => this.#send({ type: "keyup", key });
      return h("button", { "aria-label": name, tabindex: -1, onpointerdown, onpointerup }, label);
    });
    return h("div", { class: "pad" }, ...buttons);
  }
}
