import { RotateCcw, Square } from "lucide";
import type { Sandbox, Terminal } from "sandglass";
import { h, watchTabUse } from "../../src/integrations/widgets/dom.ts";
import type { Place } from "../../src/integrations/widgets/error-places.ts";
import { button, icon, iconButton } from "../ui/controls.ts";
import { reporting } from "../ui/notices.ts";
import { inOurWords } from "./advice.ts";
import { INTERRUPT, Screen } from "./screen.ts";

/** Those that a phone's keyboard lacks. */
const TOUCH_KEYS = [
  ["Tab", "Tab", "\t"],
  ["↑", "Last command", "\x1b[A"],
  ["Ctrl-D", "Ctrl-D", "\x04"],
] as const;

/** An interactive bash on the project's files. It starts when it is first shown. */
export class ShellPane {
  readonly element: HTMLElement;
  readonly #box: Sandbox;
  readonly #screen: Screen;
  #terminal: Promise<Terminal> | undefined;
  #ended: Promise<void> = Promise.resolve();

  constructor(box: Sandbox, goTo: (place: Place) => void, signal: AbortSignal) {
    this.#box = box;
    this.#screen = new Screen("Shell", goTo, signal);
    this.element = h("div", {}, this.#screen.element, this.#keyBar());
    const { xterm } = this.#screen;
    const isInUse = watchTabUse(this.#screen.element);
    xterm.attachCustomKeyEventHandler((event) => {
      if (event.key === "Tab") return isInUse() && !event.shiftKey;
      return event.key !== "Escape" && !this.#screen.isClipboardKey(event);
    });
    xterm.onData((keys) => reporting(() => this.#type(keys)));
    xterm.onResize(({ cols, rows }) => this.#terminal?.then((terminal) => terminal.resize(cols, rows)).catch(() => {}));
  }

  onShow(): Promise<void> {
    if (!this.#terminal) this.#ended = this.#runShell();
    return this.#ended;
  }

  async #runShell(): Promise<void> {
    const { cols, rows } = this.#screen.xterm;
    this.#terminal = this.#box.terminal({ cols, rows });
    try {
      const terminal = await this.#terminal;
      terminal.onData((text) => this.#screen.write(inOurWords(text)));
      await terminal.exited;
      this.#screen.write("\r\n[Press any key for a new shell.]\r\n");
    } finally {
      this.#terminal = undefined;
    }
  }

  async #type(keys: string): Promise<void> {
    if (this.#terminal) (await this.#terminal).write(keys);
    else await this.onShow();
  }

  /** For a program that ignores Ctrl-C. */
  async #restart(): Promise<void> {
    await (await this.#terminal)?.close();
    await this.#ended;
    this.#screen.clear();
    await this.onShow();
  }

  #keyBar(): HTMLElement {
    // The focus stays in the terminal, and with it a phone's keyboard.
    const onmousedown = (event: Event): void => event.preventDefault();
    const keys = TOUCH_KEYS.map(([label, name, sent]) =>
      button(label, () => this.#type(sent), { class: "touch-only", "aria-label": name }),
    );
    return h(
      "div",
      { class: "key-bar", onmousedown },
      h("p", { class: "hint keys" }, "Tab completes. Escape and then Tab leaves."),
      ...keys,
      button([icon(Square), "Ctrl-C"], () => this.#type(INTERRUPT), { "aria-label": "Ctrl-C stops the command" }),
      iconButton(RotateCcw, "Restart the shell", () => this.#restart()),
    );
  }
}
