import type { PreviewMessage } from "sandglass";
import { counted } from "../../src/integrations/widgets/describe.ts";
import { fill, h, withoutPiledMarks } from "../../src/integrations/widgets/dom.ts";
import { type Place, pathInUrl } from "../../src/integrations/widgets/error-places.ts";
import { link, visible } from "../ui/controls.ts";

const MAX_MESSAGES = 200;
const MAX_CHARACTERS = 2000;
const REDRAW_EVERY_MS = 50;
const FRAME = /localhost:\d+\/(?!node_modules\/|@)([^\s:]{1,300}):(\d+)/;

const isError = ({ type }: PreviewMessage): boolean => ["error", "exception", "rejection"].includes(type);

/** What a previewed page has written to its console, and the errors that it did not catch. */
export class PreviewLog {
  readonly element: HTMLDetailsElement;
  readonly #counts = h("span", { class: "hint" });
  readonly #list = h("div", { role: "log", "aria-label": "The page's console", tabindex: 0 });
  readonly #locate: (place: Place) => Promise<(() => unknown) | undefined>;
  #due: PreviewMessage[] = [];
  #messages = 0;
  #errors = 0;

  /** `locate` gives the way to a line, if the project has that file. */
  constructor(locate: (place: Place) => Promise<(() => unknown) | undefined>) {
    this.#locate = locate;
    const ontoggle = (): void => this.#list.scrollTo(0, this.#list.scrollHeight);
    this.element = h("details", { class: "log", ontoggle }, h("summary", {}, "Page console", this.#counts), this.#list);
  }

  add(message: PreviewMessage): void {
    this.#messages++;
    if (isError(message) && this.#errors++ === 0) this.element.open = true;
    // A page can log faster than this can draw.
    if (this.#due.length === 0) setTimeout(() => this.#draw(), REDRAW_EVERY_MS);
    if (this.#due.push(message) > MAX_MESSAGES) this.#due.shift();
  }

  clear(): void {
    this.#due = [];
    this.#messages = 0;
    this.#errors = 0;
    this.#list.replaceChildren();
    this.#draw();
  }

  #draw(): void {
    const list = this.#list;
    list.append(...this.#due.splice(0).map((message) => this.#row(message)));
    while (list.childElementCount > MAX_MESSAGES) list.firstChild?.remove();
    list.scrollTo(0, list.scrollHeight);
    const errors = this.#errors > 0 && h("span", { class: "fault" }, `, ${counted(this.#errors, "error")}`);
    fill(this.#counts, this.#messages > 0 && counted(this.#messages, "message"), errors);
  }

  #row(message: PreviewMessage): HTMLElement {
    const { type, text, stack } = message;
    const prefix = type === "exception" || type === "rejection" ? "Uncaught " : "";
    const kind = isError(message) ? "error" : type;
    const row = h("pre", { "data-kind": kind }, prefix + withoutPiledMarks(text.slice(0, MAX_CHARACTERS)));
    const [, file, line] = (kind === "error" && FRAME.exec(stack.slice(0, MAX_CHARACTERS))) || [];
    if (file === undefined) return row;
    const path = pathInUrl(file);
    this.#locate({ path, line: Number(line) }).then(
      (go) => go && row.append(" ", link(`${visible(path)}:${line}`, go)),
    );
    return row;
  }
}
