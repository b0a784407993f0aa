import { Plus } from "lucide";
import { h } from "../../src/integrations/widgets/dom.ts";
import { button, icon, visible } from "../ui/controls.ts";
import { ask, openDialog } from "../ui/dialogs.ts";
import { allSettings } from "./catalog.ts";
import { EXAMPLES } from "./examples.ts";
import type { Session } from "./session.ts";

function named(name: string): string {
  if (name === "") throw new Error("Give it a name.");
  return name;
}

/** The dialog that lists the examples and the visitor's own projects. */
export function pickProject(session: Session): void {
  const closing = (action: () => unknown) => (): unknown => {
    dialog.close();
    return action();
  };
  const card = (id: string, name: string, about?: string): HTMLElement => {
    const content = [h("span", { class: "name" }, visible(name)), about && h("span", { class: "hint" }, about)];
    const open = closing(() => session.open(id));
    return button(content, open, { class: "card", "aria-current": id === session.id && "true" });
  };
  const create = (): void => {
    const act = (name: string): unknown => session.create({ name: named(name), files: {} });
    ask({ title: "New project", field: { label: "Name", value: "Untitled" }, confirm: "Create", act });
  };
  const own = Object.entries(allSettings()).flatMap(([id, { name }]) => (name === undefined ? [] : card(id, name)));
  const dialog = openDialog(
    "Projects",
    "wide",
    h("h3", {}, "Examples"),
    h("div", { class: "cards" }, ...[...EXAMPLES].map(([id, { name, about }]) => card(id, name, about))),
    h("h3", {}, "Yours"),
    h("div", { class: "cards" }, ...own, button([icon(Plus), "New project"], closing(create), { class: "card new" })),
    h(
      "div",
      { class: "row foot" },
      h("p", { class: "hint" }, "Edits are kept in this browser, in examples too."),
      ...actionsOn(session).map(([label, action]) => button(label, closing(action))),
    ),
  );
  dialog.querySelector<HTMLElement>("[aria-current]")?.focus();
}

function actionsOn(session: Session): [string, () => void][] {
  if (!session.workbench) return [];
  const { id, name } = session.workbench.project;
  const erasing = (confirm: string) => (): void => {
    const text = "Its edits and snapshots will be gone for good.";
    ask({ title: `${confirm} “${visible(name)}”?`, text, confirm, isDestructive: true, act: () => session.erase() });
  };
  if (EXAMPLES.has(id)) return [["Reset this example", erasing("Reset")]];
  const renaming = (): void => {
    const act = (answer: string): void => session.rename(named(answer));
    ask({ title: "Rename this project", field: { label: "Name", value: name }, confirm: "Rename", act });
  };
  return [
    ["Rename this project", renaming],
    ["Delete this project", erasing("Delete")],
  ];
}
