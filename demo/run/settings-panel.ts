import { fill, h } from "../../src/integrations/widgets/dom.ts";
import type { RunSettings } from "../projects/catalog.ts";
import { visible } from "../ui/controls.ts";
import { reporting } from "../ui/notices.ts";
import type { RunFiles } from "./run-files.ts";

const MAX_CHOICES = 500;

export const SWITCHES = {
  pythonPackages: {
    label: "Python packages",
    about: "numpy, pandas, matplotlib and more, each fetched when it is first imported",
  },
  installs: { label: "Package installs", about: "Lets npm install and pip install reach their registries" },
} as const;

export type Switch = keyof typeof SWITCHES;

export interface SettingsHost {
  choose(change: Pick<RunSettings, "main" | "input">): unknown;
  turn(name: Switch, isOn: boolean): Promise<unknown>;
}

function offer(select: HTMLSelectElement, paths: readonly string[], chosen: string | undefined, none?: string): void {
  const values = [...new Set([...paths.slice(0, MAX_CHOICES), ...(chosen === undefined ? [] : [chosen])])];
  const first = none !== undefined && h("option", { value: "" }, none);
  // A list that is drawn again closes under the user's hand.
  const summary = JSON.stringify([values, none]);
  if (select.dataset.values !== summary)
    fill(select, first, ...values.map((value) => h("option", { value }, visible(value))));
  select.dataset.values = summary;
  select.value = chosen ?? "";
}

/** How the project runs: its main file, its input and its packages. */
export class SettingsPanel {
  readonly element: HTMLElement;
  readonly #main: HTMLSelectElement;
  readonly #input: HTMLSelectElement;

  constructor(settings: RunSettings, { choose, turn }: SettingsHost) {
    this.#main = h("select", { "aria-label": "Main file", onchange: () => choose({ main: this.#main.value }) });
    this.#input = h("select", { "aria-label": "Input", onchange: () => choose({ input: this.#input.value }) });
    const switches = (Object.keys(SWITCHES) as Switch[]).map((name) => {
      const onchange = (): Promise<void> => reporting(() => turn(name, box.checked));
      const box: HTMLInputElement = h("input", { type: "checkbox", name, checked: settings[name], onchange });
      return h("label", { class: "choice", title: SWITCHES[name].about }, box, SWITCHES[name].label);
    });
    this.element = h(
      "div",
      { class: "settings", role: "group", "aria-label": "Project settings" },
      h("label", {}, h("span", { class: "hint" }, "Main file"), this.#main),
      h("label", {}, h("span", { class: "hint" }, "Input"), this.#input),
      ...switches,
    );
  }

  show({ programs, main, inputs, input }: RunFiles): void {
    offer(this.#main, programs, main, main === undefined ? "None yet" : undefined);
    offer(this.#input, inputs, input, "As you type it");
  }

  focus(name: Switch): void {
    this.element.querySelector<HTMLElement>(`[name=${name}]`)?.focus();
  }
}
