import type { OutputChunk } from "sandglass";
import { h } from "../../src/integrations/widgets/dom.ts";
import type { Place } from "../../src/integrations/widgets/error-places.ts";
import { visible } from "../ui/controls.ts";
import { LineReader } from "./line-reader.ts";
import { Screen } from "./screen.ts";

const INTERRUPT = "\x03";
const grey = (text: string): string => `\x1b[90m${text}\x1b[0m`;

/** Where Run prints, and where its program is answered. */
export class RunConsole {
  readonly element: HTMLElement;
  readonly #screen: Screen;
  #run: { reader: LineReader; stop(): void; stream: OutputChunk["stream"] } | undefined;

  constructor(goTo: (place: Place) => void, signal: AbortSignal) {
    this.#screen = new Screen("Console", goTo, signal);
    this.element = h("div", {}, this.#screen.element);
    const { xterm } = this.#screen;
    xterm.options.convertEol = true;
    // Tab moves on, Ctrl-V pastes, and Ctrl-C copies if something is selected.
    xterm.attachCustomKeyEventHandler(
      ({ key, ctrlKey }) => !(key === "Tab" || (ctrlKey && (key === "v" || (key === "c" && xterm.hasSelection())))),
    );
    xterm.onData((keys) => (keys === INTERRUPT ? this.#run?.stop() : this.#run?.reader.type(keys)));
    this.#screen.write(grey("What your program prints appears here.\n"));
  }

  begin(command: string, stop: () => void): void {
    this.#run = { reader: new LineReader(this.#screen), stop, stream: "stdout" };
    this.#screen.clear();
    this.#screen.write(grey(`$ ${visible(command)}\n`));
  }

  print({ stream, text }: OutputChunk): void {
    if (!this.#run) return;
    const color = stream === this.#run.stream ? "" : stream === "stderr" ? "\x1b[31m" : "\x1b[39m";
    this.#run.stream = stream;
    this.#run.reader.forgetPlace();
    this.#screen.write(color + text);
  }

  async readLine(isSecret: boolean): Promise<string | null> {
    return (await this.#run?.reader.read(isSecret)) ?? null;
  }

  /** As Ctrl-D does, which a phone's keyboard lacks. */
  endInput(): void {
    this.#run?.reader.end();
    this.focus();
  }

  focus(): void {
    this.#screen.xterm.focus();
  }

  end(): void {
    this.#run?.reader.end();
    this.#run = undefined;
  }
}
