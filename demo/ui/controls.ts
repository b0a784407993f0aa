import { createElement, type IconNode } from "lucide";
import { type Attributes, type Child, h } from "../../src/integrations/widgets/dom.ts";
import { reporting } from "./notices.ts";

export const icon = (shape: IconNode): SVGElement => createElement(shape, { "aria-hidden": "true" });

export function button(content: Child | Child[], action: () => unknown, more: Attributes = {}): HTMLButtonElement {
  return h("button", { type: "button", onclick: () => reporting(action), ...more }, ...[content].flat());
}

export function iconButton(shape: IconNode, label: string, action: () => unknown): HTMLButtonElement {
  return button(icon(shape), action, { class: "icon", "aria-label": label, title: label });
}

export const link = (text: string, action: () => unknown): HTMLButtonElement => button(text, action, { class: "link" });

/** Text that a narrow screen leaves out. */
export const wide = (text: string): HTMLElement => h("span", { class: "wide-only" }, text);

export function emptyState(shape: IconNode, title: string, ...rest: Child[]): HTMLElement {
  const parts = rest.map((part) => (typeof part === "string" ? h("p", {}, part) : part));
  return h("div", { class: "empty" }, icon(shape), h("h2", {}, title), ...parts);
}

/** Text that may scroll, and so must take the keyboard's focus. */
export const textBlock = (...children: Child[]): HTMLElement => h("pre", { tabindex: 0 }, ...children);

/** A file's name may hold characters that are invisible, or that turn the text around. */
export const visible = (name: string): string =>
  name.replace(/[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029]/gu, (mark) => `\\u{${mark.charCodeAt(0).toString(16)}}`);

/** Redraws a list, and gives the focus back to the control with the same `data-key`, or else to the fallback. */
export function keepingFocus(list: HTMLElement, redraw: () => void, fallback: () => HTMLElement | null): void {
  const focused = list.querySelector<HTMLElement>(":focus");
  redraw();
  if (!focused) return;
  const keyed = [...list.querySelectorAll<HTMLElement>("[data-key]")];
  (keyed.find(({ dataset }) => dataset.key === focused.dataset.key) ?? fallback())?.focus();
}

/** As `fill`, but a child that stays is not taken out, which would swallow a click that has begun on it. */
export function arrange(parent: Element, children: readonly Element[]): void {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}
