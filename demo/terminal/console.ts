import type { Display, OutputChunk } from "sandglass";
import { DisplayView } from "../../src/integrations/widgets/display-view.ts";
import type { Place } from "../../src/integrations/widgets/error-places.ts";
import { visible } from "../ui/controls.ts";
import { inOurWords } from "./advice.ts";
import { LineReader } from "./line-reader.ts";
import { INTERRUPT } from "./screen.ts";
import { Transcript } from "./transcript.ts";

const COLORS = { stdout: "\x1b[39m", stderr: "\x1b[31m" };
const grey = (text: string): string => `\x1b[90m${text}\x1b[0m`;

/** Where Run prints and shows its displays, and where its program is answered. */
export class RunConsole {
  readonly element: HTMLElement;
  /** The figure of the last turtle's drawing. */
  drawing: HTMLElement | undefined;
  readonly #transcript: Transcript;
  readonly #views = new Map<string, DisplayView>();
  /** Displays can overtake the output. These wait for the text that comes before them. */
  #early: { display: Display; view: DisplayView; isNew: boolean }[] = [];
  #printed = 0;
  #stream: OutputChunk["stream"] | undefined;
  #run: { reader: LineReader; stop(): void } | undefined;

  constructor(goTo: (place: Place) => void, signal: AbortSignal) {
    this.#transcript = new Transcript(goTo, signal);
    this.element = this.#transcript.element;
    const { screen } = this.#transcript;
    screen.xterm.options.convertEol = true;
    screen.xterm.attachCustomKeyEventHandler((event) => event.key !== "Tab" && !screen.isClipboardKey(event));
    screen.xterm.onData((keys) => (keys === INTERRUPT ? this.#run?.stop() : this.#run?.reader.type(keys)));
    screen.write(grey("What your program prints or draws appears here.\n"));
  }

  begin(command: string, stop: () => void): void {
    this.#run = { reader: new LineReader(this.#transcript.screen), stop };
    this.#printed = 0;
    this.#stream = undefined;
    this.drawing = undefined;
    this.#views.clear();
    this.#transcript.clear();
    this.#transcript.write(grey(`$ ${visible(command)}\n`));
  }

  print({ stream, text }: OutputChunk): void {
    let rest = text;
    while (rest) {
      const room = (this.#early[0]?.display.outputOffset ?? Number.POSITIVE_INFINITY) - this.#printed;
      const part = rest.slice(0, room);
      rest = rest.slice(part.length);
      this.#printed += part.length;
      this.#run?.reader.forgetPlace();
      this.#transcript.write((stream === this.#stream ? "" : COLORS[stream]) + inOurWords(part));
      this.#stream = stream;
      this.#showUpTo(this.#printed);
    }
  }

  display(display: Display): void {
    const { id, data } = display;
    const known = id === undefined ? undefined : this.#views.get(id);
    const view = known ?? new DisplayView();
    if (id !== undefined) this.#views.set(id, view);
    if (id !== undefined && "image/svg+xml" in data) this.drawing = view.element;
    this.#early.push({ display, view, isNew: !known });
    this.#showUpTo(this.#run ? this.#printed : Number.POSITIVE_INFINITY);
  }

  async readLine(isSecret: boolean): Promise<string | null> {
    const run = this.#run;
    await this.#transcript.caughtUp();
    return (await run?.reader.read(isSecret)) ?? null;
  }

  /** As Ctrl-D does, which a phone's keyboard lacks. */
  endInput(): void {
    this.#run?.reader.endInput();
    this.focus();
  }

  focus(): void {
    this.#transcript.screen.xterm.focus();
  }

  end(): void {
    this.#showUpTo(Number.POSITIVE_INFINITY);
    this.#run?.reader.end();
    this.#run = undefined;
  }

  #showUpTo(offset: number): void {
    const later = this.#early.findIndex(({ display }) => display.outputOffset > offset);
    for (const { display, view, isNew } of this.#early.splice(0, later < 0 ? this.#early.length : later)) {
      if (isNew) {
        this.#transcript.add(view.element);
        // The screen starts afresh, with no colour and no line.
        this.#stream = undefined;
        this.#run?.reader.forgetPlace();
      }
      void view.show(display.data);
    }
  }
}
