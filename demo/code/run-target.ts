import type { Sandbox } from "sandglass";
import { fill, h } from "../../src/integrations/widgets/dom.ts";
import { visible } from "../ui/controls.ts";
import { isProgram, nameOf } from "./paths.ts";

const SEARCHED_CHARACTERS = 20_000;
const IMPORT = /\b(import|from|require|source)\b/;

/** Which file Run runs: the open one, unless that is no program, or is a module of the last one. */
export class RunTarget {
  /** Shown only when the target is not the open file. */
  readonly element: HTMLSelectElement = h("select", {
    class: "target",
    "aria-label": "File to run",
    hidden: true,
    onchange: () => this.#choose(this.element.value),
  });
  readonly #box: Sandbox;
  readonly #onChange: (path: string | undefined) => void;
  #path: string | undefined;

  constructor(box: Sandbox, path: string | undefined, onChange: (path: string | undefined) => void) {
    [this.#box, this.#path, this.#onChange] = [box, path, onChange];
  }

  async path(): Promise<string | undefined> {
    return this.#path !== undefined && (await this.#box.files.exists(this.#path)) ? this.#path : undefined;
  }

  async follow(open: string | undefined): Promise<void> {
    const last = await this.path();
    const candidate = open !== undefined && isProgram(open) ? open : undefined;
    const isModule = last !== undefined && candidate !== undefined && (await this.#imports(last, candidate));
    this.#choose(isModule ? last : (candidate ?? last));
    const choices = [this.#path, candidate].filter((path) => path !== undefined);
    fill(this.element, ...choices.map((value) => h("option", { value }, `runs ${visible(value)}`)));
    this.element.hidden = this.#path === undefined || this.#path === open;
  }

  #choose(path: string | undefined): void {
    this.#path = path;
    this.#onChange(path);
  }

  async #imports(program: string, module: string): Promise<boolean> {
    const stem = nameOf(module).replace(/\.\w+$/, "");
    const text = await this.#box.files.read(program).catch(() => "");
    const lines = text.slice(0, SEARCHED_CHARACTERS).split("\n");
    return lines.some((line) => IMPORT.test(line) && line.split(/[\s"'./,()]+/).includes(stem));
  }
}
