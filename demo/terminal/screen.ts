import { FitAddon } from "@xterm/addon-fit";
import { type ILink, type ITheme, Terminal } from "@xterm/xterm";
import { h, withoutPiledMarks } from "../../src/integrations/widgets/dom.ts";
import { type Place, placesIn } from "../../src/integrations/widgets/error-places.ts";
import { currentColor, onThemeChange } from "../ui/theme.ts";

/** What Ctrl-C sends. */
export const INTERRUPT = "\x03";

/** In characters. What is further behind than this would have scrolled out of reach before it was seen. */
const MAX_BACKLOG = 2 ** 19;
/** xterm.js cannot pause within one write, and a few bytes of escapes can redraw the whole screen. */
const SLICE = 256;
/** The control sequences that repeat something, which xterm.js would do billions of times if a guest asked. */
const REPEATERS = [..."bLMSTIZ"];
const MAX_REPEATS = 250;
const HYPERLINK = 8;
/** Ends a sequence that is half written, and resets the colours. */
const CANCEL = "\x18\x1b[0m";
const READ_OUT = { afterMs: 400, lines: 40 };

function theme(): ITheme {
  const [red, green, yellow] = [currentColor("error"), currentColor("success"), currentColor("accent")];
  const [blue, magenta] = [currentColor("function"), currentColor("keyword")];
  return {
    ...{ red, green, yellow, blue, magenta },
    ...{ brightRed: red, brightGreen: green, brightYellow: yellow, brightBlue: blue, brightMagenta: magenta },
    background: currentColor("background"),
    foreground: currentColor("text"),
    brightBlack: currentColor("muted"),
    cursor: yellow,
    selectionBackground: `${blue}40`,
  };
}

/** An xterm.js that fits its box, follows the theme, links errors to their lines and stays quick under a flood. */
export class Screen {
  readonly xterm = new Terminal({
    fontFamily: '"JetBrains Mono", ui-monospace, monospace',
    fontSize: 13,
    lineHeight: 1.25,
    scrollback: 5000,
    cursorStyle: "bar",
    cursorWidth: 2,
    cursorInactiveStyle: "none",
    minimumContrastRatio: 4.5,
    theme: theme(),
  });
  readonly element: HTMLElement;
  readonly #box = h("div");
  /** For screen readers. xterm.js has a mode for them, but that one drops what phones' keyboards type. */
  readonly #transcript = h("pre", { class: "unseen", role: "log" });
  #transcribing: ReturnType<typeof setTimeout> | undefined;
  readonly #signal: AbortSignal;
  #backlog = "";
  #drawing: Promise<void> | undefined;

  constructor(label: string, goTo: (place: Place) => void, signal: AbortSignal) {
    const { xterm } = this;
    this.#signal = signal;
    this.element = h("div", { class: "screen" }, this.#box, this.#transcript);
    this.#transcript.ariaLabel = `${label} output`;
    const fit = new FitAddon();
    xterm.loadAddon(fit);
    const sizes = new ResizeObserver(() => {
      if (this.#box.clientHeight === 0) return;
      if (!xterm.element) xterm.open(this.#box);
      xterm.textarea?.setAttribute("aria-label", label);
      fit.fit();
    });
    sizes.observe(this.#box);
    for (const final of REPEATERS) xterm.parser.registerCsiHandler({ final }, ([count]) => Number(count) > MAX_REPEATS);
    xterm.parser.registerOscHandler(HYPERLINK, () => true);
    xterm.registerLinkProvider({ provideLinks: (row, give) => give(this.#linksIn(row, goTo)) });
    this.#scrollByTouch();
    xterm.onWriteParsed(() => this.#measureUse());
    xterm.onResize(() => this.#measureUse());
    onThemeChange(() => (xterm.options.theme = theme()), signal);
    signal.addEventListener("abort", () => {
      sizes.disconnect();
      clearTimeout(this.#transcribing);
      this.#backlog = "";
      xterm.dispose();
    });
  }

  write(text: string): void {
    if (this.#signal.aborted) return;
    this.#backlog += withoutPiledMarks(text.slice(-MAX_BACKLOG - 1));
    if (this.#backlog.length > MAX_BACKLOG) {
      this.#backlog = `${CANCEL}\r\n[Some output was skipped.]\r\n${this.#backlog.slice(-MAX_BACKLOG / 2)}`;
    }
    if (this.#backlog) this.#drawing ??= this.#draw();
  }

  /** Resolves once the cursor is where all that was written has left it. */
  async drawn(): Promise<void> {
    while (this.#drawing) await this.#drawing;
  }

  clear(): void {
    this.#backlog = "";
    this.write(`${CANCEL}\x1bc\x1b[?25h`);
  }

  #draw(): Promise<void> {
    return new Promise((resolve) => {
      // From the callback, xterm.js goes on within its own time slice.
      const next = (): void => {
        const slice = this.#backlog.slice(0, SLICE);
        this.#backlog = this.#backlog.slice(SLICE);
        if (slice) return void this.xterm.write(slice, next);
        this.#drawing = undefined;
        clearTimeout(this.#transcribing);
        this.#transcribing = setTimeout(() => this.#transcribe(), READ_OUT.afterMs);
        resolve();
      };
      // Not at once: just after a key, xterm.js calls back before this promise has been stored.
      queueMicrotask(next);
    });
  }

  /** Whether the browser is to have this key: Ctrl-V pastes, and Ctrl-C copies if something is selected. */
  isClipboardKey({ key, ctrlKey }: KeyboardEvent): boolean {
    return ctrlKey && (key.toLowerCase() === "v" || (key.toLowerCase() === "c" && this.xterm.hasSelection()));
  }

  /** Tells the styles what share of the rows is in use, so that they can leave out the blank ones. */
  #measureUse(): void {
    const { rows, buffer } = this.xterm;
    const { baseY, cursorY } = buffer.active;
    this.element.style.setProperty("--used", String(baseY > 0 ? 1 : (cursorY + 1) / rows));
  }

  /** xterm.js 6 scrolls only by the wheel and its bar. */
  #scrollByTouch(): void {
    let lastY = 0;
    this.#box.addEventListener("pointerdown", (event) => {
      lastY = event.clientY;
      // The row under the finger is replaced at each scroll, and would take its events with it.
      if (event.pointerType === "touch") this.#box.setPointerCapture(event.pointerId);
    });
    this.#box.addEventListener("pointermove", ({ pointerType, clientY }) => {
      if (pointerType !== "touch") return;
      const rowHeight = this.#box.clientHeight / this.xterm.rows;
      const rows = Math.trunc((lastY - clientY) / rowHeight);
      lastY -= rows * rowHeight;
      const { viewportY, baseY } = this.xterm.buffer.active;
      // At either end, the finger moves whatever holds this screen.
      if (viewportY === (rows < 0 ? 0 : baseY)) this.element.parentElement?.scrollBy(0, rows * rowHeight);
      else this.xterm.scrollLines(rows);
    });
  }

  #transcribe(): void {
    const buffer = this.xterm.buffer.active;
    const last = buffer.baseY + buffer.cursorY;
    let text = "";
    for (let row = Math.max(0, last - READ_OUT.lines); row <= last; row++) {
      const line = buffer.getLine(row);
      text += `${line?.isWrapped || text === "" ? "" : "\n"}${line?.translateToString(true)}`;
    }
    // Only what is added gets read out.
    const known = this.#transcript.textContent;
    if (text.startsWith(known)) this.#transcript.append(text.slice(known.length));
    else this.#transcript.textContent = text;
  }

  /** A name may wrap, so the rows on both sides are read too. `row` counts from 1. */
  #linksIn(row: number, goTo: (place: Place) => void): ILink[] {
    const { cols, buffer } = this.xterm;
    const lineAt = (number: number) => buffer.active.getLine(number - 1);
    const first = lineAt(row)?.isWrapped ? row - 1 : row;
    let text = "";
    for (let at = first; at === first || (at <= row + 1 && lineAt(at)?.isWrapped); at++) {
      text += lineAt(at)?.translateToString() ?? "";
    }
    const cell = (index: number) => ({ x: (index % cols) + 1, y: first + Math.floor(index / cols) });
    return placesIn(text).map((place) => ({
      text: text.slice(place.start, place.end),
      range: { start: cell(place.start), end: cell(place.end - 1) },
      activate: () => goTo(place),
    }));
  }
}
