import { Copy } from "lucide";
import type { FileInfo } from "sandglass";
import { counted, formatBytes } from "../../src/integrations/widgets/describe.ts";
import { h } from "../../src/integrations/widgets/dom.ts";
import { messageOf } from "../../src/integrations/widgets/message-of.ts";
import { entriesUnder } from "../code/paths.ts";
import type { Workbench } from "../code/workbench.ts";
import { button, icon } from "../ui/controls.ts";
import { openDialog } from "../ui/dialogs.ts";
import { contentsOf } from "./contents.ts";
import { MAX_SHARED_BYTES, toFragment } from "./link.ts";

/** Firefox opens no longer address. */
const LONGEST_LINK = 1_000_000;
const LONG_LINK = 8000;

/** It holds every file that was ever committed, and the author's name and address. */
const isGitData = ({ path }: FileInfo): boolean => path.split("/").includes(".git");

/** What npm can fetch again from a lock file would only fill the link. */
function withoutInstalled(entries: readonly FileInfo[]): FileInfo[] {
  const paths = new Set(entries.map(({ path }) => path));
  return entries.filter(({ path }) => {
    const project = /^((?:.*?\/)??)node_modules(\/|$)/.exec(path)?.[1];
    return project === undefined || !paths.has(`${project}package-lock.json`);
  });
}

async function linkTo(workbench: Workbench, listed: readonly FileInfo[]): Promise<string> {
  const { box, name } = workbench.project;
  const size = listed.reduce((sum, file) => sum + file.size, 0);
  const tooLarge = new Error(
    `At ${formatBytes(size)}, this project does not fit in a link. Export a snapshot instead.`,
  );
  if (size > MAX_SHARED_BYTES) throw tooLarge;
  const shared = { name, open: workbench.openPath, settings: await workbench.runSettings() };
  const link = new URL(await toFragment({ ...shared, ...(await contentsOf(box, listed)) }), location.href).href;
  if (link.length > LONGEST_LINK) throw tooLarge;
  return link;
}

export async function share(workbench: Workbench | undefined): Promise<void> {
  if (!workbench) throw new Error("No project is open in this tab.");
  await workbench.save();
  const entries = await entriesUnder(workbench.project.box);
  const all = withoutInstalled(entries);
  const installed =
    all.length < entries.length && h("p", {}, "It leaves out node_modules, which npm install brings back.");
  const field: HTMLInputElement = h("input", { readonly: true, "aria-label": "Link", onfocus: () => field.select() });
  const about = h("p");
  const outcome = h("p", { class: "hint", role: "status" });
  const makeLink = async (): Promise<void> => {
    const withHistory = history.checked;
    const listed = withHistory ? all : all.filter((file) => !isGitData(file));
    // No link must be there to copy while it is not the one that the box says.
    field.value = "";
    const link = await linkTo(workbench, listed);
    if (withHistory !== history.checked) return;
    field.value = link;
    const count = listed.filter(({ type }) => type !== "directory").length;
    about.textContent = `The link itself holds ${counted(count, "file")}, so nothing is uploaded. Whoever opens it gets a copy, which runs only when they ask.`;
    outcome.textContent = link.length > LONG_LINK ? "Some apps cut a link this long." : "";
  };
  const history: HTMLInputElement = h("input", {
    type: "checkbox",
    onchange: () => makeLink().catch((error) => outcome.replaceChildren(messageOf(error))),
  });
  await makeLink();
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(field.value);
      outcome.textContent = "Copied.";
    } catch {
      field.focus();
      outcome.textContent = "The browser did not allow that. The link is selected, for you to copy.";
    }
  };
  const copying = button([icon(Copy), "Copy"], copy, { class: "primary" });
  const choice =
    all.some(isGitData) &&
    h("label", { class: "choice" }, history, "Include git's history, with deleted files and the authors' addresses");
  openDialog(
    "Share this project",
    "narrow",
    about,
    installed,
    choice,
    h("div", { class: "row" }, field, copying),
    outcome,
  );
  copying.focus();
}
