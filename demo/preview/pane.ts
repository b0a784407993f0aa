import { Globe, RotateCw, TriangleAlert } from "lucide";
import type { Preview, PreviewMessage, Sandbox } from "sandglass";
import { fill, h } from "../../src/integrations/widgets/dom.ts";
import type { Place } from "../../src/integrations/widgets/error-places.ts";
import { button, emptyState, iconButton, link, visible } from "../ui/controls.ts";
import { reporting } from "../ui/notices.ts";
import { PreviewLog } from "./log.ts";

const SANDBOX = "allow-scripts allow-forms allow-modals";

export interface PreviewHost {
  readonly box: Sandbox;
  onPorts(count: number): void;
  /** Starts the last run again. */
  restart(): unknown;
  goTo(place: Place): unknown;
}

/** Shows a guest's server. Its page's scripts have no limits, so it is not loaded until this pane is in view. */
export class PreviewPane {
  readonly element = h("div", { class: "preview" });
  readonly #host: PreviewHost;
  readonly #ports = new Set<number>();
  readonly #port = h("select", { "aria-label": "Port", onchange: () => reporting(() => this.#visit()) });
  readonly #path = h("input", { "aria-label": "Path", value: "/", autocapitalize: "off", spellcheck: "false" });
  readonly #page = h("div", { class: "page" });
  readonly #bar: HTMLElement;
  readonly #staleNote: HTMLElement;
  readonly #log: PreviewLog;
  /** It outlasts a restart of its server, and with it the page's address, cookies and storage. */
  #shown: { preview: Preview; port: number; path: string } | undefined;
  /** What Run last served with, if anything. A site follows edits by itself. */
  #server: "site" | "program" | undefined;
  /** The server failed while its page was shown, and no code has changed since. */
  #hasCrashed = false;
  #turn = 0;

  constructor(host: PreviewHost) {
    this.#host = host;
    const onsubmit = (event: Event): void => {
      event.preventDefault();
      reporting(() => this.#visit());
    };
    const reload = iconButton(RotateCw, "Reload the preview", () => this.#reload());
    this.#bar = h("form", { class: "row", onsubmit }, this.#port, this.#path, reload);
    const restarting = link("Restart the server", host.restart);
    this.#staleNote = h("p", { class: "banner", hidden: true }, "The server may still run the old code.", restarting);
    this.#log = new PreviewLog(async (place) =>
      (await host.box.files.exists(place.path).catch(() => false)) ? () => host.goTo(place) : undefined,
    );
    host.box.onPort(({ port, open }) => this.#notePort(port, open));
  }

  /** Whether the last run, or the one under way, has listened on a port. */
  get hasServer(): boolean {
    return this.#server !== undefined;
  }

  noteListening(isSite: boolean): void {
    this.#server = isSite ? "site" : "program";
    this.#staleNote.hidden = true;
  }

  noteEnd(hasListened: boolean, hasFailed: boolean): void {
    if (!hasListened) this.#server = undefined;
    if (hasListened && hasFailed && this.#shown) this.#hasCrashed = true;
    this.#staleNote.hidden = true;
    this.#redraw();
  }

  noteEdit(): void {
    this.#hasCrashed = false;
    this.#staleNote.hidden = this.#server !== "program" || this.#ports.size === 0;
  }

  async onShow(): Promise<void> {
    if (this.#ports.size === 0 && !this.#shown) {
      const text =
        "When a program listens on a port, its pages appear here. Try the React app or the web server example.";
      return fill(this.element, emptyState(Globe, "No server is running", text));
    }
    if (!this.#bar.isConnected) fill(this.element, this.#bar, this.#staleNote, this.#page, this.#log.element);
    if (this.#ports.size === 0) this.#showStopped();
    else if (this.#hasCrashed && this.#wantedPath() === this.#shown?.path) this.#showWarning();
    else if (!this.#page.querySelector("iframe")) await this.#load();
  }

  #redraw(): void {
    if (!this.element.hidden) reporting(() => this.onShow());
  }

  #notePort(port: number, isOpen: boolean): void {
    const shown = this.#port.value;
    if (isOpen) this.#ports.add(port);
    else this.#ports.delete(port);
    const options = [...this.#ports].map((value) =>
      h("option", { value, selected: `${value}` === shown }, `localhost:${value}`),
    );
    fill(this.#port, ...options);
    this.#port.hidden = options.length === 0;
    if (this.#port.value !== shown) {
      this.#turn++;
      this.#page.replaceChildren();
    }
    this.#redraw();
    this.#host.onPorts(this.#ports.size);
  }

  #showStopped(): void {
    const text = this.#hasCrashed ? "It failed, and the Console has its error. You can change the path above." : "";
    const starting = this.hasServer && button("Start it again", this.#host.restart, { class: "primary" });
    fill(this.#page, emptyState(Globe, "No server is running", text, starting));
  }

  /** The same request would most likely crash it again, before the user could ask for another. */
  #showWarning(): void {
    const path = this.#wantedPath();
    const home = (): Promise<void> => {
      this.#path.value = "/";
      return this.#visit();
    };
    const again = button(`Open ${visible(path)} again`, () => this.#visit());
    const buttons = h("div", { class: "row" }, path !== "/" && button("Open /", home, { class: "primary" }), again);
    fill(this.#page, emptyState(TriangleAlert, "Last time, the server failed while this page was open", buttons));
  }

  #wantedPath(): string {
    return this.#path.value.replace(/^\/?/, "/");
  }

  #reload(): unknown {
    if (!this.#page.querySelector("iframe")) return this.#visit();
    this.#log.clear();
    return this.#shown?.preview.reload();
  }

  /** Goes to the path in the bar, wherever the page's own links had led. */
  async #visit(): Promise<void> {
    this.#hasCrashed = false;
    if (this.#shown) this.#shown.path = "";
    if (this.#ports.size > 0) await this.#load();
    else if (this.hasServer) await this.#host.restart();
  }

  async #load(): Promise<void> {
    const turn = ++this.#turn;
    const port = Number(this.#port.value);
    const path = this.#wantedPath();
    const onMessage = (message: PreviewMessage): void => this.#log.add(message);
    const kept = this.#shown?.port === port && this.#shown.path === path ? this.#shown.preview : undefined;
    const preview = kept ?? (await this.#host.box.preview(port, { path, onMessage }));
    if (turn !== this.#turn) return;
    this.#shown = { preview, port, path };
    this.#hasCrashed = false;
    this.#log.clear();
    fill(this.#page, h("iframe", { src: preview.url, title: "The server's page", sandbox: SANDBOX }));
  }
}
