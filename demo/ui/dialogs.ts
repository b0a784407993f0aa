import { X } from "lucide";
import { type Child, h } from "../../src/integrations/widgets/dom.ts";
import { messageOf } from "../../src/integrations/widgets/message-of.ts";
import { button, iconButton } from "./controls.ts";

export function openDialog(title: string, width: "narrow" | "wide", ...content: Child[]): HTMLDialogElement {
  const close = iconButton(X, "Close", () => dialog.close());
  const dialog: HTMLDialogElement = h(
    "dialog",
    { class: width, "aria-label": title, closedby: "any", onclose: () => dialog.remove() },
    h("div", { class: "dialog-title" }, h("h2", {}, title), close),
    h("div", { class: "dialog-body" }, ...content),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export interface Question {
  readonly title: string;
  readonly text?: string;
  readonly field?: { label: string; value?: string };
  readonly confirm: string;
  readonly isDestructive?: boolean;
  /** If it throws, the dialog stays open and shows why. */
  act(answer: string): unknown;
}

export function ask({ title, text, field, confirm, isDestructive, act }: Question): HTMLDialogElement {
  const input = h("input", { value: field?.value, required: true, autocapitalize: "off", spellcheck: "false" });
  const fault = h("p", { class: "fault", role: "alert" });
  const submit = h("button", { class: isDestructive ? "danger" : "primary" }, confirm);
  let isBusy = false;
  const onsubmit = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    try {
      await act(input.value.trim());
      dialog.close();
    } catch (error) {
      fault.textContent = messageOf(error);
    }
    isBusy = false;
  };
  const cancel = button("Cancel", () => dialog.close());
  const label = field && h("label", {}, field.label, input);
  const buttons = h("div", { class: "row end" }, cancel, submit);
  const form = h("form", { onsubmit }, text && h("p", {}, text), label, fault, buttons);
  const dialog = openDialog(title, "narrow", form);
  (field ? input : submit).focus();
  input.select();
  return dialog;
}

/** Resolves once the dialog has closed. */
export function agrees(question: Omit<Question, "act" | "field">): Promise<boolean> {
  let hasAgreed = false;
  const dialog = ask({ ...question, act: () => (hasAgreed = true) });
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(hasAgreed)));
}
