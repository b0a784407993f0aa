import { Globe, RotateCw } from "lucide";
import type { Preview, Sandbox } from "sandglass";
import { fill, h } from "../../src/integrations/widgets/dom.ts";
import { emptyState, iconButton } from "../ui/controls.ts";
import { reporting } from "../ui/notices.ts";

/** Shows a guest's server. Its page's scripts have no limits, so it is loaded only while this pane is in view. */
export class PreviewPane {
  readonly element = h("div", { class: "preview" });
  readonly ports = new Set<number>();
  readonly #box: Sandbox;
  readonly #port = h("select", { "aria-label": "Port", onchange: () => reporting(() => this.#load()) });
  readonly #path = h("input", { "aria-label": "Path", value: "/", autocapitalize: "off", spellcheck: "false" });
  readonly #page = h("div", { class: "page" });
  readonly #bar: HTMLElement;
  #shown: Preview | undefined;

  constructor(box: Sandbox, onChange: () => void) {
    this.#box = box;
    const onsubmit = (event: Event): void => {
      event.preventDefault();
      reporting(() => this.#load());
    };
    const reload = iconButton(RotateCw, "Reload the preview", () => this.#shown?.reload());
    this.#bar = h("form", { class: "row", onsubmit }, this.#port, this.#path, reload);
    box.onPort(({ port, open }) => {
      const shown = this.#port.value;
      if (open) this.ports.add(port);
      else this.ports.delete(port);
      const options = [...this.ports].map((value) =>
        h("option", { value, selected: `${value}` === shown }, `localhost:${value}`),
      );
      fill(this.#port, ...options);
      if (this.#port.value !== shown) this.#page.replaceChildren();
      if (!this.element.hidden) reporting(() => this.onShow());
      onChange();
    });
  }

  async onShow(): Promise<void> {
    if (this.ports.size === 0) {
      const text = "When a program listens on a port, its pages appear here. Try the web server example.";
      return fill(this.element, emptyState(Globe, "No server is running", text));
    }
    if (!this.#bar.isConnected) fill(this.element, this.#bar, this.#page);
    if (!this.#page.firstChild) await this.#load();
  }

  async #load(): Promise<void> {
    this.#shown = await this.#box.preview(Number(this.#port.value), { path: this.#path.value.replace(/^\/?/, "/") });
    fill(
      this.#page,
      h("iframe", { src: this.#shown.url, title: "The server's page", sandbox: "allow-scripts allow-forms" }),
    );
  }
}
