import type { Sandbox, Terminal } from "sandglass";
import { h, watchTabUse } from "../../src/integrations/widgets/dom.ts";
import type { Place } from "../../src/integrations/widgets/error-places.ts";
import { reporting } from "../ui/notices.ts";
import { Screen } from "./screen.ts";

/** An interactive bash on the project's files. It starts when it is first shown. */
export class ShellPane {
  readonly element: HTMLElement;
  readonly #box: Sandbox;
  readonly #screen: Screen;
  #terminal: Promise<Terminal> | undefined;

  constructor(box: Sandbox, goTo: (place: Place) => void, signal: AbortSignal) {
    this.#box = box;
    this.#screen = new Screen("Shell", goTo, signal);
    const hint = h("p", { class: "hint keys" }, "Tab completes. To leave by keyboard, press Escape and then Tab.");
    this.element = h("div", {}, this.#screen.element, hint);
    const { xterm } = this.#screen;
    const isInUse = watchTabUse(this.element);
    xterm.attachCustomKeyEventHandler(({ key, shiftKey }) =>
      key === "Tab" ? isInUse() && !shiftKey : key !== "Escape",
    );
    xterm.onData((keys) => {
      if (this.#terminal) reporting(async () => (await this.#terminal)?.write(keys));
      else reporting(() => this.onShow());
    });
    xterm.onResize(({ cols, rows }) => this.#terminal?.then((terminal) => terminal.resize(cols, rows)).catch(() => {}));
  }

  async onShow(): Promise<void> {
    if (this.#terminal) return;
    const { cols, rows } = this.#screen.xterm;
    this.#terminal = this.#box.terminal({ cols, rows });
    try {
      const terminal = await this.#terminal;
      terminal.onData((text) => this.#screen.write(text));
      await terminal.exited;
      this.#screen.write("\r\n[Press any key for a new shell.]\r\n");
    } finally {
      this.#terminal = undefined;
    }
  }
}
