import { createElement, X } from "lucide";
import { h } from "../../src/integrations/widgets/dom.ts";
import { messageOf } from "../../src/integrations/widgets/message-of.ts";

const SHOWN_MS = 6000;
const area = document.getElementById("notices") as HTMLElement;

// A fault is about the last action, so the next one dismisses it.
for (const type of ["click", "drop"]) {
  addEventListener(type, ({ target }) => area.contains(target as Node) || area.querySelector(".fault")?.remove(), true);
}

/** Replaces the last one. */
export function notify(text: string, kind: "news" | "fault" = "news"): void {
  const dismiss = (): void => notice.remove();
  const close = h("button", { class: "icon", "aria-label": "Dismiss", onclick: dismiss }, createElement(X));
  const notice = h("div", { class: `notice ${kind}` }, h("span", {}, text), close);
  area.replaceChildren(notice);
  if (kind === "news") setTimeout(dismiss, SHOWN_MS);
}

/** For what a user set off: a failure is shown, and never only logged. */
export async function reporting(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    notify(messageOf(error), "fault");
  }
}
