import { h } from "../../src/integrations/widgets/dom.ts";
import { reporting } from "./notices.ts";

export interface Tab {
  readonly element: HTMLElement;
  onShow?(): unknown;
}

/** A tab whose content is made when it is first shown. If that fails, the next showing tries again. */
export function lazyTab(className: string, build: (element: HTMLElement) => Promise<void>): Tab {
  const element = h("div", { class: className });
  let building: Promise<void> | undefined;
  const onShow = (): Promise<void> => {
    building ??= build(element);
    building.catch(() => (building = undefined));
    return building;
  };
  return { element, onShow };
}

export class Tabs<Name extends string> {
  readonly list: HTMLElement;
  readonly panels: HTMLElement[] = [];
  readonly #tabs = new Map<Name, { tab: Tab; handle: HTMLElement; badge: HTMLElement }>();
  current: Name;

  constructor(label: string, tabs: Readonly<Record<Name, Tab>>) {
    const onkeydown = (event: KeyboardEvent): void => this.#onKey(event);
    this.list = h("div", { role: "tablist", "aria-label": label, onkeydown });
    const entries = Object.entries(tabs) as [Name, Tab][];
    for (const [name, tab] of entries) {
      const badge = h("span", { class: "badge" });
      const attributes = { role: "tab", id: `tab-${name}`, "aria-controls": `panel-${name}` };
      const handle = h("button", { ...attributes, onclick: () => this.show(name) }, name, badge);
      Object.assign(tab.element, { role: "tabpanel", id: `panel-${name}` }).setAttribute("aria-labelledby", handle.id);
      this.#tabs.set(name, { tab, handle, badge });
      this.list.append(handle);
      this.panels.push(tab.element);
    }
    this.current = entries[0]?.[0] as Name;
    this.show(this.current);
  }

  show(name: Name): void {
    this.current = name;
    for (const [other, { tab, handle }] of this.#tabs) {
      // The focus would be lost with its panel.
      if (other !== name && tab.element.matches(":focus-within")) this.#tabs.get(name)?.handle.focus();
      tab.element.hidden = other !== name;
      handle.ariaSelected = String(other === name);
      handle.tabIndex = other === name ? 0 : -1;
    }
    reporting(() => this.#tabs.get(name)?.tab.onShow?.());
  }

  setCount(name: Name, count: number): void {
    this.#tabs.get(name)?.badge.replaceChildren(count > 0 ? count.toLocaleString("en") : "");
  }

  /** For a tab that only some runs have a use for. */
  setOffered(name: Name, isOffered: boolean): void {
    this.#tabs.get(name)?.handle.toggleAttribute("hidden", !isOffered);
  }

  /** Arrows only move the focus, since showing a tab may start something. */
  #onKey(event: KeyboardEvent): void {
    const handles = [...this.list.querySelectorAll<HTMLElement>("button:not([hidden])")];
    const at = handles.indexOf(event.target as HTMLElement);
    const next = { ArrowLeft: at - 1, ArrowRight: (at + 1) % handles.length, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    handles.at(next)?.focus();
  }
}
