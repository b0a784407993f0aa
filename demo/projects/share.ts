import { Copy } from "lucide";
import { counted, formatBytes } from "../../src/integrations/widgets/describe.ts";
import { h } from "../../src/integrations/widgets/dom.ts";
import { filesUnder } from "../code/paths.ts";
import type { Workbench } from "../code/workbench.ts";
import { button, icon } from "../ui/controls.ts";
import { openDialog } from "../ui/dialogs.ts";
import { MOST_SHARED_BYTES, toFragment } from "./link.ts";

/** Firefox opens no longer address. */
const LONGEST_LINK = 1_000_000;
const LONG_LINK = 8000;

export async function share(workbench: Workbench | undefined): Promise<void> {
  if (!workbench) throw new Error("No project is open in this tab.");
  await workbench.save();
  const { box, name } = workbench.project;
  const listed = await filesUnder(box);
  const size = listed.reduce((sum, file) => sum + file.size, 0);
  const tooLarge = new Error(
    `At ${formatBytes(size)}, this project does not fit in a link. Export a snapshot instead.`,
  );
  if (size > MOST_SHARED_BYTES) throw tooLarge;
  const entries = listed.map(async ({ path }) => [path, await box.files.read(path, { as: "bytes" })] as const);
  const files = Object.fromEntries(await Promise.all(entries));
  const link = new URL(await toFragment({ name, open: workbench.openPath, files }), location.href).href;
  if (link.length > LONGEST_LINK) throw tooLarge;

  const field: HTMLInputElement = h("input", {
    readonly: true,
    value: link,
    "aria-label": "Link",
    onfocus: () => field.select(),
  });
  const outcome = h(
    "p",
    { class: "hint", role: "status" },
    link.length > LONG_LINK && "Some apps cut a link this long.",
  );
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(link);
      outcome.textContent = "Copied.";
    } catch {
      field.focus();
      outcome.textContent = "The browser did not allow that. The link is selected, for you to copy.";
    }
  };
  const copying = button([icon(Copy), "Copy"], copy, { class: "primary" });
  const about = `The link itself holds ${counted(listed.length, "file")}, so nothing is uploaded. Whoever opens it gets a copy, which runs only when they ask.`;
  openDialog("Share this project", "narrow", h("p", {}, about), h("div", { class: "row" }, field, copying), outcome);
  copying.focus();
}
