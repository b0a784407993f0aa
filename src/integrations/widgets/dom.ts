export type Child = Node | string | false | null | undefined;
type Listener = (event: never) => unknown;
export type Attributes = Readonly<Record<string, string | number | boolean | undefined | Listener>>;

export const present = (children: readonly Child[]): (Node | string)[] =>
  children.filter((child): child is Node | string => Boolean(child));

/** Makes an element. Strings become text and never markup, and a function named `onclick` listens for `click`. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value as EventListener);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...present(children));
  return element;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...present(children));
}

/** Thousands of combining marks on one letter take a browser seconds to lay out. */
export const withoutPiledMarks = (text: string): string => text.replace(/([\p{M}\p{Cf}]{16})[\p{M}\p{Cf}]+/gu, "$1");

/** Ctrl-Enter or Cmd-Enter, taken ahead of the editor and the terminal, which have their own use for it. */
export function onRunKey(target: EventTarget, run: (event: KeyboardEvent) => unknown): void {
  const listener = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    run(event);
  };
  target.addEventListener("keydown", listener as EventListener, { capture: true });
}

/**
 * Tells whether Tab belongs to this widget. It does once the user has clicked or typed there, and until Escape, so
 * someone who is tabbing through the page is never caught.
 */
export function watchTabUse(widget: HTMLElement): () => boolean {
  let isInUse = false;
  const onKey = ({ key, ctrlKey, metaKey }: KeyboardEvent): void => {
    if (key === "Escape") isInUse = false;
    else if (!(ctrlKey || metaKey || ["Tab", "Shift", "Alt"].includes(key))) isInUse = true;
  };
  widget.addEventListener("keydown", onKey, { capture: true });
  widget.addEventListener("click", () => (isInUse = true), { capture: true });
  widget.addEventListener("focusout", () => (isInUse = false));
  return () => isInUse;
}
